// The tensor functions of c_api.h.

#include <cstring>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/common.h"

namespace {

TfLiteStatus copy_exactly(void* to, const void* from, size_t bytes, const TfLiteTensor& tensor) {
  if (bytes != tensor.bytes) return kTfLiteError;
  if (bytes == 0) return kTfLiteOk;
  if (to == nullptr || from == nullptr) return kTfLiteError;
  std::memmove(to, from, bytes);
  return kTfLiteOk;
}

}  // namespace

TfLiteType TfLiteTensorType(const TfLiteTensor* tensor) {
  return tensor ? tensor->type : kTfLiteNoType;
}

int32_t TfLiteTensorNumDims(const TfLiteTensor* tensor) {
  return tensor && tensor->dims ? tensor->dims->size : -1;
}

int32_t TfLiteTensorDim(const TfLiteTensor* tensor, int32_t dim_index) {
  const bool exists = dim_index >= 0 && dim_index < TfLiteTensorNumDims(tensor);
  return exists ? tensor->dims->data[dim_index] : -1;
}

size_t TfLiteTensorByteSize(const TfLiteTensor* tensor) { return tensor ? tensor->bytes : 0; }

void* TfLiteTensorData(const TfLiteTensor* tensor) { return tensor ? tensor->data.data : nullptr; }

const char* TfLiteTensorName(const TfLiteTensor* tensor) { return tensor ? tensor->name : nullptr; }

TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor* tensor) {
  return tensor ? tensor->params : TfLiteQuantizationParams{};
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor* tensor, const void* input_data,
                                        size_t input_data_size) {
  // A constant lies in the model, which may be mapped read-only.
  if (tensor == nullptr || tensor->allocation_type == kTfLiteMmapRo) return kTfLiteError;
  return copy_exactly(tensor->data.data, input_data, input_data_size, *tensor);
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor* output_tensor, void* output_data,
                                      size_t output_data_size) {
  if (output_tensor == nullptr) return kTfLiteError;
  return copy_exactly(output_data, output_tensor->data.data, output_data_size, *output_tensor);
}
