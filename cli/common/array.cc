#include "common/array.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "twite/element_types.h"

namespace twite::cli {
namespace {

// Calls `visit` with a value of the element type. False for a type that holds no real numbers.
template <class Visit>
bool with_element(TfLiteType type, const Visit& visit) {
  const auto as = [&](auto element) {
    visit(element);
    return true;
  };
  switch (type) {
    case kTfLiteFloat32:
      return as(float{});
    case kTfLiteFloat64:
      return as(double{});
    case kTfLiteBool:
    case kTfLiteUInt8:
      return as(uint8_t{});
    case kTfLiteInt8:
      return as(int8_t{});
    case kTfLiteInt16:
      return as(int16_t{});
    case kTfLiteUInt16:
      return as(uint16_t{});
    case kTfLiteInt32:
      return as(int32_t{});
    case kTfLiteUInt32:
      return as(uint32_t{});
    case kTfLiteInt64:
      return as(int64_t{});
    case kTfLiteUInt64:
      return as(uint64_t{});
    default:
      return false;
  }
}

template <class T>
T nearest(double value, TfLiteQuantizationParams quantization) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    using Limits = std::numeric_limits<T>;
    const double scale = quantization.scale != 0 ? quantization.scale : 1;
    const double steps = std::nearbyint(value / scale) + quantization.zero_point;
    if (steps >= static_cast<double>(Limits::max())) return Limits::max();
    return steps > static_cast<double>(Limits::min()) ? static_cast<T>(steps) : Limits::min();
  }
}

Shape to_shape(const TfLiteIntArray* dims) {
  return dims ? Shape(dims->data, dims->data + dims->size) : Shape();
}

}  // namespace

size_t element_count(const Shape& shape) {
  size_t count = 1;
  for (const int extent : shape) count *= extent;
  return count;
}

Shape shape_of(const TfLiteTensor& tensor) { return to_shape(tensor.dims); }

Shape signature_of(const TfLiteTensor& tensor) {
  Shape signature = to_shape(TfLiteTensorGetDimsSignature(&tensor));
  return signature.size() == shape_of(tensor).size() ? signature : shape_of(tensor);
}

Array copy_of(const TfLiteTensor& tensor) {
  return {tensor.type, shape_of(tensor),
          tensor.data.raw ? std::string(tensor.data.raw, tensor.bytes) : std::string()};
}

std::string type_name(TfLiteType type) {
  std::string name = TfLiteTypeGetName(type);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

TfLiteType type_named(const std::string& name) {
  for (const ElementTypeInfo& info : element_types()) {
    if (info.name == name) return info.type;
  }
  return kTfLiteNoType;
}

std::string describe(TfLiteType type, const Shape& shape) {
  std::vector<std::string> extents;
  for (const int extent : shape) extents.push_back(extent < 0 ? "?" : std::to_string(extent));
  return fmt::format("{}[{}]", type_name(type), fmt::join(extents, ", "));
}

bool is_real(TfLiteType type) {
  return with_element(type, [](auto) {});
}

std::vector<double> to_reals(const Array& array, TfLiteQuantizationParams quantization) {
  std::vector<double> values;
  with_element(array.type, [&]<class T>(T element) {
    const bool quantized = std::is_integral_v<T> && quantization.scale != 0;
    values.resize(array.bytes.size() / sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&element, &array.bytes[i * sizeof(T)], sizeof(T));
      values[i] = static_cast<double>(element);
      if (quantized) values[i] = (values[i] - quantization.zero_point) * quantization.scale;
    }
  });
  return values;
}

std::string from_reals(const std::vector<double>& values, TfLiteType type,
                       TfLiteQuantizationParams quantization) {
  std::string bytes;
  with_element(type, [&]<class T>(T element) {
    bytes.resize(values.size() * sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) {
      element = nearest<T>(values[i], quantization);
      std::memcpy(&bytes[i * sizeof(T)], &element, sizeof(T));
    }
  });
  return bytes;
}

}  // namespace twite::cli
