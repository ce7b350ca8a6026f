#include "base/platform/cgroup.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/platform/file.h"

namespace twite {
namespace {

constexpr int64_t kUnlimited = INT64_MAX;

// Reads the limit of the group in `folder`.
using LimitReader = int64_t (*)(const std::string& folder, bool is_version_2);

// Removes the first field from `text`, and returns it.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool lists(std::string_view names, std::string_view name) {
  while (!names.empty()) {
    if (take(names, ',') == name) return true;
  }
  return false;
}

// Each line of `groups` is "number:controllers:path". That of version 2 lists no controller.
std::string_view own_group(std::string_view groups, std::string_view controller) {
  while (!groups.empty()) {
    std::string_view line = take(groups, '\n');
    take(line, ':');
    const std::string_view controllers = take(line, ':');
    if (controller.empty() ? controllers.empty() : lists(controllers, controller)) return line;
  }
  return {};
}

// A container may see only a part of the hierarchy. A group outside it counts as its top.
std::string_view path_below(std::string_view top, std::string_view group) {
  if (top == "/") top = {};
  if (!group.starts_with(top) || group.starts_with("/..")) return {};
  group.remove_prefix(top.size());
  return group.starts_with('/') && group != "/" ? group : std::string_view();
}

// Version 2 writes "max" for no quota, and version 1 writes -1.
int64_t cores_of(const std::string& folder, bool is_version_2) {
  std::string text = read_text(folder + (is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
  if (!is_version_2) text += " " + read_text(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const int64_t time = std::strtoll(text.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  return time > 0 && period > 0 ? (time - 1) / period + 1 : kUnlimited;
}

// Version 2 writes "max" for no limit, and version 1 a huge number.
int64_t number_in(const std::string& path) {
  const std::string text = read_text(path);
  char* end = nullptr;
  const int64_t number = std::strtoll(text.c_str(), &end, 10);
  return end != text.c_str() && number >= 0 ? number : kUnlimited;
}

int64_t memory_of(const std::string& folder, bool is_version_2) {
  const int64_t bytes =
      number_in(folder + (is_version_2 ? "/memory.max" : "/memory.limit_in_bytes"));
  return bytes > 0 ? bytes : kUnlimited;
}

// Version 2 limits swap by itself.
int64_t swap_of(const std::string& folder, bool is_version_2) {
  return is_version_2 ? number_in(folder + "/memory.swap.max") : kUnlimited;
}

// Version 1 limits the sum. With a swappiness of 0, a group at its limit is killed, not swapped.
int64_t memory_and_swap_of(const std::string& folder, bool is_version_2) {
  if (is_version_2) return kUnlimited;
  return number_in(folder + "/memory.swappiness") == 0
             ? memory_of(folder, is_version_2)
             : number_in(folder + "/memory.memsw.limit_in_bytes");
}

// A line of mountinfo: "number parent device top folder ... - type source options".
struct Mount {
  explicit Mount(std::string_view line) {
    for (int skipped = 0; skipped < 3; ++skipped) take(line, ' ');
    top = take(line, ' ');
    folder = take(line, ' ');
    while (!line.empty() && take(line, ' ') != "-") {
    }
    type = take(line, ' ');
    take(line, ' ');
    options = line;
  }

  std::string_view top;
  std::string_view folder;
  std::string_view type;
  std::string_view options;
};

std::optional<int64_t> tightest(const std::string& root, std::string_view controller,
                                LimitReader read_limit) {
  const std::string groups = read_text(root + "/proc/self/cgroup");
  const std::string mounts = read_text(root + "/proc/self/mountinfo");
  int64_t limit = kUnlimited;
  for (std::string_view lines = mounts; !lines.empty();) {
    const Mount mount(take(lines, '\n'));
    const bool is_version_2 = mount.type == "cgroup2";
    if (!is_version_2 && !(mount.type == "cgroup" && lists(mount.options, controller))) continue;
    std::string_view path =
        path_below(mount.top, own_group(groups, is_version_2 ? "" : controller));
    for (;; path = path.substr(0, path.rfind('/'))) {
      const std::string folder = std::string(root).append(mount.folder).append(path);
      limit = std::min(limit, read_limit(folder, is_version_2));
      if (path.empty()) break;
    }
  }
  return limit == kUnlimited ? std::nullopt : std::optional(limit);
}

}  // namespace

std::optional<int64_t> cpu_quota(const std::string& root) {
  return tightest(root, "cpu", cores_of);
}

int64_t memory_allowance(const std::string& root, int64_t memory, int64_t swap) {
  const auto capped = [&](int64_t bytes, LimitReader read_limit) {
    return std::min(bytes, tightest(root, "memory", read_limit).value_or(bytes));
  };
  const int64_t allowed = capped(memory, memory_of);
  return swap > 0 ? capped(allowed + capped(swap, swap_of), memory_and_swap_of) : allowed;
}

}  // namespace twite
