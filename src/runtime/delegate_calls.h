// A delegate's flags and callbacks, whether it is classic or opaque.
#pragma once

#include <cstdint>

#include "runtime/int_array.h"
#include "tensorflow/lite/c/common.h"

namespace twite {

inline bool is_opaque(const TfLiteDelegate& delegate) {
  return delegate.opaque_delegate_builder && !delegate.Prepare && !delegate.CopyFromBufferHandle &&
         !delegate.FreeBufferHandle;
}

inline bool has_flag(const TfLiteDelegate& delegate, TfLiteDelegateFlags flag) {
  return ((is_opaque(delegate) ? delegate.opaque_delegate_builder->flags : delegate.flags) &
          flag) != 0;
}

// Each gives kTfLiteError if the delegate lacks the callback.
TfLiteStatus call_prepare(TfLiteContext& context, TfLiteDelegate& delegate);
TfLiteStatus call_copy_from_handle(TfLiteContext& context, TfLiteDelegate& delegate,
                                   TfLiteTensor& tensor);
TfLiteStatus call_free_handle(TfLiteContext& context, TfLiteDelegate& delegate,
                              TfLiteBufferHandle& handle);

// The parameters of a kernel of `delegate`, in one block with their arrays, as `builtin_data`.
Malloced<void> make_delegate_params(TfLiteDelegate& delegate, Ints nodes, Ints inputs,
                                    Ints outputs);

// The nodes that `node` stands for. Empty unless it is a delegate's.
Ints replaced_nodes(const TfLiteNode& node);

}  // namespace twite
