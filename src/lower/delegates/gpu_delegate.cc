#include "lower/delegates/gpu_delegate.h"

#include <utility>

#include "gpu/backend.h"
#include "lower/reporting.h"

namespace twite::lower {
namespace {

gpu::Handles& handles_of(const TfLiteDelegate* delegate) {
  return GpuDelegate::of(delegate).accelerator().handles();
}

template <auto Transfer>
TfLiteStatus transfer(TfLiteContext* context, TfLiteDelegate* delegate, TfLiteBufferHandle handle,
                      TfLiteTensor* tensor) {
  return reporting_to(context, [&]() -> Status {
    TWITE_REQUIRE(tensor->data.data != nullptr || tensor->bytes == 0,
                  "the tensor '{}' has no memory", tensor->name);
    return (handles_of(delegate).*Transfer)(
        handle, {static_cast<std::byte*>(tensor->data.data), tensor->bytes});
  });
}

}  // namespace

GpuDelegate::GpuDelegate(const TfLiteGpuDelegateOptionsV2& options)
    : Delegate({"TfLiteGpuDelegateV2", 1},
               {.name = "gpu",
                .needs_shapes = true,
                .takes_quantized =
                    (options.experimental_flags & TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT) != 0,
                .max_partitions = options.max_delegated_partitions},
               kTfLiteDelegateFlagsNone),
      accelerator_(gpu_settings_for(options)) {
  CopyFromBufferHandle = transfer<&gpu::Handles::download>;
  CopyToBufferHandle = transfer<&gpu::Handles::upload>;
  FreeBufferHandle = [](TfLiteContext*, TfLiteDelegate* delegate, TfLiteBufferHandle* handle) {
    handles_of(delegate).release(std::exchange(*handle, kTfLiteNullBufferHandle));
  };
}

std::unique_ptr<ir::Backend> GpuDelegate::make_backend(TfLiteContext* /*subgraph*/) {
  return std::make_unique<gpu::Backend>(accelerator_);
}

// A plugin's wrapper has the `data_` of the delegate inside it.
Result<std::shared_ptr<ir::DeviceMemory>> GpuDelegate::memory_behind(const TfLiteTensor& tensor) {
  if (tensor.delegate == nullptr || tensor.delegate->data_ != data_)
    return std::shared_ptr<ir::DeviceMemory>();
  TWITE_ASSIGN(std::shared_ptr<ir::DeviceMemory> memory,
               accelerator_.handles().find(tensor.buffer_handle, tensor.bytes));
  return memory;
}

}  // namespace twite::lower
