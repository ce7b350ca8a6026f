#pragma once

#include <memory>
#include <unordered_map>

#include "gpu/device.h"
#include "tensorflow/lite/c/common.h"

namespace twite::gpu {

// The device memory behind a delegate's buffer handles. It may be used from any thread.
class Handles {
 public:
  Result<TfLiteBufferHandle> create(Device& device, size_t bytes);
  Result<TfLiteBufferHandle> share(TfLiteBufferHandle handle);
  void release(TfLiteBufferHandle handle);

  // Fails unless the handle has room for `bytes`.
  Result<std::shared_ptr<Buffer>> find(TfLiteBufferHandle handle, size_t bytes) const;

  Status upload(TfLiteBufferHandle handle, const TfLiteTensor& from) const;
  Status download(TfLiteBufferHandle handle, TfLiteTensor& to) const;

 private:
  struct Entry {
    Device* device;
    std::shared_ptr<Buffer> buffer;
    size_t bytes;
  };

  TfLiteBufferHandle add(Entry entry);
  Result<Entry> entry_of(TfLiteBufferHandle handle, size_t bytes) const;
  template <class Queue>
  Status transfer(TfLiteBufferHandle handle, const TfLiteTensor& tensor, Queue queue) const;

  // Under `process_mutex`, so that a forked child can still release its handles.
  std::unordered_map<TfLiteBufferHandle, Entry> entries_;
  TfLiteBufferHandle next_ = 0;
};

}  // namespace twite::gpu
