// Adding a tensor to an opaque context.

#include <new>

#include "api/c/opaque.h"

struct TfLiteOpaqueTensorBuilder {
  TfLiteType type = kTfLiteNoType;
  void* data = nullptr;
  TfLiteAllocationType allocation_type = kTfLiteMemNone;
  TfLiteQuantizationParams params = {};
  TfLiteQuantization quantization = {};
};

using Builder = TfLiteOpaqueTensorBuilder;

Builder* TfLiteOpaqueTensorBuilderCreate() { return new (std::nothrow) Builder(); }

void TfLiteOpaqueTensorBuilderDelete(Builder* builder) { delete builder; }

Builder* TfLiteOpaqueTensorBuilderSetType(Builder* builder, TfLiteType type) {
  if (builder) builder->type = type;
  return builder;
}

Builder* TfLiteOpaqueTensorBuilderSetData(Builder* builder, void* data) {
  if (builder) builder->data = data;
  return builder;
}

Builder* TfLiteOpaqueTensorBuilderSetAllocationType(Builder* builder,
                                                    TfLiteAllocationType allocation_type) {
  if (builder) builder->allocation_type = allocation_type;
  return builder;
}

Builder* TfLiteOpaqueTensorBuilderSetQuantizationParams(Builder* builder,
                                                        TfLiteQuantizationParams params) {
  if (builder) builder->params = params;
  return builder;
}

Builder* TfLiteOpaqueTensorBuilderSetQuantization(Builder* builder,
                                                  TfLiteQuantization quantization) {
  if (builder) builder->quantization = quantization;
  return builder;
}

TfLiteStatus TfLiteOpaqueContextAddTensor(TfLiteOpaqueContext* opaque_context, Builder* builder,
                                          int* new_tensor_index) {
  if (opaque_context == nullptr || builder == nullptr) return kTfLiteError;
  TfLiteContext* context = twite::plain(opaque_context);
  const TfLiteAllocationType memory = builder->allocation_type;
  const bool in_arena = memory == kTfLiteArenaRw || memory == kTfLiteArenaRwPersistent;
  if (builder->data != nullptr ? memory != kTfLiteDynamic : !in_arena) {
    TF_LITE_KERNEL_LOG(context,
                       "A new tensor is either dynamic with data, or in the arena without.");
    return kTfLiteError;
  }

  int index = -1;
  TF_LITE_ENSURE_STATUS(context->AddTensors(context, 1, &index));
  TfLiteTensor& tensor = context->tensors[index];
  tensor.type = builder->type;
  tensor.data.data = builder->data;
  tensor.allocation_type = memory;
  tensor.params = builder->params;
  tensor.quantization = builder->quantization;
  if (new_tensor_index != nullptr) *new_tensor_index = index;
  return kTfLiteOk;
}
