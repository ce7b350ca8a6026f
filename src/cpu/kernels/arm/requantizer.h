#pragma once

// From integer sums to bytes, several vectors at a time so that they are narrowed together.

#include "cpu/kernels/simd.h"

namespace twite::cpu {
namespace {

// Those of one row, and where they lie.
template <int Width>
struct NeonMultipliers {
  TWITE_INLINE explicit NeonMultipliers(const float* from) : from(from) {
    TWITE_UNROLL for (int v = 0; v < Width; ++v) vectors[v] =
        load<Vectors<4>::Floats>(from + 4 * v);
  }

  const float* from;
  Vectors<4>::Floats vectors[Width];
};

// `Kind::bytes(sums, multipliers)` takes up to four vectors. Their results come first in what it
// gives.
template <class Kind>
class NeonTileWriter {
 public:
  using Floats = Vectors<4>::Floats;
  using Ints = Vectors<4>::Ints;
  using Words = Vectors<4>::Words;
  using Shorts = Vectors<4>::Shorts;
  using Bytes = Vectors<4>::Bytes;

  // Stores `columns` bytes, which reach into the last vector, for each row. Rows that are cut short
  // are rare, and pass through the stack so that the unrolled code need not test for them.
  template <int Rows, int Width>
  TWITE_INLINE void write_tile(const Words (&sums)[Rows][Width], const float* multipliers,
                               OutputRows out, int columns) const {
    Bytes staged[Rows];
    const bool is_whole = __builtin_expect(columns == 4 * Width, 1);
    write_rows(sums, NeonMultipliers<Width>(multipliers),
               is_whole ? out : OutputRows{reinterpret_cast<std::byte*>(staged), sizeof(Bytes)});
    if (!is_whole) store_rows(staged, out, Rows, columns);
  }

  template <int Rows, int Width>
  TWITE_INLINE void write_rows(const Words (&sums)[Rows][Width],
                               const NeonMultipliers<Width>& multipliers, OutputRows out) const {
    const auto& kind = static_cast<const Kind&>(*this);
    constexpr int kJoined = Width == 2 ? Rows / 2 * 2 : 0;
    TWITE_UNROLL for (int r = 0; r < kJoined; r += 2, out.data += 2 * out.stride) {
      const Words both[] = {sums[r][0], sums[r][Width - 1], sums[r + 1][0], sums[r + 1][Width - 1]};
      const auto result = as<Vector<uint64_t, 2>>(kind.bytes(both, multipliers));
      store(out.data, result[0]);
      store(out.data + out.stride, result[1]);
    }
    TWITE_UNROLL for (int r = kJoined; r < Rows; ++r, out.data += out.stride) {
      const Bytes result = kind.bytes(sums[r], multipliers);
      if constexpr (Width == 4) store(out.data, result);
      if constexpr (Width == 2 || Width == 3) store(out.data, half<0>(result));
      if constexpr (Width % 2 == 1) store(out.data + 4 * (Width - 1), as<Words>(result)[Width - 1]);
    }
  }

  // Fewer than all.
  [[gnu::noinline]] static void store_some(std::byte* to, Bytes bytes, int count) {
    store_by_halves(to, bytes, count);
  }
  [[gnu::noinline]] static void store_rows(const Bytes* from, OutputRows to, int rows, int count) {
    for (int r = 0; r < rows; ++r) store_by_halves(to.data + r * to.stride, from[r], count);
  }
};

// It gives what `ByteElements::Writer` gives. Arm's cores add floats and compare integers faster
// than they convert or compare floats, so each value is rounded by taking it from 1.5 * 2^23, and
// the bits of that are clamped. The only NaN that can arise, from zero times infinity, is positive
// on Arm: it has the greatest bits, which stand for the least value.
class NeonRequantizer : public NeonTileWriter<NeonRequantizer> {
 public:
  TWITE_INLINE explicit NeonRequantizer(const Finish& finish)
      : least_bits_(as<Ints>(splat<Floats>(kRounder - finish.max))),
        greatest_bits_(as<Ints>(splat<Floats>(kRounder - finish.min))),
        zero_point_(splat<Bytes>(finish.zero_point)) {}

  template <int Width, int Count>
  TWITE_INLINE Bytes bytes(const Words (&sums)[Count],
                           const NeonMultipliers<Width>& multipliers) const {
    Ints bits[Count];
    TWITE_UNROLL for (int v = 0; v < Count; ++v) {
      const Floats value =
          __builtin_convertvector(as<Ints>(sums[v]), Floats) * multipliers.vectors[v % Width];
      const Ints above = from_least(value);
      bits[v] = above < greatest_bits_ ? above : greatest_bits_;
    }
    return narrow(bits);
  }

  // For four vectors that are already multiplied, and none of which is NaN or below the least.
  TWITE_INLINE void write_run(std::byte* to, const Floats (&values)[4]) const {
    Ints bits[4];
    TWITE_UNROLL for (int v = 0; v < 4; ++v) bits[v] = from_least(values[v]);
    store(to, narrow(bits));
  }

 private:
  static constexpr float kRounder = 0x1.8p23F;

  TWITE_INLINE Ints from_least(Floats value) const {
    const auto rounded = as<Ints>(kRounder - value);
    return rounded > least_bits_ ? rounded : least_bits_;
  }

  template <int Width>
  TWITE_INLINE Bytes narrow(const Ints (&bits)[Width]) const {
    const Bytes first = low_halves(bits[0], bits[Width > 1 ? 1 : 0]);
    const Bytes second = Width > 2 ? low_halves(bits[2 % Width], bits[Width - 1]) : first;
    return zero_point_ - __builtin_shufflevector(first, second, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18,
                                                 20, 22, 24, 26, 28, 30);
  }
  TWITE_INLINE static Bytes low_halves(Ints a, Ints b) {
    return as<Bytes>(
        __builtin_shufflevector(as<Shorts>(a), as<Shorts>(b), 0, 2, 4, 6, 8, 10, 12, 14));
  }

  Ints least_bits_;
  Ints greatest_bits_;
  Bytes zero_point_;
};

}  // namespace
}  // namespace twite::cpu
