#include "base/platform/private_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/platform/file.h"

namespace twite {
namespace {

constexpr off_t kMaxFileBytes = off_t{1} << 30;

bool make_directories(const std::string& path) {
  const auto is_made = [&] { return mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
  if (is_made()) return true;
  const size_t slash = path.rfind('/');
  return errno == ENOENT && slash != std::string::npos && make_directories(path.substr(0, slash)) &&
         is_made();
}

}  // namespace

Result<std::string> read_private_file(const std::string& path) {
  const Descriptor file = Descriptor::for_reading(path, O_NOFOLLOW);
  struct stat facts {};
  if (file.number() < 0 || fstat(file.number(), &facts) != 0) return file_failure(path);
  TWITE_REQUIRE(S_ISREG(facts.st_mode) && facts.st_uid == geteuid() &&
                    (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0,
                "'{}' is not a private file", path);
  TWITE_REQUIRE_OR(facts.st_size <= kMaxFileBytes, exhausted("'{}' is too large", path));
  std::string contents(facts.st_size, '\0');
  TWITE_REQUIRE_OR(file.read_exactly(contents), system_failure("'{}' cannot be read", path));
  return contents;
}

Status write_private_file(const std::string& directory, const std::string& name,
                          std::string_view magic, std::string_view contents) {
  if (!make_directories(directory)) return file_failure(directory);
  return replace_cache_file(directory + "/" + name, magic, {&contents, 1});
}

}  // namespace twite
