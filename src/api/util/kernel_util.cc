#include "tensorflow/lite/kernels/kernel_util.h"

#include <algorithm>
#include <cmath>

#include "model/tensor_type.h"
#include "tensorflow/lite/array.h"
#include "tensorflow/lite/context_util.h"

namespace tflite {
namespace {

TfLiteTensor* find(const TfLiteContext* context, const TfLiteIntArray* indices, int position) {
  if (indices == nullptr || position < 0 || position >= indices->size) return nullptr;
  const int index = indices->data[position];
  return index == kTfLiteOptionalTensor ? nullptr : &context->tensors[index];
}

template <class Tensor>
TfLiteStatus require(const TfLiteContext* context, const char* role, const TfLiteIntArray* indices,
                     int position, Tensor** tensor) {
  *tensor = find(context, indices, position);
  TF_LITE_ENSURE_MSG(const_cast<TfLiteContext*>(context), *tensor != nullptr,
                     "The node has no %s %d.", role, position);
  return kTfLiteOk;
}

void set_allocation_type(TfLiteTensor* tensor, TfLiteAllocationType type) {
  if (tensor->allocation_type == type) return;
  TfLiteTensorDataFree(tensor);
  tensor->allocation_type = type;
}

TfLiteStatus broadcast(TfLiteContext* context, const TfLiteIntArray* a, const TfLiteIntArray* b,
                       TfLiteIntArray** result) {
  const TfLiteIntArray& shorter = a->size < b->size ? *a : *b;
  IntArrayUniquePtr shape = BuildTfLiteArray(a->size < b->size ? *b : *a);
  TF_LITE_ENSURE(context, shape != nullptr);
  int* aligned = shape->data + shape->size - shorter.size;
  for (int i = 0; i < shorter.size; ++i) {
    if (aligned[i] == 1) aligned[i] = shorter.data[i];
    TF_LITE_ENSURE_MSG(context, shorter.data[i] == 1 || shorter.data[i] == aligned[i],
                       "Shapes %s and %s are not broadcastable.", GetShapeDebugString(a).c_str(),
                       GetShapeDebugString(b).c_str());
  }
  *result = shape.release();
  return kTfLiteOk;
}

}  // namespace

const TfLiteTensor* GetInput(const TfLiteContext* context, const TfLiteNode* node, int index) {
  return find(context, node->inputs, index);
}

const TfLiteTensor* GetOptionalInputTensor(const TfLiteContext* context, const TfLiteNode* node,
                                           int index) {
  return GetInput(context, node, index);
}

TfLiteTensor* GetVariableInput(TfLiteContext* context, const TfLiteNode* node, int index) {
  TfLiteTensor* tensor = find(context, node->inputs, index);
  return tensor != nullptr && tensor->is_variable ? tensor : nullptr;
}

TfLiteTensor* GetOutput(TfLiteContext* context, const TfLiteNode* node, int index) {
  return find(context, node->outputs, index);
}

TfLiteTensor* GetTemporary(TfLiteContext* context, const TfLiteNode* node, int index) {
  return find(context, node->temporaries, index);
}

const TfLiteTensor* GetIntermediates(TfLiteContext* context, const TfLiteNode* node, int index) {
  return find(context, node->intermediates, index);
}

TfLiteStatus GetInputSafe(const TfLiteContext* context, const TfLiteNode* node, int index,
                          const TfLiteTensor** tensor) {
  return require(context, "input", node->inputs, index, tensor);
}

TfLiteStatus GetOutputSafe(const TfLiteContext* context, const TfLiteNode* node, int index,
                           TfLiteTensor** tensor) {
  return require(context, "output", node->outputs, index, tensor);
}

TfLiteStatus GetTemporarySafe(const TfLiteContext* context, const TfLiteNode* node, int index,
                              TfLiteTensor** tensor) {
  return require(context, "temporary", node->temporaries, index, tensor);
}

TfLiteStatus GetIntermediatesSafe(const TfLiteContext* context, const TfLiteNode* node, int index,
                                  TfLiteTensor** tensor) {
  return require(context, "intermediate", node->intermediates, index, tensor);
}

void SetTensorToDynamic(TfLiteTensor* tensor) { set_allocation_type(tensor, kTfLiteDynamic); }

void SetTensorToPersistentRo(TfLiteTensor* tensor) {
  set_allocation_type(tensor, kTfLitePersistentRo);
}

bool HaveSameShapes(const TfLiteTensor* input1, const TfLiteTensor* input2) {
  return TfLiteIntArrayEqual(input1->dims, input2->dims) != 0;
}

bool HasUnspecifiedDimension(const TfLiteTensor* tensor) {
  if (tensor->dims_signature == nullptr) return false;
  const TfLiteIntArrayView signature(tensor->dims_signature);
  return std::find(signature.begin(), signature.end(), -1) != signature.end();
}

std::string GetShapeDebugString(const TfLiteIntArray* shape) {
  std::string text = "[";
  for (int i = 0; shape != nullptr && i < shape->size; ++i) {
    text.append(i > 0 ? "," : "").append(std::to_string(shape->data[i]));
  }
  return text + "]";
}

TfLiteStatus CalculateShapeForBroadcast(TfLiteContext* context, const TfLiteTensor* input1,
                                        const TfLiteTensor* input2, TfLiteIntArray** output_shape) {
  return broadcast(context, input1->dims, input2->dims, output_shape);
}

TfLiteStatus CalculateShapeForBroadcast(TfLiteContext* context, const TfLiteTensor* input1,
                                        const TfLiteTensor* input2, const TfLiteTensor* input3,
                                        TfLiteIntArray** output_shape) {
  TfLiteIntArray* first_two = nullptr;
  TF_LITE_ENSURE_STATUS(broadcast(context, input1->dims, input2->dims, &first_two));
  return broadcast(context, IntArrayUniquePtr(first_two).get(), input3->dims, output_shape);
}

TfLiteStatus CalculateActivationRangeQuantized(TfLiteContext* context,
                                               TfLiteFusedActivation activation,
                                               TfLiteTensor* output, int32_t* act_min,
                                               int32_t* act_max) {
  TF_LITE_ENSURE_MSG(context, twite::kQuantized.contains(output->type),
                     "An output of type %s is not quantized.", TfLiteTypeGetName(output->type));
  const int count = 1 << twite::type_bits(output->type);
  const int lowest = output->type == kTfLiteUInt8 ? 0 : -count / 2;
  *act_min = lowest;
  *act_max = lowest + count - 1;

  float real_min = 0;
  float real_max = 0;
  CalculateActivationRange(activation, &real_min, &real_max);
  if (real_min == std::numeric_limits<float>::lowest()) return kTfLiteOk;
  const TfLiteQuantizationParams params = output->params;
  TF_LITE_ENSURE_MSG(context, params.scale > 0, "The output's scale of %g is not positive.",
                     params.scale);
  const auto quantize = [&](float real, int32_t* bound) {
    const double stored = double{std::round(real / params.scale)} + params.zero_point;
    TF_LITE_ENSURE_MSG(context, stored >= INT32_MIN && stored <= INT32_MAX,
                       "The activation's bound of %g does not fit an int32 at a scale of %g.", real,
                       params.scale);
    *bound = static_cast<int32_t>(std::clamp<double>(stored, lowest, lowest + count - 1));
    return kTfLiteOk;
  };
  TF_LITE_ENSURE_STATUS(quantize(real_min, act_min));
  if (activation != kTfLiteActRelu) TF_LITE_ENSURE_STATUS(quantize(real_max, act_max));
  return kTfLiteOk;
}

int TfLiteTypeGetSize(TfLiteType type) { return static_cast<int>(twite::type_bytes(type)); }

}  // namespace tflite
