#include "runtime/delegate_calls.h"

#include <algorithm>

namespace twite {
namespace {

TfLiteOpaqueContext* opaque(TfLiteContext& context) {
  return reinterpret_cast<TfLiteOpaqueContext*>(&context);
}

template <class Params>
Params* allocate_params(TfLiteDelegate& delegate, Ints nodes, Ints inputs, Ints outputs) {
  // Each array is its size followed by its elements.
  const size_t ints = 3 + nodes.size() + inputs.size() + outputs.size();
  auto* params =
      reinterpret_cast<Params*>(allocate_zeroed<char>(sizeof(Params) + ints * sizeof(int)));
  auto* next = reinterpret_cast<int*>(params + 1);
  const auto append = [&next](Ints values) {
    auto* array = reinterpret_cast<TfLiteIntArray*>(next);
    array->size = static_cast<int>(values.size());
    next = std::copy(values.begin(), values.end(), array->data);
    return array;
  };
  params->delegate = &delegate;
  params->nodes_to_replace = append(nodes);
  params->input_tensors = append(inputs);
  params->output_tensors = append(outputs);
  return params;
}

}  // namespace

TfLiteStatus call_prepare(TfLiteContext& context, TfLiteDelegate& delegate) {
  if (delegate.Prepare) return delegate.Prepare(&context, &delegate);
  const TfLiteOpaqueDelegateBuilder* builder = delegate.opaque_delegate_builder;
  if (!is_opaque(delegate) || !builder->Prepare) return kTfLiteError;
  return builder->Prepare(opaque(context), &delegate, builder->data);
}

TfLiteStatus call_copy_from_handle(TfLiteContext& context, TfLiteDelegate& delegate,
                                   TfLiteTensor& tensor) {
  if (delegate.CopyFromBufferHandle) {
    return delegate.CopyFromBufferHandle(&context, &delegate, tensor.buffer_handle, &tensor);
  }
  const TfLiteOpaqueDelegateBuilder* builder = delegate.opaque_delegate_builder;
  if (!is_opaque(delegate) || !builder->CopyFromBufferHandle) return kTfLiteError;
  return builder->CopyFromBufferHandle(opaque(context), &delegate, builder->data,
                                       tensor.buffer_handle,
                                       reinterpret_cast<TfLiteOpaqueTensor*>(&tensor));
}

TfLiteStatus call_free_handle(TfLiteContext& context, TfLiteDelegate& delegate,
                              TfLiteBufferHandle& handle) {
  const TfLiteOpaqueDelegateBuilder* builder = delegate.opaque_delegate_builder;
  if (delegate.FreeBufferHandle) {
    delegate.FreeBufferHandle(&context, &delegate, &handle);
  } else if (is_opaque(delegate) && builder->FreeBufferHandle) {
    builder->FreeBufferHandle(opaque(context), &delegate, builder->data, &handle);
  } else {
    return kTfLiteError;
  }
  return kTfLiteOk;
}

Malloced<void> make_delegate_params(TfLiteDelegate& delegate, Ints nodes, Ints inputs,
                                    Ints outputs) {
  if (!is_opaque(delegate)) {
    return Malloced<void>(allocate_params<TfLiteDelegateParams>(delegate, nodes, inputs, outputs));
  }
  auto* params = allocate_params<TfLiteOpaqueDelegateParams>(delegate, nodes, inputs, outputs);
  params->delegate_data = delegate.opaque_delegate_builder->data;
  return Malloced<void>(params);
}

Ints replaced_nodes(const TfLiteNode& node) {
  if (node.delegate == nullptr) return {};
  return ints_of(is_opaque(*node.delegate)
                     ? static_cast<TfLiteOpaqueDelegateParams*>(node.builtin_data)->nodes_to_replace
                     : static_cast<TfLiteDelegateParams*>(node.builtin_data)->nodes_to_replace);
}

}  // namespace twite
