#include "base/platform/lease.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <utility>

namespace twite {
namespace {

// FUSE and 9P grant leases too, but know nothing of writers on their other side.
bool is_local(int file) {
  constexpr uint32_t kZfs = 0x2fc12fc1;
  constexpr uint32_t kExfat = 0x2011bab0;
  constexpr uint32_t kXfs = 0x58465342;
  constexpr uint32_t kLocal[] = {
      EXT4_SUPER_MAGIC,  BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC,
      MSDOS_SUPER_MAGIC, SQUASHFS_MAGIC,    kExfat,           kXfs,        kZfs};
  struct statfs facts {};
  return fstatfs(file, &facts) == 0 &&
         std::ranges::count(kLocal, static_cast<uint32_t>(facts.f_type)) > 0;
}

}  // namespace

const int Lease::kSignal = SIGURG;

// A lease belongs to one opening of a file, which duplicates and forked children share. So each
// lease opens the file anew.
Lease Lease::take(int file) noexcept {
  Lease lease;
  if (!is_local(file)) return lease;
  std::array<char, 32> path;
  std::snprintf(path.data(), path.size(), "/proc/self/fd/%d", file);
  lease.descriptor_ = open(path.data(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fcntl(lease.descriptor_, F_SETSIG, kSignal) != 0 ||
      fcntl(lease.descriptor_, F_SETLEASE, F_RDLCK) != 0) {
    lease.close();
  }
  return lease;
}

bool Lease::is_unbroken() const { return fcntl(descriptor_, F_GETLEASE) == F_RDLCK; }

void Lease::signal_this_thread() const {
  const f_owner_ex owner = {F_OWNER_TID, gettid()};
  fcntl(descriptor_, F_SETOWN_EX, &owner);
}

bool Lease::give_up() {
  const bool was_held = fcntl(descriptor_, F_SETLEASE, F_UNLCK) == 0;
  close();
  return was_held;
}

void Lease::close() {
  if (is_open()) ::close(std::exchange(descriptor_, -1));
}

}  // namespace twite
