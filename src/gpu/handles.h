#pragma once

#include <memory>
#include <unordered_map>

#include "gpu/device.h"

namespace twite::gpu {

using Handle = int;

// The device memory behind a delegate's buffer handles. It may be used from any thread.
class Handles {
 public:
  Result<Handle> create(Device& device, size_t bytes);
  Result<Handle> share(Handle handle);
  void release(Handle handle);

  // Fails unless the handle has room for `bytes`.
  Result<std::shared_ptr<Buffer>> find(Handle handle, size_t bytes) const;

  Status upload(Handle handle, std::span<std::byte> from) const;
  Status download(Handle handle, std::span<std::byte> to) const;

 private:
  struct Entry {
    Device* device;
    std::shared_ptr<Buffer> buffer;
    size_t bytes;
  };

  Handle add(Entry entry);
  Result<Entry> entry_of(Handle handle, size_t bytes) const;
  template <class Queue>
  Status transfer(Handle handle, std::span<std::byte> tensor, Queue queue) const;

  // Under `process_mutex`, so that a forked child can still release its handles.
  std::unordered_map<Handle, Entry> entries_;
  Handle next_ = 0;
};

}  // namespace twite::gpu
