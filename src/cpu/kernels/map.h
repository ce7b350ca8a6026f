#pragma once

// Elementwise functions over a block of rows.

#include "cpu/kernels/bundle.h"

namespace twite::cpu {
namespace {

// Reads and writes a bundle of a row's elements. Bytes are narrowed four vectors at a time, where
// the instruction set has a way to.
template <class Isa, class In, class Out>
class Bundles {
 public:
  using Floats = typename Isa::Floats;
  static constexpr bool kNarrows = Out::kSize == 1 && requires { typename Isa::Requantizer; };
  static constexpr int kCount = kNarrows ? 4 : Out::kSize == 4 ? Isa::kBundled : 1;
  static constexpr int kLanes = kCount * Isa::kLanes;

  TWITE_INLINE static Bundle<Floats, kCount> read(const typename In::Reader& reader,
                                                  const ByteFormat& format, InputRows from) {
    if constexpr (In::kSize == 1 && kCount == 4 &&
                  requires { Isa::load_centred(from.data, format); }) {
      return Isa::load_centred(from.data, format) * reader.scale;
    } else {
      return bundle_of<kCount>([&](int v) TWITE_INLINE_LAMBDA {
        return reader.real(from.data + v * Isa::kLanes * from.stride);
      });
    }
  }

  TWITE_INLINE static void write(const typename Out::Writer& writer, const Finish& finish,
                                 std::byte* to, Bundle<Floats, kCount> values) {
    if constexpr (kNarrows) {
      TWITE_UNROLL for (Floats& value : values.parts) value =
          saturate_below<Isa>(value * writer.multiplier, writer.min);
      typename Isa::Requantizer(finish).write_run(to, values.parts);
    } else if constexpr (Out::kSize == 4) {
      clamp_all<Isa>(finish, [&](auto clamp) TWITE_INLINE_LAMBDA { values = each(clamp, values); });
      TWITE_UNROLL for (int v = 0; v < kCount; ++v) store(to + v * sizeof(Floats), values.parts[v]);
    } else {
      TWITE_UNROLL for (int v = 0; v < kCount; ++v)
          writer.real(to + v * Isa::kLanes * Out::kSize, values.parts[v], Isa::kLanes);
    }
  }

  // Calls `whole(first)` for each bundle of a row, and `rest(first, count)` for each vector left.
  template <class Whole, class Rest>
  TWITE_INLINE static void for_each(int64_t length, Whole whole, Rest rest) {
    int64_t first = 0;
    for (; first + kLanes <= length; first += kLanes) whole(first);
    for (; first < length; first += Isa::kLanes)
      rest(first, static_cast<int>(least<int64_t>(length - first, Isa::kLanes)));
  }
};

template <class Isa, class In, class Out, class Function>
void map_unary(const MapArgs& shared) {
  using B = Bundles<Isa, In, Out>;
  const MapArgs args = shared;
  const typename In::Reader reader(args.a.format);
  const typename Out::Writer writer(args.finish);
  for (int64_t r = 0; r < args.rows; ++r) {
    const std::byte* from = args.a.rows.data + r * args.a.rows.stride;
    std::byte* to = args.out.data + r * args.out.stride;
    B::for_each(
        args.columns,
        [&](int64_t c) TWITE_INLINE_LAMBDA {
          B::write(writer, args.finish, to + c * Out::kSize,
                   Function::of(B::read(reader, args.a.format, {from + c * In::kSize, In::kSize})));
        },
        [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
          writer.real(to + c * Out::kSize, Function::of(reader.real(from + c * In::kSize)), count);
        });
  }
}

// The elements of a row. One that stands for the whole row fills `spread`, which is then read for
// every column.
template <int Size, class Words>
TWITE_INLINE InputRows elements_of(const MapOperand& operand, int64_t row, Words& spread) {
  const std::byte* first = operand.rows.data + row * operand.rows.stride;
  if (!operand.splat) return {first, Size};
  spread = splat<Words>(Size == 1   ? load<uint8_t>(first) * 0x01010101U
                        : Size == 2 ? load<uint16_t>(first) * 0x00010001U
                                    : load<uint32_t>(first));
  return {reinterpret_cast<const std::byte*>(&spread), 0};
}

template <class Isa, class Elements, class Function>
void map_binary(const MapArgs& shared) {
  using B = Bundles<Isa, Elements, Elements>;
  const MapArgs args = shared;
  const typename Elements::Reader read_a(args.a.format);
  const typename Elements::Reader read_b(args.b.format);
  const typename Elements::Writer writer(args.finish);
  for (int64_t r = 0; r < args.rows; ++r) {
    typename Isa::Words spread_a, spread_b;
    const InputRows a = elements_of<Elements::kSize>(args.a, r, spread_a);
    const InputRows b = elements_of<Elements::kSize>(args.b, r, spread_b);
    std::byte* to = args.out.data + r * args.out.stride;
    B::for_each(
        args.columns,
        [&](int64_t c) TWITE_INLINE_LAMBDA {
          B::write(writer, args.finish, to + c * Elements::kSize,
                   Function::of(B::read(read_a, args.a.format, {a.data + c * a.stride, a.stride}),
                                B::read(read_b, args.b.format, {b.data + c * b.stride, b.stride})));
        },
        [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
          writer.real(
              to + c * Elements::kSize,
              Function::of(read_a.real(a.data + c * a.stride), read_b.real(b.data + c * b.stride)),
              count);
        });
  }
}

template <class Isa>
void select(const SelectArgs& shared) {
  using Floats = typename Isa::Floats;
  const SelectArgs args = shared;
  const auto floats = [](InputRows from, int64_t c) TWITE_INLINE_LAMBDA {
    return from.stride == 0 ? splat<Floats>(load<float>(from.data))
                            : load<Floats>(from.data + 4 * c);
  };
  for_vectors<Isa::kLanes>(args.columns, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
    const auto condition = args.condition.stride == 0
                               ? splat<typename Isa::Ints>(load<uint8_t>(args.condition.data))
                               : Isa::load_bytes(args.condition.data + c);
    Isa::store_floats(args.out + 4 * c,
                      condition != 0 ? floats(args.if_true, c) : floats(args.if_false, c), count);
  });
}

template <class Isa>
void rotate(const RotateArgs& shared) {
  using Floats = typename Isa::Floats;
  const RotateArgs args = shared;
  for_vectors<Isa::kLanes>(args.half, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
    const auto x1 = load<Floats>(args.x + c);
    const auto x2 = load<Floats>(args.x + args.half + c);
    const int64_t second = args.second_factors + c;
    store_floats<Isa>(args.out + c,
                      x1 * load<Floats>(args.cos + c) - x2 * load<Floats>(args.sin + c), count);
    store_floats<Isa>(args.out + args.half + c,
                      x2 * load<Floats>(args.cos + second) + x1 * load<Floats>(args.sin + second),
                      count);
  });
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
