// The functions of common.h that free and clone a tensor with all its parts.
#include <cstdlib>
#include <cstring>

#include "tensorflow/lite/c/common.h"

namespace {

// A bytewise copy, or null for null or when memory is short.
template <class T>
T* duplicate(const void* source, size_t count = 1) {
  if (source == nullptr) return nullptr;
  void* copy = std::malloc(count * sizeof(T));
  if (copy != nullptr) std::memcpy(copy, source, count * sizeof(T));
  return static_cast<T*>(copy);
}

void* clone_parameters(const TfLiteQuantization& source) {
  if (source.type == kTfLiteAffineQuantization) {
    auto* affine = duplicate<TfLiteAffineQuantization>(source.params);
    if (affine == nullptr) return nullptr;
    affine->scale = TfLiteFloatArrayCopy(affine->scale);
    affine->zero_point = TfLiteIntArrayCopy(affine->zero_point);
    return affine;
  }
  if (source.type == kTfLiteMultiAxisQuantization) {
    auto* axes = duplicate<TfLiteMultiAxisQuantization>(source.params);
    if (axes != nullptr)
      axes->quantized_dimensions = TfLiteIntArrayCopy(axes->quantized_dimensions);
    return axes;
  }
  if (source.type == kTfLiteBlockwiseQuantizationV2) {
    auto* blocks = duplicate<TfLiteBlockwiseQuantizationV2>(source.params);
    if (blocks != nullptr) blocks->block_shape = TfLiteIntArrayCopy(blocks->block_shape);
    return blocks;
  }
  if (source.type != kTfLiteBlockwiseQuantization) return nullptr;
  return duplicate<TfLiteBlockwiseQuantization>(source.params);
}

TfLiteSparsity* clone_sparsity(const TfLiteSparsity* source) {
  auto* clone = duplicate<TfLiteSparsity>(source);
  if (clone == nullptr) return nullptr;
  clone->traversal_order = TfLiteIntArrayCopy(source->traversal_order);
  clone->block_map = TfLiteIntArrayCopy(source->block_map);
  clone->dim_metadata =
      duplicate<TfLiteDimensionMetadata>(source->dim_metadata, source->dim_metadata_size);
  if (clone->dim_metadata == nullptr) clone->dim_metadata_size = 0;
  for (int i = 0; i < clone->dim_metadata_size; ++i) {
    TfLiteDimensionMetadata& level = clone->dim_metadata[i];
    if (level.format != kTfLiteDimSparseCSR) continue;
    level.array_segments = TfLiteIntArrayCopy(level.array_segments);
    level.array_indices = TfLiteIntArrayCopy(level.array_indices);
  }
  return clone;
}

// `clone` starts as a bytewise copy of `source`, and keeps sharing data that neither owns.
void clone_data(const TfLiteTensor& source, TfLiteTensor& clone) {
  if (source.data.data == nullptr) return;
  const TfLiteAllocationStrategy strategy = TfLiteTensorGetAllocationStrategy(&source);
  if (strategy == kTfLiteAllocationStrategyNew) {
    clone.data.data = static_cast<const VariantData*>(source.data.data)->CloneTo(nullptr);
  } else if (strategy == kTfLiteAllocationStrategyMalloc) {
    clone.data.data = nullptr;
    if (TfLiteTensorRealloc(source.bytes, &clone) != kTfLiteOk) return;
    std::memcpy(clone.data.data, source.data.data, source.bytes);
  }
}

}  // namespace

void TfLiteQuantizationFree(TfLiteQuantization* quantization) {
  void* params = quantization->params;
  if (params != nullptr && quantization->type == kTfLiteAffineQuantization) {
    TfLiteFloatArrayFree(static_cast<TfLiteAffineQuantization*>(params)->scale);
    TfLiteIntArrayFree(static_cast<TfLiteAffineQuantization*>(params)->zero_point);
  } else if (params != nullptr && quantization->type == kTfLiteMultiAxisQuantization) {
    TfLiteIntArrayFree(static_cast<TfLiteMultiAxisQuantization*>(params)->quantized_dimensions);
  } else if (params != nullptr && quantization->type == kTfLiteBlockwiseQuantizationV2) {
    TfLiteIntArrayFree(static_cast<TfLiteBlockwiseQuantizationV2*>(params)->block_shape);
  }
  // Programs leave `params` uninitialized beside kTfLiteNoQuantization.
  if (quantization->type != kTfLiteNoQuantization) std::free(params);
  *quantization = {};
}

TfLiteQuantization TfLiteQuantizationClone(const TfLiteQuantization& src) {
  void* params = clone_parameters(src);
  return {params != nullptr ? src.type : kTfLiteNoQuantization, params};
}

void TfLiteSparsityFree(TfLiteSparsity* sparsity) {
  if (sparsity == nullptr) return;
  for (int i = 0; sparsity->dim_metadata != nullptr && i < sparsity->dim_metadata_size; ++i) {
    const TfLiteDimensionMetadata& level = sparsity->dim_metadata[i];
    if (level.format != kTfLiteDimSparseCSR) continue;
    TfLiteIntArrayFree(level.array_segments);
    TfLiteIntArrayFree(level.array_indices);
  }
  std::free(sparsity->dim_metadata);
  TfLiteIntArrayFree(sparsity->traversal_order);
  TfLiteIntArrayFree(sparsity->block_map);
  std::free(sparsity);
}

void TfLiteTensorFree(TfLiteTensor* t) {
  TfLiteTensorDataFree(t);
  TfLiteIntArrayFree(t->dims);
  TfLiteIntArrayFree(const_cast<TfLiteIntArray*>(t->dims_signature));
  TfLiteQuantizationFree(&t->quantization);
  TfLiteSparsityFree(t->sparsity);
  t->dims = nullptr;
  t->dims_signature = nullptr;
  t->sparsity = nullptr;
}

void TfLiteTensorReset(TfLiteType type, const char* name, TfLiteIntArray* dims,
                       TfLiteQuantizationParams quantization, char* buffer, size_t size,
                       TfLiteAllocationType allocation_type, const void* allocation,
                       bool is_variable, TfLiteTensor* tensor) {
  if (tensor->dims == dims) tensor->dims = nullptr;
  TfLiteTensorFree(tensor);
  tensor->type = type;
  tensor->name = name;
  tensor->dims = dims;
  tensor->params = quantization;
  tensor->data.raw = buffer;
  tensor->bytes = size;
  tensor->allocation_type = allocation_type;
  tensor->allocation = allocation;
  tensor->is_variable = is_variable;
}

TfLiteTensor TfLiteTensorClone(TfLiteTensor src) {
  TfLiteTensor clone = src;
  clone_data(src, clone);
  clone.dims = TfLiteIntArrayCopy(src.dims);
  clone.dims_signature = TfLiteIntArrayCopy(src.dims_signature);
  clone.quantization = TfLiteQuantizationClone(src.quantization);
  clone.sparsity = clone_sparsity(src.sparsity);
  return clone;
}

const TfLiteIntArray* TfLiteTensorGetDimsSignature(const TfLiteTensor* t) {
  return t->dims_signature != nullptr && t->dims_signature->size != 0 ? t->dims_signature : t->dims;
}
