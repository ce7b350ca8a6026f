#include "base/platform/kept_descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <map>

#include "base/platform/fork.h"

namespace twite {
namespace {

struct KeptDescriptor {
  const void* owner;
  std::optional<FileId> file;
  int flags;
};

// By number. It is never destroyed, because a model may be a static object.
std::map<int, KeptDescriptor>& kept_descriptors() {
  static auto* const kept = new std::map<int, KeptDescriptor>;
  return *kept;
}

}  // namespace

std::optional<FileId> FileId::of(int descriptor) {
  struct stat facts {};
  if (fstat(descriptor, &facts) != 0) return std::nullopt;
  return FileId{facts.st_dev, facts.st_ino};
}

Descriptor reopen(int descriptor, int flags) noexcept {
  std::array<char, 32> path;
  std::snprintf(path.data(), path.size(), "/proc/self/fd/%d", descriptor);
  return Descriptor(open(path.data(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags));
}

int keep_descriptor(Descriptor file, const void* owner) {
  // O_APPEND means nothing to a reader, so it tells this opening from the application's own.
  Descriptor marked = reopen(file.number(), O_APPEND);
  Descriptor& kept = marked.number() >= 0 ? marked : file;
  const KeptDescriptor entry{owner, FileId::of(kept.number()), fcntl(kept.number(), F_GETFL)};
  const std::lock_guard lock(process_mutex());
  kept_descriptors()[kept.number()] = entry;
  return kept.release();
}

void close_kept_descriptor(int descriptor, const void* owner) noexcept {
  if (descriptor < 0) return;
  const std::lock_guard lock(process_mutex());
  const auto found = kept_descriptors().find(descriptor);
  if (found == kept_descriptors().end() || found->second.owner != owner) return;
  const KeptDescriptor& kept = found->second;
  if (FileId::of(descriptor) == kept.file && fcntl(descriptor, F_GETFL) == kept.flags)
    close(descriptor);
  kept_descriptors().erase(found);
}

}  // namespace twite
