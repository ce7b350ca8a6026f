#include "gpu/private_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace twite::gpu {
namespace {

constexpr off_t kMaxFileBytes = off_t{1} << 30;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

  // `call` is `read` or `write`.
  template <class Call, class Byte>
  bool transfer(Call call, Byte* data, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = call(number_, data + done, size - done);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

 private:
  int number_;
};

Status system_failure(const std::string& path) {
  return invalid("'{}': {}", path, std::strerror(errno));
}

}  // namespace

Result<std::string> read_private_file(const std::string& path) {
  // Opening a pipe would otherwise wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat facts {};
  if (file.number() < 0 || fstat(file.number(), &facts) != 0) return system_failure(path);
  TWITE_REQUIRE(S_ISREG(facts.st_mode) && facts.st_uid == geteuid() &&
                    (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0,
                "'{}' is not a private file", path);
  TWITE_REQUIRE(facts.st_size <= kMaxFileBytes, "'{}' is too large", path);
  std::string contents(facts.st_size, '\0');
  TWITE_REQUIRE(file.transfer(read, contents.data(), contents.size()), "'{}' cannot be read", path);
  return contents;
}

Status write_private_file(const std::string& directory, const std::string& name,
                          std::string_view contents) {
  if (mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) return system_failure(directory);
  const std::string path = directory + "/" + name;
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));  // With mode 0600.
  if (file.number() < 0) return system_failure(directory);
  if (file.transfer(write, contents.data(), contents.size()) &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return {};
  }
  Status failure = system_failure(path);
  unlink(temporary.c_str());
  return failure;
}

}  // namespace twite::gpu
