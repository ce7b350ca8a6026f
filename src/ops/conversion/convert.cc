#include "ops/conversion/convert.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "base/float16.h"
#include "ops/dispatch.h"
#include "ops/elementwise/map.h"

namespace twite::ops {
namespace {

// Each stored form that is no C++ number has `value()` to read it and `of()` to make it.

struct Bool {
  uint8_t value() const { return bits != 0 ? 1 : 0; }
  template <class T>
  static Bool of(T value) {
    return {value != 0};
  }
  uint8_t bits;
};

struct Half {
  float value() const { return from_float16(bits); }
  static Half of(double value) { return {to_float16(static_cast<float>(value))}; }
  uint16_t bits;
};

struct BrainHalf {
  float value() const { return from_bfloat16(bits); }
  static BrainHalf of(double value) { return {to_bfloat16(static_cast<float>(value))}; }
  uint16_t bits;
};

// `Largest` is the code of the largest finite value. The next one is infinity, or else NaN.
template <int MantissaBits, int Bias, int Largest>
struct Float8 {
  static constexpr int kNan = 0x7F;
  static constexpr bool kHasInfinity = Largest + 1 < kNan;

  float value() const {
    const int code = bits & 0x7F;
    const int exponent = std::max(code >> MantissaBits, 1);
    const auto digits = static_cast<float>(code - ((exponent - 1) << MantissaBits));
    float magnitude = std::ldexp(digits, exponent - Bias - MantissaBits);
    if (code > Largest) magnitude = kHasInfinity && code == Largest + 1 ? INFINITY : NAN;
    return bits == code ? magnitude : -magnitude;
  }
  static Float8 of(double value) {
    int code = std::isnan(value) ? kNan : Largest + 1;
    if (std::isfinite(value)) {
      const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + Bias, 1);
      const double digits = std::rint(std::ldexp(std::abs(value), Bias + MantissaBits - exponent));
      code = std::min(((exponent - 1) << MantissaBits) + static_cast<int>(digits), code);
    }
    return {static_cast<uint8_t>(std::signbit(value) ? code | 0x80 : code)};
  }
  uint8_t bits;
};

template <class Part>
struct Complex {
  Part value() const { return real; }
  template <class T>
  static Complex of(T value) {
    return {static_cast<Part>(value), 0};
  }
  Part real;
  Part imaginary;
};

template <class To, class From>
To cast(From value) {
  if constexpr (std::is_class_v<From>) {
    return cast<To>(value.value());
  } else if constexpr (std::is_class_v<To>) {
    return To::of(value);
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return value < static_cast<From>(Limits::max()) ? static_cast<To>(value) : Limits::max();
  } else {
    return static_cast<To>(value);
  }
}

template <class Function>
void for_stored_form(TfLiteType type, Function function) {
  switch (type) {
    case kTfLiteBool:
      return function.template operator()<Bool>();
    case kTfLiteFloat16:
      return function.template operator()<Half>();
    case kTfLiteBFloat16:
      return function.template operator()<BrainHalf>();
    case kTfLiteFloat8E4M3FN:
      return function.template operator()<Float8<3, 7, 0x7E>>();
    case kTfLiteFloat8E5M2:
      return function.template operator()<Float8<2, 15, 0x7B>>();
    case kTfLiteComplex64:
      return function.template operator()<Complex<float>>();
    case kTfLiteComplex128:
      return function.template operator()<Complex<double>>();
    default:
      for_type<float, double, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t,
               uint64_t>(type, function);
  }
}

template <class From, class To>
void cast_all(const void* in, void* out, int64_t count) {
  const auto* from = static_cast<const From*>(in);
  auto* to = static_cast<To*>(out);
  // Only widening to float32 is hot enough to deserve vector code.
  if constexpr (std::is_same_v<To, float> && sizeof(From) <= sizeof(float)) {
    map(
        to, count, [](From value) { return cast<To>(value); }, from);
  } else {
    for (int64_t i = 0; i < count; ++i) to[i] = cast<To>(from[i]);
  }
}

// Every whole-byte type converts directly to and from these, and to the others through one of them.
constexpr TypeSet kHubs = {kTfLiteFloat32, kTfLiteFloat64, kTfLiteInt64};

void convert_directly(TfLiteType from, const void* in, TfLiteType to, void* out, int64_t count) {
  const bool from_hub = kHubs.contains(from);
  for_type<float, double, int64_t>(from_hub ? from : to, [&]<class Hub>() {
    for_stored_form(from_hub ? to : from, [&]<class Other>() {
      (from_hub ? cast_all<Hub, Other> : cast_all<Other, Hub>)(in, out, count);
    });
  });
}

void unpack(TfLiteType type, const uint8_t* packed, int8_t* out, int64_t count) {
  const int bits = type_bits(type);
  const int mask = (1 << bits) - 1;
  const int sign = type == kTfLiteUInt4 ? 0 : 1 << (bits - 1);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t position = i * bits;
    out[i] = static_cast<int8_t>(((packed[position >> 3] >> (position & 7) & mask) ^ sign) - sign);
  }
}

// Unlike the wider integers, these saturate.
void pack(TfLiteType type, const int64_t* in, uint8_t* packed, int64_t count) {
  const int bits = type_bits(type);
  const int mask = (1 << bits) - 1;
  const int low = type == kTfLiteUInt4 ? 0 : -(1 << (bits - 1));
  std::memset(packed, 0, (count * bits + 7) / 8);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t position = i * bits;
    packed[position >> 3] |= (std::clamp<int64_t>(in[i], low, low + mask) & mask) << (position & 7);
  }
}

void convert_chunk(TfLiteType from, const void* in, TfLiteType to, void* out, int64_t count) {
  Chunk between;
  if (kPackedTypes.contains(from)) {
    unpack(from, static_cast<const uint8_t*>(in), between.data<int8_t>(), count);
    convert(kTfLiteInt8, between.data(), to, out, count);
  } else if (kPackedTypes.contains(to)) {
    convert(from, in, kTfLiteInt64, between.data(), count);
    pack(to, between.data<int64_t>(), static_cast<uint8_t*>(out), count);
  } else {
    constexpr TypeSet kWhole = kIntegerTypes | kBool;
    const TfLiteType hub =
        kWhole.contains(from) && kWhole.contains(to) ? kTfLiteInt64 : kTfLiteFloat64;
    convert_directly(from, in, hub, between.data(), count);
    convert_directly(hub, between.data(), to, out, count);
  }
}

}  // namespace

void convert(TfLiteType from, const void* in, TfLiteType to, void* out, int64_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memmove(out, in, (count * type_bits(from) + 7) / 8);
  } else if (kComplexTypes.contains(from) && kComplexTypes.contains(to)) {
    convert_directly(part_type(from), in, part_type(to), out, 2 * count);
  } else if ((kHubs.contains(from) && !kPackedTypes.contains(to)) ||
             (kHubs.contains(to) && !kPackedTypes.contains(from))) {
    convert_directly(from, in, to, out, count);
  } else {
    for_chunks(count, [&](int64_t first, int64_t length) {
      convert_chunk(from, static_cast<const std::byte*>(in) + first * type_bits(from) / 8, to,
                    element_at(static_cast<std::byte*>(out), to, first), length);
    });
  }
}

int64_t saturate(double value, TfLiteType type) {
  Chunk stored;
  int64_t result = 0;
  convert(kTfLiteFloat64, &value, type, stored.data(), 1);
  convert(type, stored.data(), kTfLiteInt64, &result, 1);
  return result;
}

}  // namespace twite::ops
