#include "runtime/buffer_handles.h"

#include "runtime/delegate_calls.h"

namespace twite {

Status set_buffer_handle(TfLiteContext& context, TfLiteTensor& tensor, TfLiteBufferHandle handle,
                         TfLiteDelegate* delegate, bool frees_old) {
  TWITE_REQUIRE(tensor.delegate == nullptr || tensor.delegate == delegate,
                "The tensor '{}' belongs to another delegate.", tensor.name);
  TWITE_REQUIRE(!frees_old || free_buffer_handle(context, tensor),
                "The buffer handle of the tensor '{}' cannot be replaced, because its delegate has "
                "no FreeBufferHandle.",
                tensor.name);
  tensor.delegate = delegate;
  tensor.buffer_handle = handle;
  return {};
}

bool free_buffer_handle(TfLiteContext& context, TfLiteTensor& tensor) {
  if (tensor.buffer_handle != kTfLiteNullBufferHandle && tensor.delegate != nullptr &&
      call_free_handle(context, *tensor.delegate, tensor.buffer_handle) != kTfLiteOk) {
    return false;
  }
  tensor.buffer_handle = kTfLiteNullBufferHandle;
  return true;
}

Status make_readable(TfLiteContext& context, TfLiteTensor& tensor) {
  if (!tensor.data_is_stale) return {};
  TWITE_REQUIRE(tensor.delegate != nullptr && tensor.buffer_handle != kTfLiteNullBufferHandle,
                "The tensor '{}' is stale, but has no delegate and buffer handle to copy from.",
                tensor.name);
  TWITE_REQUIRE_OR(
      call_copy_from_handle(context, *tensor.delegate, tensor) == kTfLiteOk,
      system_failure("The delegate could not copy the tensor '{}' from its buffer handle.",
                     tensor.name));
  tensor.data_is_stale = false;
  return {};
}

}  // namespace twite
