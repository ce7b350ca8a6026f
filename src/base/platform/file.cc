#include "base/platform/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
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
  if (lstat(path.c_str(), &facts) != 0) return errno == ENOENT ? Status() : file_failure(path);
  TWITE_REQUIRE(S_ISREG(facts.st_mode), "'{}' is no regular file, and is left as it is", path);
  if (facts.st_size == 0 || magic.empty()) return {};
  const Descriptor file = Descriptor::for_reading(path);
  if (file.number() < 0) return file_failure(path);
  std::string start(magic.size(), '\0');
  TWITE_REQUIRE(file.read_exactly(start) && start == magic,
                "'{}' is no such cache of twite's, and is left as it is", path);
  return {};
}

Result<OpenFile> examine(Descriptor file) {
  struct stat facts {};
  TWITE_REQUIRE_OR(file.number() >= 0 && fstat(file.number(), &facts) == 0,
                   system_failure("{}", std::strerror(errno)));
  const FileType type = S_ISREG(facts.st_mode)   ? FileType::kRegular
                        : S_ISDIR(facts.st_mode) ? FileType::kFolder
                                                 : FileType::kOther;
  return OpenFile{std::move(file), type, static_cast<uint64_t>(facts.st_size)};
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

Result<OpenFile> open_file(const std::string& path) {
  return examine(Descriptor::for_reading(path));
}

Result<OpenFile> duplicate_file(int descriptor) {
  return examine(Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)));
}

bool folder_holds(const Descriptor& folder, const char* name) {
  return faccessat(folder.number(), name, F_OK, 0) == 0;
}

size_t length_to_file(const std::string& path) {
  struct stat facts = {};
  if (stat(path.c_str(), &facts) == 0 || errno != ENOTDIR) return path.size();
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    if (stat(path.substr(0, end).c_str(), &facts) == 0 && S_ISREG(facts.st_mode)) return end;
  }
  return path.size();
}

std::string follow_links(const std::string& path) {
  std::array<char, PATH_MAX> target;
  return realpath(path.c_str(), target.data()) ? target.data() : path;
}

bool read_at(int file, uint64_t offset, void* to, size_t bytes) {
  char* const begin = static_cast<char*>(to);
  const auto read_next = [&](int from, char* next, size_t count) {
    return pread(from, next, count, static_cast<off_t>(offset + (next - begin)));
  };
  return transfer(read_next, file, begin, bytes);
}

Status file_failure(const std::string& path) {
  return system_failure("'{}': {}", path, std::strerror(errno));
}

// It reads to the end, since the files of /proc and /sys do not know their size.
Result<std::string> read_file(const std::string& path) {
  const Descriptor file = Descriptor::for_reading(path);
  if (file.number() < 0 && errno == ENOENT) return std::string();
  TWITE_REQUIRE_OR(file.number() >= 0, system_failure("{}", std::strerror(errno)));
  std::string contents;
  std::array<char, 4096> buffer;
  while (const ssize_t count = read(file.number(), buffer.data(), buffer.size())) {
    TWITE_REQUIRE_OR(count > 0 || errno == EINTR, system_failure("{}", std::strerror(errno)));
    if (count > 0) contents.append(buffer.data(), count);
  }
  return contents;
}

std::string read_text(const std::string& path) {
  Result<std::string> text = read_file(path);
  return text.ok() ? *std::move(text) : std::string();
}

Status replace_cache_file(const std::string& path, std::string_view magic,
                          std::span<const std::string_view> parts) {
  TWITE_TRY(check_replaceable(path, magic));
  uint64_t bytes = 0;
  for (const std::string_view part : parts) bytes += part.size();
  TWITE_REQUIRE_OR(may_write(bytes),
                   exhausted("'{}': the process may not write {} bytes to a file", path, bytes));
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));  // With mode 0600.
  if (file.number() < 0) return file_failure(path);
  const auto is_written = [&](std::string_view part) { return file.write_all(part); };
  // Some file systems tell that they are full only when the data is flushed.
  if (std::all_of(parts.begin(), parts.end(), is_written) && fdatasync(file.number()) == 0 &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return {};
  }
  Status failure = file_failure(path);
  unlink(temporary.c_str());
  return failure;
}

}  // namespace twite
