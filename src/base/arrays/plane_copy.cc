#include "base/arrays/plane_copy.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace twite {
namespace {

using Plane = StridedCopy::Plane;
using Routine = StridedCopy::Routine;

constexpr int64_t kVectorBytes = 16;
constexpr int64_t kCacheLine = 64;

// The compiler's portable vector, which is one register on every target.
template <class T>
struct VectorOf {
  using Type [[gnu::vector_size(kVectorBytes)]] = T;
};
template <class T>
using Vector = typename VectorOf<T>::Type;
template <class T>
constexpr int64_t kLanes = kVectorBytes / sizeof(T);

void copy_run(const Plane& plane, const std::byte* source, std::byte* target) {
  std::memcpy(target, source, plane.run);
}

void move_any(const std::byte* source, std::byte* target, size_t bytes) {
  std::memcpy(target, source, bytes);
}

template <size_t Bytes>
void move_exactly(const std::byte* source, std::byte* target, size_t /*bytes*/) {
  std::memcpy(target, source, Bytes);
}

// Two moves that overlap cost less than a call.
template <size_t Half>
void move_up_to_twice(const std::byte* source, std::byte* target, size_t bytes) {
  std::memcpy(target, source, Half);
  std::memcpy(target + (bytes - Half), source + (bytes - Half), Half);
}

template <auto Move>
void copy_runs(const Plane& plane, const std::byte* source, std::byte* target) {
  const auto [run, columns, rows] = plane;
  for (int64_t row = 0; row < rows.count; ++row) {
    const std::byte* from = source + row * rows.source_stride;
    std::byte* to = target + row * rows.target_stride;
#pragma GCC unroll 4
    for (int64_t column = 0; column < columns.count; ++column) {
      Move(from + column * columns.source_stride, to + column * columns.target_stride, run);
    }
  }
}

// Each row of the target is contiguous, holds at least a vector, and repeats one element.
template <class T>
void fill_rows(const Plane& plane, const std::byte* source, std::byte* target) {
  const StridedCopy::Loop rows = plane.rows;
  const int64_t last = (plane.columns.count - kLanes<T>)*plane.columns.target_stride;
  for (int64_t row = 0; row < rows.count; ++row) {
    T element;
    std::memcpy(&element, source + row * rows.source_stride, sizeof(T));
    const Vector<T> pattern = Vector<T>{} + element;
    std::byte* to = target + row * rows.target_stride;
    if (element == 0 && last >= 4 * kCacheLine) {
      std::memset(to, 0, last);
    } else {
      for (int64_t at = 0; at < last; at += kVectorBytes) {
        std::memcpy(to + at, &pattern, kVectorBytes);
      }
    }
    std::memcpy(to + last, &pattern, kVectorBytes);
  }
}

// Alternates the lanes of `a` and `b`, from lane `First` of each.
template <class T, size_t First, size_t... Lane>
Vector<T> interleave(Vector<T> a, Vector<T> b, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * kLanes<T>)...);
}

// Interleaving the upper half of a square with the lower, log2(side) times, transposes it.
template <class T>
void transpose_square(const std::byte* source, int64_t source_stride, std::byte* target,
                      int64_t target_stride) {
  constexpr int kSide = kLanes<T>;
  constexpr std::make_index_sequence<kSide> kEachLane;
  std::array<Vector<T>, kSide> square;
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) std::memcpy(&square[i], source + i * source_stride, kVectorBytes);
#pragma GCC unroll 4
  for (int round = 1; round < kSide; round *= 2) {
    const auto before = square;
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      square[2 * i] = interleave<T, 0>(before[i], before[i + kSide / 2], kEachLane);
      square[2 * i + 1] = interleave<T, kSide / 2>(before[i], before[i + kSide / 2], kEachLane);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) std::memcpy(target + i * target_stride, &square[i], kVectorBytes);
}

// The source is contiguous along the rows and the target along the columns, each for at least a
// vector. A band of rows uses up each cache line that it reads. The last squares overlap others.
template <class T>
void transpose(const Plane& plane, const std::byte* source, std::byte* target) {
  constexpr int64_t kWidth = sizeof(T);
  constexpr int64_t kBand = kCacheLine / kWidth;
  const auto [run, columns, rows] = plane;
  for (int64_t band = 0; band < rows.count; band += kBand) {
    const int64_t band_end = std::min(band + kBand, rows.count);
    for (int64_t c = 0; c < columns.count; c += kLanes<T>) {
      const int64_t column = std::min(c, columns.count - kLanes<T>);
      for (int64_t r = band; r < band_end; r += kLanes<T>) {
        const int64_t row = std::min(r, rows.count - kLanes<T>);
        transpose_square<T>(
            source + column * columns.source_stride + row * kWidth, columns.source_stride,
            target + row * rows.target_stride + column * kWidth, rows.target_stride);
      }
    }
  }
}

// Null unless the plane, whose run is one `T`, suits vectors.
template <class T>
Routine vector_routine(const Plane& plane) {
  if (plane.columns.target_stride != sizeof(T) || plane.columns.count < kLanes<T>) return nullptr;
  if (plane.columns.source_stride == 0) return fill_rows<T>;
  const bool transposes = plane.rows.source_stride == sizeof(T) && plane.rows.count >= kLanes<T>;
  return transposes ? transpose<T> : nullptr;
}

Routine vector_routine(const Plane& plane) {
  if (plane.run == 1) return vector_routine<uint8_t>(plane);
  if (plane.run == 2) return vector_routine<uint16_t>(plane);
  if (plane.run == 4) return vector_routine<uint32_t>(plane);
  return plane.run == 8 ? vector_routine<uint64_t>(plane) : nullptr;
}

Routine routine_for_runs_of(size_t bytes) {
  if (bytes == 1) return copy_runs<move_exactly<1>>;
  if (bytes == 2) return copy_runs<move_exactly<2>>;
  if (bytes < 4) return copy_runs<move_up_to_twice<2>>;
  if (bytes == 4) return copy_runs<move_exactly<4>>;
  if (bytes < 8) return copy_runs<move_up_to_twice<4>>;
  if (bytes == 8) return copy_runs<move_exactly<8>>;
  if (bytes < 16) return copy_runs<move_up_to_twice<8>>;
  if (bytes == 16) return copy_runs<move_exactly<16>>;
  if (bytes <= 32) return copy_runs<move_up_to_twice<16>>;
  return bytes <= 64 ? copy_runs<move_up_to_twice<32>> : copy_runs<move_any>;
}

}  // namespace

Routine choose_plane_copy(Plane& plane) {
  if (plane.columns.count == 1) return copy_run;
  if (const Routine routine = vector_routine(plane)) return routine;
  // A loop of two or three small moves costs more than passing over the cache lines again.
  const bool is_short = plane.columns.count * plane.run <= kVectorBytes;
  if (is_short && plane.columns.count < plane.rows.count) std::swap(plane.columns, plane.rows);
  return routine_for_runs_of(plane.run);
}

}  // namespace twite
