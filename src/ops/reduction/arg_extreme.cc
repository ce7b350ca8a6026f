// ARG_MAX and ARG_MIN.

#include <bit>
#include <cmath>
#include <cstring>

#include "ops/conversion/convert.h"
#include "ops/dispatch.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

constexpr int64_t kLanes = 16;
using Bytes [[gnu::vector_size(kLanes)]] = uint8_t;
using Pairs [[gnu::vector_size(kLanes)]] = uint16_t;
using Quads [[gnu::vector_size(kLanes)]] = uint32_t;

Bytes larger(Bytes a, Bytes b) { return a > b ? a : b; }

// The largest of the bytes, in every lane.
Bytes spread_largest(Bytes bytes) {
  auto quads = std::bit_cast<Quads>(bytes);
  bytes = larger(bytes, std::bit_cast<Bytes>(Quads{quads[2], quads[3], quads[0], quads[1]}));
  quads = std::bit_cast<Quads>(bytes);
  bytes = larger(bytes, std::bit_cast<Bytes>(Quads{quads[1], quads[0], quads[3], quads[2]}));
  quads = std::bit_cast<Quads>(bytes);
  bytes = larger(bytes, std::bit_cast<Bytes>(quads << 16 | quads >> 16));
  const auto pairs = std::bit_cast<Pairs>(bytes);
  return larger(bytes, std::bit_cast<Bytes>(pairs << 8 | pairs >> 8));
}

// The first position of the largest `byte ^ flip` in a row of at least `kLanes`. Segmentation
// models end in this search, once for each pixel, so it has no branch that depends on the data.
int64_t find_largest_byte(const uint8_t* row, int64_t length, uint8_t flip) {
  const auto load = [&](int64_t first) {
    Bytes bytes;
    std::memcpy(&bytes, row + first, kLanes);
    return bytes ^ flip;
  };
  // The last vector may overlap the one before it.
  const int64_t last = length - kLanes;
  Bytes largest = load(last);
  for (int64_t first = 0; first < last; first += kLanes) largest = larger(largest, load(first));
  largest = spread_largest(largest);

  uint64_t position = length;
  const auto search = [&](int64_t first) {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(load(first) == largest);
    for (int half = 0; half < 2; ++half) {
      const uint64_t found = first + 8 * half + std::countr_zero(halves[half] | 1ULL << 63) / 8;
      position = std::min(position, found | -uint64_t{halves[half] == 0});
    }
  };
  for (int64_t first = 0; first < last; first += kLanes) search(first);
  search(last);
  return static_cast<int64_t>(position);
}

template <bool Largest, class T>
int64_t find_extreme(const T* values, int64_t length, int64_t stride) {
  int64_t position = 0;
  while (std::isnan(values[position * stride])) {
    if (++position == length) return 0;
  }
  T best = values[position * stride];
  for (int64_t i = position + 1; i < length; ++i) {
    const T value = values[i * stride];
    const bool is_better = Largest ? value > best : value < best;
    position = is_better ? i : position;
    best = is_better ? value : best;
  }
  return position;
}

class ArgExtreme final : public Kernel {
 public:
  explicit ArgExtreme(bool largest) : largest_(largest) {}

  Status prepare(const Node& node) override {
    Shape shape = node.input(0).shape();
    TWITE_ASSIGN(const int64_t given, node.input(1).to_integer("the axis"));
    TWITE_ASSIGN(const int axis, resolve_axis(given, shape.rank()));
    length_ = shape[axis];
    stride_ = shape.size(axis + 1, shape.rank());
    shape.erase(axis);
    TWITE_REQUIRE(length_ > 0 || shape.size() == 0, "axis {} is empty, and has no extreme", axis);
    const TfLiteType named = largest_ ? node.params<TfLiteArgMaxParams>().output_type
                                      : node.params<TfLiteArgMinParams>().output_type;
    const TfLiteType type = named == kTfLiteNoType ? node.output().type() : named;
    TWITE_REQUIRE(kIndexTypes.contains(type), "the output type must be int32 or int64, not {}",
                  type);
    return node.set_output(0, type, shape);
  }

  Status eval(const Node& node) override {
    const Tensor input = node.input(0);
    const TfLiteType type = input.type() == kTfLiteBool ? kTfLiteUInt8 : input.type();
    if (kQuantized8.contains(type) && stride_ == 1 && length_ >= kLanes) {
      const uint8_t flip = (type == kTfLiteInt8 ? 0x80 : 0) ^ (largest_ ? 0 : 0xFF);
      search<uint8_t>(node, [flip](const uint8_t* row, int64_t length, int64_t) {
        return find_largest_byte(row, length, flip);
      });
      return {};
    }
    for_type<float, int8_t, uint8_t, int16_t, int32_t, int64_t>(type, [&]<class T>() {
      search<T>(node, largest_ ? find_extreme<true, T> : find_extreme<false, T>);
    });
    return {};
  }

 private:
  template <class T, class Find>
  void search(const Node& node, Find find) const {
    const Tensor output = node.output();
    const bool is_wide = output.type() == kTfLiteInt64;
    void* out = output.bytes();
    const int64_t length = length_;
    const int64_t stride = stride_;
    const T* block = node.input(0).data<T>();
    for (int64_t i = 0, count = output.size(); i < count; block += length * stride) {
      for (int64_t column = 0; column < stride; ++column, ++i) {
        const int64_t position = find(block + column, length, stride);
        if (is_wide) {
          static_cast<int64_t*>(out)[i] = position;
        } else {
          static_cast<int32_t*>(out)[i] = static_cast<int32_t>(position);
        }
      }
    }
  }

  bool largest_;
  int64_t length_ = 0;
  int64_t stride_ = 0;
};

constexpr ValueRule kOrdersLevels = {.is_native = shares_one_scale, .outputs = 0};

template <bool Largest>
constexpr Operator kArgExtreme = {.create = real_valued<kOrdersLevels, ArgExtreme, Largest>,
                                  .inputs = 2,
                                  .types = kFloat32 | kQuantized | kIndexTypes | kBool,
                                  .shape_inputs = {1},
                                  .note = "Of equal values, the first wins. NaN is passed over."};

}  // namespace

extern const Operator kArgMax = kArgExtreme<true>;
extern const Operator kArgMin = kArgExtreme<false>;

}  // namespace twite::ops
