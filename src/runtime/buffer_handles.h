// Tensors whose data may live in a delegate's buffer.
#pragma once

#include "base/status.h"
#include "tensorflow/lite/c/common.h"

namespace twite {

// With `frees_old`, a handle that the tensor already has goes back to its delegate.
Status set_buffer_handle(TfLiteContext& context, TfLiteTensor& tensor, TfLiteBufferHandle handle,
                         TfLiteDelegate* delegate, bool frees_old);

// Leaves the tensor without a handle. False if it had one that its delegate cannot free.
bool free_buffer_handle(TfLiteContext& context, TfLiteTensor& tensor);

// Copies from the handle into the tensor, if the tensor is stale.
Status make_readable(TfLiteContext& context, TfLiteTensor& tensor);

}  // namespace twite
