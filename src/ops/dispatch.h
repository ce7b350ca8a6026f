#pragma once

// From a type that is known at run time to a C++ type, for kernels that are templates.

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tensorflow/lite/c/common.h"

namespace twite::ops {

template <class T>
inline constexpr TfLiteType kTypeOf = kTfLiteNoType;
// clang-format off
template <> inline constexpr TfLiteType kTypeOf<bool> = kTfLiteBool;
template <> inline constexpr TfLiteType kTypeOf<int8_t> = kTfLiteInt8;
template <> inline constexpr TfLiteType kTypeOf<uint8_t> = kTfLiteUInt8;
template <> inline constexpr TfLiteType kTypeOf<int16_t> = kTfLiteInt16;
template <> inline constexpr TfLiteType kTypeOf<uint16_t> = kTfLiteUInt16;
template <> inline constexpr TfLiteType kTypeOf<int32_t> = kTfLiteInt32;
template <> inline constexpr TfLiteType kTypeOf<uint32_t> = kTfLiteUInt32;
template <> inline constexpr TfLiteType kTypeOf<int64_t> = kTfLiteInt64;
template <> inline constexpr TfLiteType kTypeOf<uint64_t> = kTfLiteUInt64;
template <> inline constexpr TfLiteType kTypeOf<float> = kTfLiteFloat32;
template <> inline constexpr TfLiteType kTypeOf<double> = kTfLiteFloat64;
// clang-format on

// Calls `function.template operator()<T>()` for the one of `Ts` that `type` names, as in
// `for_type<float, int32_t>(x.type(), [&]<class T>() { ... })`. `prepare` has made sure of one.
template <class... Ts, class Function>
void for_type(TfLiteType type, Function&& function) {
  (void)((type == kTypeOf<Ts> && (function.template operator()<Ts>(), true)) || ...);
}

// An element that is only moved, never read as a number.
template <size_t Width>
struct [[gnu::may_alias]] Opaque {
  std::array<std::byte, Width> bytes;
};

// The same for data movement, which needs one instantiation for each width and not each type.
template <class Function>
void for_width(size_t bytes, Function&& function) {
  if (bytes == 1) return function.template operator()<Opaque<1>>();
  if (bytes == 2) return function.template operator()<Opaque<2>>();
  if (bytes == 4) return function.template operator()<Opaque<4>>();
  if (bytes == 8) return function.template operator()<Opaque<8>>();
  if (bytes == 16) return function.template operator()<Opaque<16>>();
}

}  // namespace twite::ops
