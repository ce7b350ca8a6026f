#include "common/write_guard.h"

#include <sys/stat.h>

#include <cerrno>

#include "common/files.h"

namespace twite::cli {

void WriteGuard::protect(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISREG(status.st_mode)) inputs_.emplace(status.st_dev, status.st_ino);
  } else if (errno == ENOTDIR) {
    protect(path.substr(0, path.rfind('/')));
  }
}

bool WriteGuard::is_protected(const std::string& path) const {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && inputs_.contains({status.st_dev, status.st_ino});
}

void WriteGuard::check(const std::string& path, const char* kind, IsOwn is_own) const {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return;
  if (is_protected(path)) throw Error("will not write over " + path + ", which is an input");
  if (S_ISDIR(status.st_mode)) throw Error("cannot write " + path + ": it is a folder");
  const bool holds_data =
      S_ISBLK(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size > 0);
  if (!holds_data || overwrites_ || is_own(start_of_file(path))) return;
  throw Error("will not write over " + path + ", which is not " + kind +
              " that twite made; choose another name, or give --overwrite");
}

}  // namespace twite::cli
