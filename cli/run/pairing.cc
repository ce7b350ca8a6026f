#include "run/pairing.h"

#include <filesystem>
#include <map>

#include "common/error.h"

namespace twite::cli {
namespace {

std::string name_within(const std::string& folder, const std::string& path, bool with_extension) {
  std::filesystem::path name = std::filesystem::path(path).lexically_relative(folder);
  return with_extension ? name : name.replace_extension();
}

}  // namespace

std::vector<std::string> pair_by_name(const FolderFiles& leading, const FolderFiles& other) {
  const auto refusal = [&](const std::string& cause) {
    return Error(leading.folder + " and " + other.folder + " cannot be paired by name: " + cause);
  };
  std::vector<std::string> partners(leading.paths.size());
  std::vector<std::string> unpaired = other.paths;
  for (const bool with_extension : {true, false}) {
    std::multimap<std::string, std::string> by_name;
    for (const std::string& path : unpaired) {
      by_name.emplace(name_within(other.folder, path, with_extension), path);
    }
    for (size_t i = 0; i < partners.size(); ++i) {
      if (!partners[i].empty()) continue;
      const std::string name = name_within(leading.folder, leading.paths[i], with_extension);
      if (by_name.count(name) > 1) throw refusal(leading.paths[i] + " has several partners");
      if (auto found = by_name.extract(name)) partners[i] = std::move(found.mapped());
    }
    unpaired.clear();
    for (const auto& [name, path] : by_name) unpaired.push_back(path);
  }
  for (size_t i = 0; i < partners.size(); ++i) {
    if (partners[i].empty()) throw refusal(leading.paths[i] + " has no partner");
  }
  if (!unpaired.empty()) throw refusal(unpaired[0] + " has no partner");
  return partners;
}

}  // namespace twite::cli
