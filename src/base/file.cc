#include "base/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace twite {
namespace {

// `call` is `read` or `write`.
template <class Call, class Byte>
bool transfer(Call call, int file, Byte* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = call(file, data + done, size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count == 0) errno = EIO;  // The file ends early.
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

// Past the process's limit, a write raises a signal.
bool may_write(uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

Status check_replaceable(const std::string& path, std::string_view magic) {
  struct stat facts {};
  if (lstat(path.c_str(), &facts) != 0) return errno == ENOENT ? Status() : system_failure(path);
  TWITE_REQUIRE(S_ISREG(facts.st_mode), "'{}' is no regular file, and is left as it is", path);
  if (facts.st_size == 0 || magic.empty()) return {};
  const Descriptor file = Descriptor::for_reading(path);
  if (file.number() < 0) return system_failure(path);
  std::string start(magic.size(), '\0');
  TWITE_REQUIRE(file.read_exactly(start) && start == magic,
                "'{}' is no such cache of twite's, and is left as it is", path);
  return {};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::for_reading(const std::string& path, int flags) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | flags));
}

bool Descriptor::read_exactly(std::span<char> bytes) const {
  return transfer(read, number_, bytes.data(), bytes.size());
}

bool Descriptor::write_all(std::string_view bytes) const {
  return transfer(write, number_, bytes.data(), bytes.size());
}

bool read_at(int file, uint64_t offset, void* to, size_t bytes) {
  char* const begin = static_cast<char*>(to);
  const auto read_next = [&](int from, char* next, size_t count) {
    return pread(from, next, count, static_cast<off_t>(offset + (next - begin)));
  };
  return transfer(read_next, file, begin, bytes);
}

Status system_failure(const std::string& path) {
  return invalid("'{}': {}", path, std::strerror(errno));
}

std::string read_text(const std::string& path) {
  const Descriptor file = Descriptor::for_reading(path);
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t count = 0; (count = read(file.number(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  return text;
}

Status replace_cache_file(const std::string& path, std::string_view magic,
                          std::span<const std::string_view> parts) {
  TWITE_TRY(check_replaceable(path, magic));
  uint64_t bytes = 0;
  for (const std::string_view part : parts) bytes += part.size();
  TWITE_REQUIRE(may_write(bytes), "'{}': the process may not write {} bytes to a file", path,
                bytes);
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));  // With mode 0600.
  if (file.number() < 0) return system_failure(path);
  const auto is_written = [&](std::string_view part) { return file.write_all(part); };
  // Some file systems tell that they are full only when the data is flushed.
  if (std::all_of(parts.begin(), parts.end(), is_written) && fdatasync(file.number()) == 0 &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return {};
  }
  Status failure = system_failure(path);
  unlink(temporary.c_str());
  return failure;
}

}  // namespace twite
