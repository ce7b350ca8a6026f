#include "tensorflow/lite/util.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "model/reader.h"
#include "model/tensor_size.h"
#include "model/tensor_type.h"
#include "runtime/services.h"

namespace tflite {

TfLiteIntArray* ConvertVectorToTfLiteIntArray(const std::vector<int>& input) {
  return BuildTfLiteArray(input).release();
}

TfLiteIntArray* ConvertArrayToTfLiteIntArray(int ndims, const int* dims) {
  return BuildTfLiteArray(ndims, dims).release();
}

bool EqualArrayAndTfLiteIntArray(const TfLiteIntArray* a, int b_size, const int* b) {
  return a != nullptr && TfLiteIntArrayEqualsArray(a, b_size, b) != 0;
}

TfLiteStatus GetSizeOfType(TfLiteContext* context, TfLiteType type, size_t* bytes) {
  if (twite::type_bits(type) == 0) {
    TF_LITE_MAYBE_KERNEL_LOG(context, "Elements of type %s have no fixed size.",
                             TfLiteTypeGetName(type));
    return kTfLiteError;
  }
  *bytes = std::max<size_t>(twite::type_bytes(type), 1);
  return kTfLiteOk;
}

TfLiteStatus BytesRequired(TfLiteType type, const int* dims, size_t dims_size, size_t* bytes,
                           TfLiteContext* context) {
  size_t element_bytes = 0;
  TF_LITE_ENSURE_STATUS(GetSizeOfType(context, type, &element_bytes));
  const twite::Result<twite::TensorSize> size = twite::size_of_tensor(type, {dims, dims_size});
  if (!size.ok()) {
    TF_LITE_MAYBE_KERNEL_LOG(context, "%s", size.message());
    return kTfLiteError;
  }
  *bytes = size->bytes;
  return kTfLiteOk;
}

bool IsFlexOp(const char* custom_name) {
  return custom_name != nullptr && std::string_view(custom_name).starts_with("Flex");
}

bool IsUnresolvedCustomOp(const TfLiteRegistration& registration) {
  return twite::is_unresolved(registration);
}

std::string GetOpNameByRegistration(const TfLiteRegistration& registration) {
  const int code = registration.builtin_code;
  std::string name = twite::builtin_operator_name(code);
  if (code == kTfLiteBuiltinCustom || code == kTfLiteBuiltinDelegate) {
    if (registration.custom_name != nullptr) name.append(" ").append(registration.custom_name);
  }
  return name;
}

void TfLiteTensorDeleter::operator()(TfLiteTensor* tensor) const {
  if (tensor != nullptr) TfLiteTensorFree(tensor);
  std::free(tensor);
}

TensorUniquePtr BuildTfLiteTensor() {
  TensorUniquePtr tensor(static_cast<TfLiteTensor*>(std::calloc(1, sizeof(TfLiteTensor))));
  if (tensor != nullptr) tensor->buffer_handle = kTfLiteNullBufferHandle;
  return tensor;
}

TensorUniquePtr BuildTfLiteTensor(TfLiteType type, IntArrayUniquePtr dims,
                                  TfLiteAllocationType allocation_type) {
  TensorUniquePtr tensor = BuildTfLiteTensor();
  if (tensor == nullptr || dims == nullptr) return nullptr;
  tensor->type = type;
  tensor->dims = dims.release();
  tensor->allocation_type = allocation_type;
  if (twite::type_bits(type) == 0) return tensor;
  const bool sized = BytesRequired(type, tensor->dims->data, tensor->dims->size, &tensor->bytes,
                                   nullptr) == kTfLiteOk;
  if (!sized || (allocation_type == kTfLiteDynamic &&
                 TfLiteTensorRealloc(tensor->bytes, tensor.get()) != kTfLiteOk)) {
    return nullptr;
  }
  return tensor;
}

TensorUniquePtr BuildTfLiteTensor(TfLiteType type, const std::vector<int>& dims,
                                  TfLiteAllocationType allocation_type) {
  return BuildTfLiteTensor(type, BuildTfLiteArray(dims), allocation_type);
}

}  // namespace tflite
