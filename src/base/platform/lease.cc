#include "base/platform/lease.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <new>

#include "base/platform/kept_descriptor.h"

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

// Far from where a reader is likely to stop, and within every file system's largest file.
off_t unique_position() {
  constexpr uint32_t kFirst = (1U << 30) + 1;
  static constinit std::atomic<uint32_t> count = 0;
  return kFirst + 2 * (count++ % (1U << 28));
}

// Through the kernel, so that a file that was cut short gives an error and not SIGBUS.
bool copy_pages(const void* from, void* to, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const iovec source{const_cast<char*>(static_cast<const char*>(from)) + done, bytes - done};
    const iovec target{static_cast<char*>(to) + done, bytes - done};
    const ssize_t count = process_vm_readv(gettid(), &target, 1, &source, 1, 0);
    if (count < 0 && (errno == ENOSYS || errno == EPERM)) {  // A sandbox or an emulator.
      std::memcpy(to, from, bytes);
      return true;
    }
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

const int Lease::kSignal = SIGURG;

Lease::Version Lease::Version::of(const auto& status) {
  return {status.st_dev,
          status.st_ino,
          status.st_size,
          {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

// Duplicates and forked children share an opening, and its lease. So each lease opens the file
// anew.
Lease Lease::take(int file) noexcept {
  if (!is_local(file)) return {};
  Descriptor opening = reopen(file);
  const int number = opening.number();
  Lease lease;
  lease.position_ = unique_position();
  struct stat status {};
  if (lseek(number, static_cast<off_t>(lease.position_), SEEK_SET) < 0 ||
      fcntl(number, F_SETSIG, kSignal) != 0 || fcntl(number, F_SETLEASE, F_RDLCK) != 0 ||
      fstat(number, &status) != 0) {
    return {};
  }
  lease.file_ = Version::of(status);
  std::array<char, 32> link;
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", number);
  if (readlink(link.data(), lease.path_.data(), lease.path_.size() - 1) < 0) return {};
  lease.taker_ = getpid();
  lease.descriptor_ = opening.release();
  return lease;
}

int Lease::descriptor() const {
  const bool is_ours = FileId::of(descriptor_) == FileId{file_.device, file_.inode} &&
                       lseek(descriptor_, 0, SEEK_CUR) == position_;
  return is_ours ? descriptor_ : -1;
}

bool Lease::is_unbroken() const { return fcntl(descriptor(), F_GETLEASE) == F_RDLCK; }

void Lease::signal_thread(int thread) const {
  const f_owner_ex owner = {F_OWNER_TID, thread};
  fcntl(descriptor(), F_SETOWN_EX, &owner);
}

void* Lease::map(void* address, uint64_t offset, size_t bytes) const {
  void* begin = mmap(address, bytes, PROT_READ, MAP_SHARED | (address != nullptr ? MAP_FIXED : 0),
                     descriptor(), static_cast<off_t>(offset));
  return begin == MAP_FAILED ? nullptr : begin;  // NOLINT(performance-no-int-to-ptr)
}

bool Lease::is_changed_at_path() const {
  struct stat status {};
  if (stat(path_.data(), &status) != 0) return false;
  const Version now = Version::of(status);
  return now.device == file_.device && now.inode == file_.inode &&
         (now.bytes != file_.bytes || now.time != file_.time);
}

// A line reads "1: LEASE  BREAKING  UNLCK 4711 fe:00:1234 0 EOF", for process 4711 and inode 1234.
bool Lease::is_listed() const {
  try {
    const std::string locks = read_text("/proc/locks");
    for (size_t at = 0; (at = locks.find(": LEASE ", at)) != std::string::npos; ++at) {
      int process = 0;
      unsigned long long inode = 0;
      // NOLINTNEXTLINE(cert-err34-c): the kernel wrote the numbers.
      if (std::sscanf(&locks[at], ": LEASE %*s %*s %d %*x:%*x:%llu", &process, &inode) == 2 &&
          process == taker_ && inode == file_.inode) {
        return true;
      }
    }
  } catch (const std::bad_alloc&) {
    return false;
  }
  return false;
}

bool Lease::replace(void* mapping, uint64_t offset, size_t bytes, void* blank) {
  const bool is_read = read_at(descriptor(), offset, blank, bytes);
  // The descriptor may also have been closed during the read, and its number used again.
  const bool has_descriptor = descriptor() >= 0;
  // Without it, the file's time tells of a writer. `touch` changes that too, but leaves the lease.
  const auto is_unwritten = [&] { return !is_changed_at_path() || is_listed(); };
  const bool is_copied =
      has_descriptor ? is_read
                     : is_unwritten() && copy_pages(mapping, blank, bytes) && is_unwritten();
  const bool is_moved =
      mprotect(blank, bytes, PROT_READ) == 0 &&
      mremap(blank, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, mapping) == mapping;
  if (!is_moved) munmap(blank, bytes);
  const bool was_held = give_up() || !has_descriptor;
  return is_copied && is_moved && was_held;
}

bool Lease::give_up() {
  const bool was_held = fcntl(descriptor(), F_SETLEASE, F_UNLCK) == 0;
  close();
  return was_held;
}

void Lease::close() {
  if (const int number = descriptor(); number >= 0) ::close(number);
  descriptor_ = -1;
}

}  // namespace twite
