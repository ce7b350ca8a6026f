#include "cpu/weights/packing.h"

#include <algorithm>
#include <cstring>

#include "base/denormals.h"
#include "base/float16.h"
#include "cpu/instruction_set.h"
#include "cpu/weights/narrow_packing.h"

namespace twite::cpu {
namespace {

// Loops of this fixed length are vectorized without any run-time test.
constexpr int kChunk = 16;
// Converted columns wait in about this much memory to be transposed.
constexpr int64_t kStagingBytes = 32 << 10;
constexpr int kCacheLine = 64;
constexpr int kTaps = 9;

template <class To>
void recentre(const uint8_t* __restrict from, int64_t count, int flip, int zero_point,
              To* __restrict to) {
  const auto weight = [=](uint8_t byte) { return static_cast<To>((byte ^ flip) - zero_point); };
  int64_t i = 0;
  for (; i + kChunk <= count; i += kChunk) {
    for (int j = 0; j < kChunk; ++j) to[i + j] = weight(from[i + j]);
  }
  for (; i < count; ++i) to[i] = weight(from[i]);
}

// `count` weights of one output, from its weight `first` on. Those in int16 lose their zero point.
// Those in int8 lose 128, and the product allows for the difference.
void read_weights(const ir::Filter& filter, const std::byte* weights, Operands kind, int output,
                  int64_t first, int64_t count, std::byte* to) {
  first += filter.size() / filter.outputs * output;
  const std::byte* from = weights + first * element_size(filter.type);
  if (kind == Operands::kHalves) {
    const auto* floats = reinterpret_cast<const float*>(from);
    std::transform(floats, floats + count, reinterpret_cast<uint16_t*>(to), to_float16);
    return;
  }
  if (filter.type == ElementType::kFloat16)
    return best_kernels().widen_halves({.in = {from}, .out = {to}, .rows = 1, .columns = count});
  if (filter.type == ElementType::kFloat32) {
    std::memcpy(to, from, count * sizeof(float));
    return;
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(from);
  const int flip = filter.type == ElementType::kInt8 ? 0x80 : 0;
  if (kind != Operands::kPairs)
    return recentre(bytes, count, flip, 128, reinterpret_cast<int8_t*>(to));
  recentre(bytes, count, flip, filter.quantization[output].zero_point + flip,
           reinterpret_cast<int16_t*>(to));
}

int32_t sum_of(const std::byte* column, int64_t count) {
  const auto* weights = reinterpret_cast<const int8_t*>(column);
  uint32_t sum = 0;
  int64_t i = 0;
  for (; i + kChunk <= count; i += kChunk) {
    for (int j = 0; j < kChunk; ++j) sum += weights[i + j];
  }
  for (; i < count; ++i) sum += weights[i];
  return static_cast<int32_t>(sum);
}

// Turns columns of the filter into panels. For Winograd's method those have a segment for each tap.
class Transposer {
 public:
  Transposer(const ir::Filter& filter, const std::byte* weights, const WeightForm& form)
      : filter_(filter),
        weights_(weights),
        layout_(form.layout),
        segments_(form.winograd_outputs > 0 ? kTaps : layout_.segments),
        column_words_(int64_t{segments_} * layout_.steps),
        column_bytes_(column_words_ * layout_.word_bytes()),
        is_padded_(layout_.segment_length % word_depth(layout_.kind) != 0) {
    const bool keeps_values =
        filter.type ==
            (layout_.kind == Operands::kHalves ? ElementType::kFloat16 : ElementType::kFloat32) ||
        (filter.type == ElementType::kInt8 && layout_.kind != Operands::kPairs);
    if (keeps_values && !is_padded_) return;
    const int line = kCacheLine / layout_.word_bytes();
    const int64_t lines = std::max<int64_t>(kStagingBytes / column_bytes_ / line, 1);
    group_ = static_cast<int>(std::min<int64_t>(lines * line, group_));
    staging_.resize(group_ * column_bytes_);
  }

  // `sums` is null, or has an entry for each column of the filter.
  void write_panel(int first, std::byte* panel, int32_t* sums) {
    const int columns = std::min(layout_.width, layout_.columns - first);
    const int width = layout_.padded_width_at(first);
    if (columns < width) std::memset(panel, 0, width * column_bytes_);
    for (int done = 0; done < columns; done += group_) {
      const int count = std::min(group_, columns - done);
      const std::byte* from = read_columns(first + done, count);
      for (int c = 0; sums && c < count; ++c)
        sums[first + done + c] = sum_of(from + c * column_bytes_, column_bytes_);
      const Shape extents = {column_words_, count};
      StridedCopy(layout_.word_bytes(), {0, extents, {1, column_words_}},
                  {done, extents, {width, 1}})(from, panel);
    }
  }

 private:
  // The padding at the end of each segment stays zero.
  const std::byte* read_columns(int first, int count) {
    if (staging_.empty()) return weights_ + first * column_bytes_;
    const int runs = is_padded_ ? segments_ : 1;
    const int64_t length = int64_t{segments_ / runs} * layout_.segment_length;
    std::byte* to = staging_.data();
    for (int column = first; column < first + count; ++column) {
      for (int run = 0; run < runs; ++run, to += column_bytes_ / runs)
        read_weights(filter_, weights_, layout_.kind, column, run * length, length, to);
    }
    return staging_.data();
  }

  const ir::Filter& filter_;
  const std::byte* weights_;
  const PanelLayout& layout_;
  int segments_;
  int64_t column_words_;
  int64_t column_bytes_;
  bool is_padded_;
  int group_ = std::min(layout_.width, layout_.columns);  // The columns that are read at a time.
  std::vector<std::byte> staging_;  // Empty if the filter holds the words as they are.
};

// The compiler's portable vectors. Any segment of a panel is a whole number of them.
using Floats [[gnu::vector_size(16)]] = float;
using Shorts [[gnu::vector_size(16)]] = int16_t;

// Each rule takes three taps to the points of Winograd's method, along one axis.
struct FloatsToFour {
  using Vector = Floats;
  static constexpr int kPoints = 4;
  static void spread(Floats a, Floats b, Floats c, Floats* to, int64_t stride) {
    to[0] = a;
    to[stride] = (a + c + b) * 0.5F;
    to[2 * stride] = (a + c - b) * 0.5F;
    to[3 * stride] = c;
  }
};

struct FloatsToSix {
  using Vector = Floats;
  static constexpr int kPoints = 6;
  static void spread(Floats a, Floats b, Floats c, Floats* to, int64_t stride) {
    const Floats even_at_two = a + c * 4.0F;
    to[0] = a * 0.25F;
    to[stride] = (a + c + b) * (-1.0F / 6);
    to[2 * stride] = (a + c - b) * (-1.0F / 6);
    to[3 * stride] = (even_at_two + (b + b)) * (1.0F / 24);
    to[4 * stride] = (even_at_two - (b + b)) * (1.0F / 24);
    to[5 * stride] = c;
  }
};

// Doubled, to stay whole.
struct ShortsToFour {
  using Vector = Shorts;
  static constexpr int kPoints = 4;
  static void spread(Shorts a, Shorts b, Shorts c, Shorts* to, int64_t stride) {
    to[0] = a + a;
    to[stride] = a + c + b;
    to[2 * stride] = a + c - b;
    to[3 * stride] = c + c;
  }
};

// In place: the first nine segments hold the taps. It takes a short run of every segment at a time,
// because segments often begin in the same set of the cache.
template <class Rule>
void transform_panel(std::byte* panel, int64_t segment_bytes) {
  using Vector = typename Rule::Vector;
  constexpr int64_t kRun = 64;
  auto* vectors = reinterpret_cast<Vector*>(panel);
  const int64_t length = segment_bytes / int64_t{sizeof(Vector)};
  std::array<Vector, Rule::kPoints * 3 * kRun> half_done;  // [point][column][run]
  for (int64_t first = 0; first < length; first += kRun) {
    const int64_t count = std::min(kRun, length - first);
    for (int column = 0; column < 3; ++column) {
      const Vector* taps = vectors + column * length + first;
      for (int64_t i = 0; i < count; ++i) {
        Rule::spread(taps[i], taps[3 * length + i], taps[6 * length + i],
                     &half_done[column * kRun + i], 3 * kRun);
      }
    }
    for (int point = 0; point < Rule::kPoints; ++point) {
      const Vector* row = &half_done[kRun * 3 * point];
      Vector* to = vectors + length * point * Rule::kPoints + first;
      for (int64_t i = 0; i < count; ++i)
        Rule::spread(row[i], row[kRun + i], row[2 * kRun + i], to + i, length);
    }
  }
}

void transform_panel(const WeightForm& form, int first, std::byte* panel) {
  const PanelLayout& layout = form.layout;
  const int64_t segment_bytes = layout.offset_of(layout.padded_width_at(first)) / layout.segments;
  if (layout.kind != Operands::kFloat) return transform_panel<ShortsToFour>(panel, segment_bytes);
  if (form.winograd_outputs == 2) return transform_panel<FloatsToFour>(panel, segment_bytes);
  transform_panel<FloatsToSix>(panel, segment_bytes);
}

}  // namespace

void pack(const ir::Filter& filter, const std::byte* weights, const WeightForm& form, Span columns,
          std::byte* to) {
  const FlushDenormals as_workers_do;
  if (form.narrow) return pack_narrow(filter, weights, form, columns, to);
  const PanelLayout& layout = form.layout;
  auto* sums = reinterpret_cast<int32_t*>(to + layout.bytes());
  Transposer transposer(filter, weights, form);
  for (int first = columns.begin; first < columns.end; first += layout.width) {
    std::byte* panel = to + layout.offset_of(first);
    transposer.write_panel(first, panel, form.sum_count() > 0 ? sums : nullptr);
    if (form.winograd_outputs > 0) transform_panel(form, first, panel);
  }
  if (columns.end == layout.columns)
    std::fill(reinterpret_cast<std::byte*>(sums + form.sum_count()), to + form.bytes(),
              std::byte{0});
}

}  // namespace twite::cpu
