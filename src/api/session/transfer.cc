#include "api/session/transfer.h"

#include <cstring>

#include "ops/quantization.h"
#include "runtime/int_array.h"
#include "runtime/tensor_table.h"
#include "tensorflow/lite/string_util.h"

namespace twite::session {
namespace {

// A caller's data need not be aligned.
template <class T>
void quantize(const void* reals, const Rounding rounding, ops::Tensor tensor) {
  const auto* from = static_cast<const std::byte*>(reals);
  for (T& level : tensor.values<T>()) {
    float real = 0;
    std::memcpy(&real, from, sizeof(real));
    level = static_cast<T>(rounding(real));
    from += sizeof(real);
  }
}

Status write_quantized(const void* reals, ops::Tensor tensor) {
  TWITE_ASSIGN(const Rounding rounding, ops::rounding_into(tensor));
  if (tensor.type() == kTfLiteInt8) {
    quantize<int8_t>(reals, rounding, tensor);
  } else if (tensor.type() == kTfLiteUInt8) {
    quantize<uint8_t>(reals, rounding, tensor);
  } else {
    quantize<int16_t>(reals, rounding, tensor);
  }
  return {};
}

Status write_empty_strings(TfLiteTensor& tensor) {
  tflite::DynamicBuffer strings;
  for (int64_t i = ops::Tensor(&tensor).size(); i > 0; --i) {
    TWITE_REQUIRE(strings.AddString("", 0) == kTfLiteOk, "Input '{}' has too many strings.",
                  tensor.name);
  }
  strings.WriteToTensor(&tensor, nullptr);
  return {};
}

// Each of `channels` in turn covers `run` neighbouring elements.
template <class T>
void dequantize(ops::Tensor tensor, const std::vector<Quantization>& channels, int64_t run,
                float* reals) {
  const std::span<const T> levels = tensor.values<const T>();
  for (size_t start = 0; start < levels.size(); start += run) {
    const Quantization channel = channels[start / run % channels.size()];
    for (size_t i = start; i < start + run; ++i) {
      reals[i] = static_cast<float>(int64_t{levels[i]} - channel.zero_point) * channel.scale;
    }
  }
}

Status read_dequantized(ops::Tensor tensor, SessionOutput& output) {
  const TfLiteAffineQuantization& affine = *ops::affine_of(tensor);
  std::vector<Quantization> channels = {{affine.scale->data[0], affine.zero_point->data[0]}};
  int64_t run = tensor.size();
  if (const int axis = affine.quantized_dimension; affine.scale->size > 1) {
    TWITE_REQUIRE(axis < tensor.rank(), "Output '{}' lacks the axis of its scales.",
                  tensor.raw().name);
    TWITE_ASSIGN(channels, ops::channel_quantization_of(tensor, axis, "the output"));
    run = tensor.shape().size(axis + 1, tensor.rank());
  }
  output.type = kTfLiteFloat32;
  output.bytes.resize(tensor.size() * sizeof(float));
  auto* reals = reinterpret_cast<float*>(output.bytes.data());
  if (tensor.type() == kTfLiteInt8) {
    dequantize<int8_t>(tensor, channels, run, reals);
  } else if (tensor.type() == kTfLiteUInt8) {
    dequantize<uint8_t>(tensor, channels, run, reals);
  } else if (tensor.type() == kTfLiteInt16) {
    dequantize<int16_t>(tensor, channels, run, reals);
  } else {
    dequantize<int32_t>(tensor, channels, run, reals);
  }
  return {};
}

bool stands_for_reals(ops::Tensor tensor) {
  const TfLiteAffineQuantization* affine = ops::affine_of(tensor);
  return (kQuantized.contains(tensor.type()) || tensor.type() == kTfLiteInt32) && affine &&
         (affine->scale->size > 1 || affine->scale->data[0] > 0);
}

}  // namespace

Status write_input(const SessionInput* input, TfLiteTensor& tensor) {
  TWITE_REQUIRE(tensor.allocation_type != kTfLiteMmapRo, "Input '{}' is a constant.", tensor.name);
  if (tensor.type == kTfLiteString) {
    if (input == nullptr) return write_empty_strings(tensor);
    TWITE_REQUIRE_OR(TfLiteTensorRealloc(input->bytes, &tensor) == kTfLiteOk,
                     exhausted("There is no memory for the strings of input '{}'.", tensor.name));
  }
  if (tensor.bytes == 0) return {};
  TWITE_REQUIRE(tensor.data.data != nullptr, "Input '{}' has no memory.", tensor.name);
  if (input == nullptr) {
    std::memset(tensor.data.data, 0, tensor.bytes);
    return {};
  }
  const ops::Tensor typed(&tensor);
  const bool quantizes = input->type != tensor.type;
  TWITE_REQUIRE(input->bytes == (quantizes ? typed.size() * sizeof(float) : tensor.bytes),
                "The model changes the size of its input '{}'.", tensor.name);
  if (quantizes) return write_quantized(input->data, typed);
  std::memcpy(tensor.data.data, input->data, tensor.bytes);
  return {};
}

Result<SessionOutput> read_output(TfLiteTensor& tensor, bool dequantizes) {
  TWITE_REQUIRE(tensor.data.data != nullptr || tensor.bytes == 0,
                "Nothing has written the output '{}'.", tensor.name);
  TWITE_REQUIRE(!tensor.sparsity, "The output '{}' is a sparse constant.", tensor.name);
  const Ints dims = ints_of(tensor.dims);
  SessionOutput output = {tensor.type, {dims.begin(), dims.end()}};
  if (const ops::Tensor typed(&tensor); dequantizes && tensor.dims && stands_for_reals(typed)) {
    TWITE_TRY(read_dequantized(typed, output));
    return output;
  }
  size_t size = tensor.bytes;
  // A constant's buffer may be longer than its elements need.
  if (tensor.allocation_type == kTfLiteMmapRo && !is_sized_by_writer(tensor.type)) {
    TWITE_ASSIGN(size, bytes_for(tensor.type, dims));
  }
  const auto* bytes = static_cast<const std::byte*>(tensor.data.data);
  output.bytes.assign(bytes, bytes + size);
  return output;
}

}  // namespace twite::session
