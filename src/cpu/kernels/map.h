#pragma once

// Elementwise functions over a block of rows.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

template <class Isa, class In, class Out, auto Function>
void map_unary(const MapArgs& shared) {
  const MapArgs args = shared;
  const typename In::Reader reader(args.a.format);
  const typename Out::Writer writer(args.finish);
  for (int64_t r = 0; r < args.rows; ++r) {
    const std::byte* from = args.a.rows.data + r * args.a.rows.stride;
    std::byte* to = args.out.data + r * args.out.stride;
    for_vectors<Isa::kLanes>(args.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
      writer.real(to + c * Out::kSize, Function(reader.real(from + c * In::kSize)), count);
    });
  }
}

template <class Isa, class Elements, auto Function>
void map_binary(const MapArgs& shared) {
  using Floats = typename Isa::Floats;
  const MapArgs args = shared;
  const typename Elements::Reader read_a(args.a.format);
  const typename Elements::Reader read_b(args.b.format);
  const typename Elements::Writer writer(args.finish);
  for (int64_t r = 0; r < args.rows; ++r) {
    const std::byte* a = args.a.rows.data + r * args.a.rows.stride;
    const std::byte* b = args.b.rows.data + r * args.b.rows.stride;
    std::byte* to = args.out.data + r * args.out.stride;
    if (args.a.splat || args.b.splat) {
      const auto one = splat<Floats>(args.a.splat ? read_a.real(a)[0] : read_b.real(b)[0]);
      for (int64_t c = 0; c < args.columns; c += Isa::kLanes) {
        const int64_t at = c * Elements::kSize;
        const Floats value =
            args.a.splat ? Function(one, read_b.real(b + at)) : Function(read_a.real(a + at), one);
        writer.real(to + at, value,
                    static_cast<int>(least<int64_t>(args.columns - c, Isa::kLanes)));
      }
    } else {
      for_vectors<Isa::kLanes>(args.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
        const int64_t at = c * Elements::kSize;
        writer.real(to + at, Function(read_a.real(a + at), read_b.real(b + at)), count);
      });
    }
  }
}

// `columns` counts bytes.
template <class Isa, class Function>
TWITE_INLINE void map_bytes(const MapArgs& shared, Function function) {
  using Bytes = typename Isa::Bytes;
  const MapArgs args = shared;
  for (int64_t r = 0; r < args.rows; ++r) {
    const std::byte* from = args.a.rows.data + r * args.a.rows.stride;
    std::byte* to = args.out.data + r * args.out.stride;
    for_vectors<sizeof(Bytes)>(args.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
      Isa::store_first(to + c, function(load<Bytes>(from + c)), count);
    });
  }
}

template <class Isa>
void lookup(const MapArgs& args) {
  const typename Isa::Table table(args.table);
  map_bytes<Isa>(args,
                 [&](typename Isa::Bytes indices) TWITE_INLINE_LAMBDA { return table[indices]; });
}

template <class Isa>
void copy(const MapArgs& args) {
  map_bytes<Isa>(args, [](typename Isa::Bytes bytes) TWITE_INLINE_LAMBDA { return bytes; });
}

}  // namespace
}  // namespace twite::cpu
