#include "gpu/handles.h"

#include <utility>

#include "base/platform/fork.h"
#include "gpu/driver.h"

namespace twite::gpu {

Result<Handle> Handles::create(Device& device, size_t bytes) {
  std::unique_lock lock(device);
  TWITE_ASSIGN(std::unique_ptr<Buffer> buffer, device.allocate(bytes, nullptr));
  lock.unlock();
  return add({&device, std::move(buffer), bytes});
}

Result<Handle> Handles::share(Handle handle) {
  TWITE_ASSIGN(Entry entry, entry_of(handle, 0));
  return add(std::move(entry));
}

void Handles::release(Handle handle) {
  std::unique_lock lock(process_mutex());
  const auto released = entries_.extract(handle);
  lock.unlock();  // Destroying the buffer waits for its device.
}

Result<std::shared_ptr<Buffer>> Handles::find(Handle handle, size_t bytes) const {
  TWITE_ASSIGN(Entry entry, entry_of(handle, bytes));
  return std::move(entry.buffer);
}

template <class Queue>
Status Handles::transfer(Handle handle, std::span<std::byte> tensor, Queue queue) const {
  TWITE_TRY(claim_drivers());
  TWITE_ASSIGN(const Entry entry, entry_of(handle, tensor.size()));
  if (tensor.empty()) return {};
  const std::lock_guard lock(*entry.device);
  queue(*entry.device, *entry.buffer);
  return entry.device->finish();
}

Status Handles::upload(Handle handle, std::span<std::byte> from) const {
  return transfer(handle, from, [&](Device& device, Buffer& buffer) {
    device.write(buffer, from.data(), from.size());
  });
}

Status Handles::download(Handle handle, std::span<std::byte> to) const {
  return transfer(handle, to, [&](Device& device, Buffer& buffer) {
    device.read(to.data(), buffer, to.size());
  });
}

Handle Handles::add(Entry entry) {
  const std::lock_guard lock(process_mutex());
  entries_.emplace(next_, std::move(entry));
  return next_++;
}

Result<Handles::Entry> Handles::entry_of(Handle handle, size_t bytes) const {
  const std::lock_guard lock(process_mutex());
  const auto found = entries_.find(handle);
  TWITE_REQUIRE(found != entries_.end(), "{} is no buffer handle of this GPU delegate", handle);
  TWITE_REQUIRE(bytes <= found->second.bytes, "GPU buffer {} has {} bytes, but its tensor has {}",
                handle, found->second.bytes, bytes);
  return found->second;
}

}  // namespace twite::gpu
