// The tensor functions of c_api_opaque.h.

#include "api/c/boundary.h"
#include "api/c/opaque.h"
#include "tensorflow/lite/string_util.h"

using twite::plain;

namespace {

// The properties of a null tensor are those of one whose memory we know nothing about.
const TfLiteTensor* or_foreign(const TfLiteOpaqueTensor* tensor) {
  static constexpr TfLiteTensor kForeign = {.allocation_type = kTfLiteCustom};
  return tensor ? plain(tensor) : &kForeign;
}

void change_allocation_type(TfLiteTensor* tensor, TfLiteAllocationType type) {
  if (tensor == nullptr || tensor->allocation_type == type) return;
  TfLiteTensorDataFree(tensor);
  tensor->allocation_type = type;
}

}  // namespace

TfLiteType TfLiteOpaqueTensorType(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorType(plain(tensor));
}

int32_t TfLiteOpaqueTensorNumDims(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorNumDims(plain(tensor));
}

int32_t TfLiteOpaqueTensorDim(const TfLiteOpaqueTensor* tensor, int32_t dim_index) {
  return TfLiteTensorDim(plain(tensor), dim_index);
}

TfLiteStatus TfLiteOpaqueTensorGetNumDimsSignature(const TfLiteOpaqueTensor* tensor,
                                                   int32_t* num_dims) {
  if (tensor == nullptr || num_dims == nullptr) return kTfLiteError;
  const TfLiteIntArray* signature = plain(tensor)->dims_signature;
  *num_dims = signature ? signature->size : -1;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorGetDimSignature(const TfLiteOpaqueTensor* tensor, int32_t dim_index,
                                               int32_t* dim_length) {
  if (tensor == nullptr || dim_length == nullptr) return kTfLiteError;
  const TfLiteIntArray* signature = TfLiteTensorGetDimsSignature(plain(tensor));
  if (signature == nullptr || dim_index < 0 || dim_index >= signature->size) return kTfLiteError;
  *dim_length = signature->data[dim_index];
  return kTfLiteOk;
}

int TfLiteOpaqueTensorIsVariable(const TfLiteOpaqueTensor* tensor) {
  return tensor && plain(tensor)->is_variable;
}

size_t TfLiteOpaqueTensorByteSize(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorByteSize(plain(tensor));
}

void* TfLiteOpaqueTensorData(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorData(plain(tensor));
}

const char* TfLiteOpaqueTensorName(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorName(plain(tensor));
}

TfLiteQuantization TfLiteOpaqueTensorGetQuantization(const TfLiteOpaqueTensor* tensor) {
  return tensor ? plain(tensor)->quantization : TfLiteQuantization{};
}

TfLiteQuantizationParams TfLiteOpaqueTensorGetQuantizationParams(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorQuantizationParams(plain(tensor));
}

TfLiteStatus TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueTensor* tensor, const void* input_data,
                                              size_t input_data_size) {
  return TfLiteTensorCopyFromBuffer(plain(tensor), input_data, input_data_size);
}

TfLiteStatus TfLiteOpaqueTensorCopyToBuffer(const TfLiteOpaqueTensor* tensor, void* output_data,
                                            size_t output_data_size) {
  return TfLiteTensorCopyToBuffer(plain(tensor), output_data, output_data_size);
}

// Memory

TfLiteAllocationType TfLiteOpaqueTensorGetAllocationType(const TfLiteOpaqueTensor* tensor) {
  return tensor ? plain(tensor)->allocation_type : kTfLiteMemNone;
}

TfLiteAllocationStrategy TfLiteOpaqueTensorGetAllocationStrategy(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetAllocationStrategy(or_foreign(tensor));
}

TfLiteRunStability TfLiteOpaqueTensorGetBufferAddressStability(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetBufferAddressStability(or_foreign(tensor));
}

TfLiteRunStability TfLiteOpaqueTensorGetDataStability(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetDataStability(or_foreign(tensor));
}

TfLiteRunStep TfLiteOpaqueTensorGetDataKnownStep(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetDataKnownStep(or_foreign(tensor));
}

TfLiteRunStep TfLiteOpaqueTensorGetShapeKnownStep(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetShapeKnownStep(or_foreign(tensor));
}

void TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueTensor* tensor) {
  change_allocation_type(plain(tensor), kTfLiteDynamic);
}

void TfLiteOpaqueTensorSetNonCpuAllocation(TfLiteOpaqueTensor* tensor) {
  change_allocation_type(plain(tensor), kTfLiteNonCpu);
}

// Strings

int TfLiteOpaqueTensorGetStringCount(const TfLiteOpaqueTensor* tensor) {
  return tensor ? tflite::GetStringCount(plain(tensor)) : 0;
}

TfLiteStatus TfLiteOpaqueTensorGetString(const TfLiteOpaqueTensor* tensor, int index,
                                         const char** str, int* len) {
  if (str == nullptr || len == nullptr) return kTfLiteError;
  if (index < 0 || index >= TfLiteOpaqueTensorGetStringCount(tensor)) return kTfLiteError;
  const tflite::StringRef string = tflite::GetString(plain(tensor), index);
  *str = string.str;
  *len = static_cast<int>(string.len);
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueTensor* tensor,
                                            const char* const* str_array, int str_array_len,
                                            const int* str_n_len) {
  using twite::is_array;
  if (!is_array(str_array, str_array_len) || !is_array(str_n_len, str_array_len)) {
    return kTfLiteError;
  }
  return twite::status_of(tensor, [&] {
    tflite::DynamicBuffer strings;
    for (int i = 0; i < str_array_len; ++i) {
      if (!is_array(str_array[i], str_n_len[i])) return kTfLiteError;
      TF_LITE_ENSURE_STATUS(strings.AddString(str_array[i], str_n_len[i]));
    }
    strings.WriteToTensorAsVector(plain(tensor));
    return plain(tensor)->data.data != nullptr ? kTfLiteOk : kTfLiteError;
  });
}

TfLiteStatus TfLiteOpaqueTensorWriteString(TfLiteOpaqueTensor* tensor, const char* str, int len) {
  return TfLiteOpaqueTensorWriteStrings(tensor, &str, 1, &len);
}
