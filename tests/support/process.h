#pragma once

// What the system knows about this process, and a child of it.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "base/platform/file.h"
#include "base/platform/lease.h"

namespace twite::testing {

// Whether `check` returns true in a forked child, within a minute.
inline bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

inline std::set<std::string> thread_ids() {
  std::set<std::string> ids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task"))
    ids.insert(entry.path().filename());
  return ids;
}

inline bool grants_leases(const std::string& path) {
  return Lease::take(Descriptor::for_reading(path).number()).give_up();
}

// Whether the page of `address` is in this process's page table.
inline bool is_resident(const void* address) {
  const Descriptor table = Descriptor::for_reading("/proc/self/pagemap");
  uint64_t entry = 0;
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) / sysconf(_SC_PAGESIZE);
  return pread(table.number(), &entry, sizeof entry, static_cast<off_t>(page * sizeof entry)) > 0 &&
         entry >> 63 != 0;
}

// An emulator or a sandbox may hide the page table, or ignore advice about pages.
inline bool sees_pages_come_and_go() {
  const Descriptor file = Descriptor::for_reading("/proc/self/exe");
  void* page = mmap(nullptr, 1, PROT_READ, MAP_SHARED | MAP_POPULATE, file.number(), 0);
  if (page == MAP_FAILED) return false;
  const bool sees = is_resident(page) && madvise(page, 1, MADV_DONTNEED) == 0 && !is_resident(page);
  munmap(page, 1);
  return sees;
}

// How much of a range is resident, in whole pages, or -1 if that cannot be told.
inline int64_t resident_bytes(const void* data, size_t bytes) {
  if (!sees_pages_come_and_go()) return -1;
  const int64_t page = sysconf(_SC_PAGESIZE);
  int64_t resident = 0;
  for (size_t offset = 0; offset < bytes; offset += page)
    resident += is_resident(static_cast<const char*>(data) + offset) ? page : 0;
  return resident;
}

}  // namespace twite::testing
