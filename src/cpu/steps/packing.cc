// Packs filters into panels, and shares the result among all who pack the same weights.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "cpu/steps/panels.h"

namespace twite::cpu {
namespace {

// Loops of this fixed length are vectorized without any run-time test.
constexpr int kChunk = 16;

template <class To, class From, class Function>
void transform(const From* __restrict from, int64_t count, To* __restrict to, Function function) {
  int64_t i = 0;
  for (; i + kChunk <= count; i += kChunk) {
    for (int j = 0; j < kChunk; ++j) to[i + j] = static_cast<To>(function(from[i + j]));
  }
  for (; i < count; ++i) to[i] = static_cast<To>(function(from[i]));
}

// `count` weights of one output, from its weight `first` on, without their zero point.
template <class T>
void read_weights(const ir::Filter& filter, int output, int64_t first, int64_t count, T* to) {
  first += filter.size() / filter.outputs * output;
  if constexpr (std::is_same_v<T, float>) {
    std::copy_n(reinterpret_cast<const float*>(filter.data) + first, count, to);
  } else {
    const int flip = filter.type == kTfLiteInt8 ? 0x80 : 0;
    const int zero_point = filter.quantization[output].zero_point + flip;
    transform(reinterpret_cast<const uint8_t*>(filter.data) + first, count, to,
              [=](uint8_t byte) { return (byte ^ flip) - zero_point; });
  }
}

// The matrix that takes three taps to the points of Winograd's method. The integer one is doubled.
template <class T>
std::vector<std::array<T, 3>> winograd_matrix(int outputs) {
  if constexpr (std::is_same_v<T, float>) {
    if (outputs == 2) return {{1, 0, 0}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}};
    constexpr float k6 = 1.0F / 6;
    constexpr float k12 = 1.0F / 12;
    constexpr float k24 = 1.0F / 24;
    return {{0.25F, 0, 0},  {-k6, -k6, -k6}, {-k6, k6, -k6},
            {k24, k12, k6}, {k24, -k12, k6}, {0, 0, 1}};
  } else {
    return {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
  }
}

// Gives the words of one column at a time.
template <class T>
class ColumnReader {
 public:
  ColumnReader(const ir::Filter& filter, const PanelLayout& layout, int winograd_outputs)
      : filter_(filter),
        layout_(layout),
        segment_size_(int64_t{layout.steps} * word_depth(layout.kind)) {
    if (winograd_outputs == 0) return;
    matrix_ = winograd_matrix<T>(winograd_outputs);
    taps_.resize(9 * segment_size_);
    half_done_.resize(matrix_.size() * 3 * segment_size_);
  }

  int64_t column_size() const { return layout_.segments * segment_size_; }

  // Leaves the padding at the end of each segment alone.
  void read(int column, T* to) {
    if (matrix_.empty()) return read_segments(column, layout_.segments, to);
    read_segments(column, 9, taps_.data());
    apply_matrix(taps_.data(), 3 * segment_size_, half_done_.data());
    for (size_t point = 0; point < matrix_.size(); ++point) {
      apply_matrix(&half_done_[point * 3 * segment_size_], segment_size_,
                   to + point * matrix_.size() * segment_size_);
    }
  }

 private:
  void read_segments(int column, int count, T* to) const {
    const int64_t length = layout_.segment_length;
    for (int segment = 0; segment < count; ++segment) {
      read_weights(filter_, column, segment * length, length, to + segment * segment_size_);
    }
  }

  // From three runs of `length` to one for each point.
  void apply_matrix(const T* from, int64_t length, T* to) const {
    for (const std::array<T, 3> row : matrix_) {
      transform(from, length, to, [=](const T& tap) {
        return row[0] * tap + row[1] * (&tap)[length] + row[2] * (&tap)[2 * length];
      });
      to += length;
    }
  }

  const ir::Filter& filter_;
  const PanelLayout& layout_;
  int64_t segment_size_;
  std::vector<std::array<T, 3>> matrix_;
  std::vector<T> taps_;
  std::vector<T> half_done_;
};

template <class T>
PackedWeights pack_as(const ir::Filter& filter, const PanelLayout& layout, int winograd_outputs) {
  PackedWeights packed{AlignedBuffer(layout.bytes())};
  ColumnReader<T> reader(filter, layout, winograd_outputs);
  std::vector<T> columns(reader.column_size() * std::min(layout.width, layout.columns));
  for (int first = 0; first < layout.columns; first += layout.width) {
    const int count = std::min(layout.width, layout.columns - first);
    for (int c = 0; c < count; ++c) {
      T* column = &columns[c * reader.column_size()];
      reader.read(first + c, column);
      if (layout.kind != Operands::kQuads) continue;
      uint32_t sum = 0;
      for (const T weight : std::span(column, reader.column_size()))
        sum += static_cast<int32_t>(weight);
      packed.sums.push_back(static_cast<int32_t>(sum));
    }
    std::byte* panel = packed.panels.data() + layout.offset_of(first);
    const int padded = layout.padded_width_at(first);
    if (count < padded) std::fill_n(panel, layout.offset_of(padded), std::byte{0});
    layout.plan_copy(first, layout.column_words(), 1)(columns.data(), panel);
  }
  return packed;
}

PackedWeights pack_anew(const ir::Filter& filter, const PanelLayout& layout, int winograd_outputs) {
  if (layout.kind == Operands::kFloat) return pack_as<float>(filter, layout, winograd_outputs);
  if (layout.kind == Operands::kPairs) return pack_as<int16_t>(filter, layout, winograd_outputs);
  return pack_as<int8_t>(filter, layout, winograd_outputs);
}

using Key = std::pair<uint64_t, uint64_t>;

// By content, not by address: a new model may be loaded where a discarded one lay.
Key key_of(const ir::Filter& filter, const PanelLayout& layout, int winograd_outputs) {
  std::vector<int> facts = {
      filter.type,     static_cast<int>(layout.kind), layout.lanes,    layout.width, layout.columns,
      layout.segments, layout.segment_length,         winograd_outputs};
  for (const ops::Quantization& channel : filter.quantization) facts.push_back(channel.zero_point);
  const XXH128_hash_t weights = XXH3_128bits(filter.data, filter.size() * type_bytes(filter.type));
  return {weights.low64,
          XXH3_64bits_withSeed(facts.data(), facts.size() * sizeof(int), weights.high64)};
}

class SharedWeights {
 public:
  std::shared_ptr<const PackedWeights> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second.lock();
  }

  void add(const Key& key, const std::shared_ptr<const PackedWeights>& weights) {
    const std::lock_guard lock(mutex_);
    entries_[key] = weights;
    if (entries_.size() < sweep_size_) return;
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    sweep_size_ = 2 * entries_.size();
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<const PackedWeights>> entries_;
  size_t sweep_size_ = 0;
};

}  // namespace

std::shared_ptr<const PackedWeights> pack(const ir::Filter& filter, const PanelLayout& layout,
                                          int winograd_outputs) {
  static SharedWeights shared;
  const Key key = key_of(filter, layout, winograd_outputs);
  std::shared_ptr<const PackedWeights> weights = shared.find(key);
  if (weights) return weights;
  weights = std::make_shared<PackedWeights>(pack_anew(filter, layout, winograd_outputs));
  shared.add(key, weights);
  return weights;
}

}  // namespace twite::cpu
