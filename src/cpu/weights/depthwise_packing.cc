#include "cpu/weights/depthwise_packing.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace twite::cpu {
namespace {

// Writes one tap of `count` channels from `first` on, without their zero points.
template <class T>
void centre_tap(const ir::Filter& filter, const std::byte* weights, int64_t tap, int first,
                int count, T* to) {
  const int64_t at = tap * filter.inputs + first;
  if (filter.type == ElementType::kFloat32) {
    std::memcpy(to, weights + at * sizeof(float), count * sizeof(float));
    return;
  }
  const Quantization* channels = &filter.quantization[first];
  const int flip = filter.type == ElementType::kInt8 ? 0x80 : 0;
  for (int c = 0; c < count; ++c) {
    const int level = (static_cast<uint8_t>(weights[at + c]) ^ flip) - flip;
    to[c] = static_cast<T>(level - channels[c].zero_point);
  }
}

template <class T>
AlignedBuffer arrange(const ir::Filter& filter, const std::byte* weights, const Kernels& kernels) {
  const int lanes = kernels.lanes * 4 / static_cast<int>(sizeof(T));
  const int64_t taps = int64_t{filter.height} * filter.width;
  const int64_t bytes = round_up(filter.inputs, lanes) * taps * int64_t{sizeof(T)};
  AlignedBuffer arranged = AlignedBuffer::copy_of(nullptr, 0, bytes + kOverread);
  T* to = arranged.data<T>();
  for (int first = 0; first < filter.inputs; first += lanes) {
    const int count = std::min(lanes, filter.inputs - first);
    for (int64_t tap = 0; tap < taps; ++tap, to += lanes)
      centre_tap(filter, weights, tap, first, count, to);
  }
  return arranged;
}

bool has_short_taps(const ir::Filter& filter, const Kernels& kernels) {
  return is_8_bit_integer(filter.type) && kernels.has_short_taps && !filter.is_wide();
}

bool suits_groups(const StepSource& source, const std::byte* weights,
                  const PreparedFilter& prepared) {
  const ir::Filter& filter = *source.op<ir::Depthwise>().filter;
  const Window& columns = source.op<ir::Depthwise>().columns;
  if (!is_8_bit_integer(filter.type) || filter.is_wide() ||
      (columns.taps != 3 && columns.taps != 5) ||
      (columns.stride != 1 && (columns.stride != 2 || columns.dilation != 1)))
    return false;
  switch (source.kernels.tap_groups) {
    case TapGroups::kNone:
      return false;
    case TapGroups::kShortPairs:
      return filter.height > 1 && filter.height <= kMaxGroupedRows && filter.height % 2 == 1;
    case TapGroups::kBytePairs:
      return filter.height == 3 && filter.width == 3 && filter.type == ElementType::kInt8 &&
             source.input().type == ElementType::kInt8 && prepared.has_narrow_weights() &&
             std::memchr(weights, 0x80, filter.size()) == nullptr;
    case TapGroups::kQuads:
      return filter.height == filter.width &&
             std::abs(prepared.zero_point_correction.value_or(INT8_MIN)) <= INT8_MAX;
  }
  __builtin_unreachable();
}

// Where a tap lies among the weights of a group of channels: the first channel's, and the distance
// to the next one's.
struct TapPlace {
  int first;
  int stride;
};
TapPlace place_of(TapGroups groups, const ir::Filter& filter, int row, int column) {
  if (groups == TapGroups::kBytePairs)
    return {(column * filter.height + row) * kTapGroupChannels, 1};
  if (groups == TapGroups::kQuads) {
    const int quad = column * ((filter.height + 3) / 4) + row / 4;
    return {quad * 4 * kTapGroupChannels + row % 4, 4};
  }
  const int pair =
      row == 0 ? column / 2 : filter.width / 2 + 1 + (row - 1) / 2 * filter.width + column;
  return {pair * 2 * kTapGroupChannels + (row == 0 ? column : row - 1) % 2, 2};
}

// Each weight is stored less `correction`.
template <class T>
AlignedBuffer arrange_groups(const StepSource& source, const std::byte* weights, int correction) {
  const ir::Filter& filter = *source.op<ir::Depthwise>().filter;
  const TapGroups groups = source.kernels.tap_groups;
  const int64_t channel_bytes = channel_tap_bytes(source, groups);
  const int64_t padded = round_up(filter.inputs, kTapGroupChannels);
  AlignedBuffer packed = AlignedBuffer::copy_of(nullptr, 0, padded * (channel_bytes + 4));
  auto* sums = reinterpret_cast<int32_t*>(packed.data() + padded * channel_bytes);
  std::vector<int16_t> taps(padded);
  for (int tap = 0; tap < filter.height * filter.width; ++tap) {
    centre_tap(filter, weights, tap, 0, filter.inputs, taps.data());
    const TapPlace place = place_of(groups, filter, tap / filter.width, tap % filter.width);
    for (int64_t first = 0; first < padded; first += kTapGroupChannels) {
      T* to = reinterpret_cast<T*>(packed.data() + first * channel_bytes) + place.first;
      for (int64_t c = first; c < first + kTapGroupChannels; ++c, to += place.stride) {
        *to = static_cast<T>(taps[c] - correction);
        sums[c] += taps[c];
      }
    }
  }
  return packed;
}

AlignedBuffer arrange_any(const StepSource& source, const std::byte* weights,
                          const PreparedFilter& prepared) {
  if (prepared.tap_groups == TapGroups::kShortPairs)
    return arrange_groups<int16_t>(source, weights, 0);
  if (prepared.tap_groups != TapGroups::kNone)
    return arrange_groups<int8_t>(source, weights, prepared.zero_point_correction.value_or(0));
  const ir::Filter& filter = *source.op<ir::Depthwise>().filter;
  const Kernels& kernels = source.kernels;
  if (filter.is_wide()) return arrange<int32_t>(filter, weights, kernels);
  return has_short_taps(filter, kernels) ? arrange<int16_t>(filter, weights, kernels)
                                         : arrange<float>(filter, weights, kernels);
}

}  // namespace

void pack_taps(const StepSource& source, const std::byte* weights, PreparedFilter& prepared) {
  if (suits_groups(source, weights, prepared)) prepared.tap_groups = source.kernels.tap_groups;
  prepared.taps = std::make_shared<const AlignedBuffer>(arrange_any(source, weights, prepared));
}

int64_t channel_tap_bytes(const StepSource& source, TapGroups groups) {
  const ir::Filter& filter = *source.op<ir::Depthwise>().filter;
  const int64_t taps = int64_t{filter.height} * filter.width;
  switch (groups) {
    case TapGroups::kNone:
      return taps * (has_short_taps(filter, source.kernels) ? 2 : 4);
    case TapGroups::kShortPairs:
      return 2 * (taps + 1);
    case TapGroups::kBytePairs:
      return taps;
    case TapGroups::kQuads:
      return round_up(filter.height, 4) * filter.width;
  }
  __builtin_unreachable();
}

}  // namespace twite::cpu
