#pragma once

// What all kernels build on. A kernel is a template over an `Isa`: a struct of vector types and the
// few operations that the compiler's generic vectors cannot express well.
//
// These headers are compiled once for each instruction set. All they define has internal linkage,
// or the linker could hand one set's code to a processor that lacks it.

#include <cstring>
#include <type_traits>
#include <utility>

#include "cpu/kernels/kernels.h"

#define TWITE_INLINE [[gnu::always_inline]] inline
#define TWITE_INLINE_LAMBDA __attribute__((always_inline))
#define TWITE_UNROLL _Pragma("GCC unroll 32")

namespace twite::cpu {
namespace {

template <class T, int Lanes>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};
template <class T, int Lanes>
using Vector = typename VectorOf<T, Lanes>::Type;

// Weights from memory arrive fastest in this many streams, each fetched this many bytes ahead.
inline constexpr int kMaxStreams = 4;
inline constexpr int kStreamsDistance = 512;

// The base of an `Isa`. Integer sums use `Words`, whose overflow wraps around.
template <int Lanes>
struct Vectors {
  static constexpr int kLanes = Lanes;
  using Floats = Vector<float, Lanes>;
  using Ints = Vector<int32_t, Lanes>;
  using Words = Vector<uint32_t, Lanes>;
  using Shorts = Vector<int16_t, 2 * Lanes>;
  using Bytes = Vector<uint8_t, 4 * Lanes>;
};

template <class T>
TWITE_INLINE T least(T a, T b) {
  return a < b ? a : b;
}

// Hides from the compiler how an integer or a pointer came about.
template <class T>
TWITE_INLINE T opaque(T value) {
  asm("" : "+r"(value));
  return value;
}

// The last vector of a pixel reaches into the next, which another thread may be writing. Those
// lanes are dropped, but ThreadSanitizer cannot know. So it is shown only the first byte of a load,
// which is always one that counts.
#ifdef __SANITIZE_THREAD__
template <size_t Size>
[[gnu::noinline, gnu::no_sanitize_thread]] const void* unwatched_copy(const void* from) {
  static thread_local std::byte copy[Size];
  __builtin_memcpy(copy, from, Size);
  return copy;
}
template <size_t Size>
TWITE_INLINE const void* with_spare_lanes(const void* from) {
  [[maybe_unused]] const char first = *static_cast<const volatile char*>(from);
  return unwatched_copy<Size>(from);
}
#else
template <size_t Size>
TWITE_INLINE const void* with_spare_lanes(const void* from) {
  return from;
}
#endif

template <class V>
TWITE_INLINE V load(const void* from) {
  V value;
  std::memcpy(&value, with_spare_lanes<sizeof value>(from), sizeof value);
  return value;
}

template <class V>
TWITE_INLINE void store(void* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

template <class V, class T>
TWITE_INLINE V splat(T value) {
  return static_cast<std::remove_cvref_t<decltype(V{}[0])>>(value) - V{};
}

template <class To, class From>
TWITE_INLINE To as(From value) {
  return __builtin_bit_cast(To, value);
}

template <int First, class V, int... Lane>
TWITE_INLINE auto part(V value, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(value, value, (First + Lane)...);
}
template <int Half, class V>
TWITE_INLINE auto half(V value) {
  constexpr int kCount = sizeof(V) / sizeof(value[0]) / 2;
  return part<Half * kCount>(value, std::make_integer_sequence<int, kCount>());
}

inline constexpr auto kSum = [](auto a, auto b) TWITE_INLINE_LAMBDA { return a + b; };

// Combines all lanes into one, by halves.
template <class V, class Combine>
TWITE_INLINE auto fold(V value, Combine combine) {
  if constexpr (sizeof(V) == 2 * sizeof(value[0])) {
    return combine(value[0], value[1]);
  } else {
    return fold(combine(half<0>(value), half<1>(value)), combine);
  }
}

template <class V>
TWITE_INLINE auto fold_to_four(V value) {
  if constexpr (sizeof(V) == 4 * sizeof(value[0])) {
    return value;
  } else {
    return fold_to_four(half<0>(value) + half<1>(value));
  }
}

// Lane i is the sum of all lanes of vector i.
template <class V>
TWITE_INLINE auto sum_each(const V (&vectors)[4]) {
  const auto add_neighbours = [](auto a, auto b) TWITE_INLINE_LAMBDA {
    return __builtin_shufflevector(a, b, 0, 2, 4, 6) + __builtin_shufflevector(a, b, 1, 3, 5, 7);
  };
  return add_neighbours(add_neighbours(fold_to_four(vectors[0]), fold_to_four(vectors[1])),
                        add_neighbours(fold_to_four(vectors[2]), fold_to_four(vectors[3])));
}

// Stores the first `count` lanes, fewer than all, for instruction sets without cheap masks.
template <class V>
TWITE_INLINE void store_by_halves(std::byte* to, V value, int count) {
  constexpr int kHalf = sizeof(V) / sizeof(value[0]) / 2;
  if constexpr (kHalf == 1) {
    if (count & 1) store(to, value[0]);
  } else {
    auto rest = half<0>(value);
    if (count & kHalf) {
      store(to, rest);
      to += sizeof rest;
      rest = half<1>(value);
    }
    store_by_halves(to, rest, count);
  }
}

// The same for bytes that are packed into an integer, of which there are `Lanes` in all.
template <int Lanes>
TWITE_INLINE void store_packed(std::byte* to, uint64_t bytes, int count) {
  if (count == Lanes) {
    std::memcpy(to, &bytes, Lanes);
  } else {
    for (int i = 0; i < count; ++i, bytes >>= 8) to[i] = static_cast<std::byte>(bytes);
  }
}

template <class Isa>
TWITE_INLINE typename Isa::Ints lane_numbers() {
  static constexpr int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load<typename Isa::Ints>(kNumbers);
}

template <class Isa, class V>
TWITE_INLINE typename Isa::Floats to_floats(V integers) {
  return __builtin_convertvector(as<typename Isa::Ints>(integers), typename Isa::Floats);
}

// A multiply-add in the register of `sums`. GCC would often choose another, and copy.
template <class Isa, class Floats>
TWITE_INLINE Floats accumulate(Floats sums, Floats a, Floats b) {
  if constexpr (requires { Isa::accumulate(sums, a, b); }) {
    return Isa::accumulate(sums, a, b);
  } else {
    return Isa::fma(a, b, sums);
  }
}

// These give NaN if either operand is one. All bits set is a NaN. An `Isa` may offer a shorter way
// to them, which then serves the clamps too, and to `saturate_below`.
template <class Isa>
inline constexpr bool kKeepsNan = requires(typename Isa::Floats x) {
  Isa::max_or_nan(x, x);
};
template <class Isa, class Floats>
TWITE_INLINE Floats min_or_nan(Floats a, Floats b) {
  if constexpr (kKeepsNan<Isa>) {
    return Isa::min_or_nan(a, b);
  } else {
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    return as<Floats>(as<typename Isa::Ints>(Isa::min(a, b)) | (a != a));
  }
}
template <class Isa, class Floats>
TWITE_INLINE Floats max_or_nan(Floats a, Floats b) {
  if constexpr (kKeepsNan<Isa>) {
    return Isa::max_or_nan(a, b);
  } else {
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    return as<Floats>(as<typename Isa::Ints>(Isa::max(a, b)) | (a != a));
  }
}

// NaN passes through these.
template <class Isa, class Floats>
TWITE_INLINE Floats clamp_below(Floats x, Floats low) {
  return kKeepsNan<Isa> ? max_or_nan<Isa>(x, low) : Isa::max(low, x);
}
template <class Isa, class Floats>
TWITE_INLINE Floats clamp_above(Floats x, Floats high) {
  return kKeepsNan<Isa> ? min_or_nan<Isa>(x, high) : Isa::min(high, x);
}
template <class Isa, class Floats>
TWITE_INLINE Floats clamp(Floats x, Floats low, Floats high) {
  return clamp_above<Isa>(clamp_below<Isa>(x, low), high);
}

// For many vectors, since most layers have one bound or none. `apply(clamp)` is called for each.
template <class Isa, class Apply>
TWITE_INLINE void clamp_all(const Finish& finish, Apply apply) {
  using Floats = typename Isa::Floats;
  if (const float low = finish.min; low > -__builtin_inff())
    apply([low](Floats x) TWITE_INLINE_LAMBDA { return clamp_below<Isa>(x, splat<Floats>(low)); });
  if (const float high = finish.max; high < __builtin_inff())
    apply([high](Floats x)
              TWITE_INLINE_LAMBDA { return clamp_above<Isa>(x, splat<Floats>(high)); });
}

// NaN gives `low`.
template <class Isa, class Floats>
TWITE_INLINE Floats saturate_below(Floats x, Floats low) {
  if constexpr (requires { Isa::saturate_below(x, low); }) {
    return Isa::saturate_below(x, low);
  } else {
    return Isa::max(x, low);
  }
}
template <class Isa, class Floats>
TWITE_INLINE Floats saturate(Floats x, Floats low, Floats high) {
  return clamp_above<Isa>(saturate_below<Isa>(x, low), high);
}

template <class Isa>
TWITE_INLINE void store_floats(float* to, typename Isa::Floats value, int count) {
  Isa::store_floats(reinterpret_cast<std::byte*>(to), value, count);
}

// Reads only the first `count` lanes, and leaves the others zero.
template <class Isa>
TWITE_INLINE typename Isa::Floats load_floats(const float* from, int count) {
  if (count == Isa::kLanes) return load<typename Isa::Floats>(from);
  return Isa::load_first(from, count);
}

// Calls `body(first, count)` for each vector of a row. `count` is a constant for the whole ones.
template <int Lanes, class Body>
TWITE_INLINE void for_vectors(int64_t length, Body body) {
  int64_t first = 0;
  for (; first + Lanes <= length; first += Lanes) body(first, Lanes);
  if (first < length) body(first, static_cast<int>(length - first));
}

// Reading and writing the elements of a tensor as floats, so that one kernel serves both kinds.
template <class Isa>
struct FloatElements {
  using Floats = typename Isa::Floats;
  static constexpr int kSize = 4;

  struct Reader {
    explicit Reader(const ByteFormat& /*format*/) {}
    TWITE_INLINE Floats centred(const std::byte* from) const { return load<Floats>(from); }
    TWITE_INLINE Floats real(const std::byte* from) const { return load<Floats>(from); }
  };

  struct Writer {
    explicit Writer(const Finish& finish)
        : min(splat<Floats>(finish.min)), max(splat<Floats>(finish.max)) {}
    TWITE_INLINE void scaled(std::byte* to, Floats value, int count) const {
      Isa::store_floats(to, clamp<Isa>(value, min, max), count);
    }
    TWITE_INLINE void real(std::byte* to, Floats value, int count) const {
      scaled(to, value, count);
    }

    Floats min, max;
  };
};

template <class Isa>
struct ByteElements {
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  static constexpr int kSize = 1;

  // A byte laid into the low bits of 2^23 is that float plus the byte, so one exclusive-or does
  // both the flip and the conversion.
  struct Reader {
    explicit Reader(const ByteFormat& format)
        : pattern(splat<Ints>(0x4B000000 | format.flip)),
          origin(splat<Floats>(0x1p23F + static_cast<float>(format.zero_point))),
          scale(splat<Floats>(format.scale)) {}
    TWITE_INLINE Floats centred(const std::byte* from) const {
      return as<Floats>(Isa::load_bytes(from) ^ pattern) - origin;
    }
    TWITE_INLINE Floats real(const std::byte* from) const { return centred(from) * scale; }

    Ints pattern;
    Floats origin, scale;
  };

  struct Writer {
    explicit Writer(const Finish& finish)
        : min(splat<Floats>(finish.min)),
          max(splat<Floats>(finish.max)),
          multiplier(splat<Floats>(finish.multiplier)),
          zero_point(splat<Ints>(finish.zero_point)) {}
    // For a value that is already multiplied.
    TWITE_INLINE void scaled(std::byte* to, Floats value, int count) const {
      Isa::store_bytes(to, Isa::round(saturate<Isa>(value, min, max)) + zero_point, count);
    }
    TWITE_INLINE void real(std::byte* to, Floats value, int count) const {
      scaled(to, value * multiplier, count);
    }

    Floats min, max, multiplier;
    Ints zero_point;
  };
};

}  // namespace
}  // namespace twite::cpu
