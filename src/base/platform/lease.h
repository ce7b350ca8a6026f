#pragma once

// A read lease, in the sense of fcntl(2). While it is held, Linux makes whoever opens the file for
// writing, or truncates it, wait, and signals the holder. The wait ends when the lease is given up,
// or after /proc/sys/fs/lease-break-time, which is 45 seconds.

namespace twite {

// A handle, which is copied freely and closed once.
class Lease {
 public:
  // It is ignored by default, so it does no harm before `signal_this_thread`.
  static const int kSignal;

  // None is granted for another user's file, for one that is open for writing, or on a file system
  // that other machines can change.
  static Lease take(int file) noexcept;

  bool is_open() const { return descriptor_ >= 0; }
  // False once a writer is waiting, or has stopped waiting.
  bool is_unbroken() const;
  void signal_this_thread() const;

  // Lets a waiting writer go on. False if Linux had let it go on already.
  bool give_up();
  // The lease lasts while another process has the descriptor.
  void close();

 private:
  int descriptor_ = -1;
};

}  // namespace twite
