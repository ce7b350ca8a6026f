#include "cpu/weights/packing.h"

namespace twite::cpu {
namespace {

float centred_weight(const ir::Filter& filter, const std::byte* weights, int64_t index,
                     int channel) {
  if (filter.type == ElementType::kFloat32) return reinterpret_cast<const float*>(weights)[index];
  const auto byte = static_cast<uint8_t>(weights[index]);
  return static_cast<float>((filter.type == ElementType::kInt8 ? static_cast<int8_t>(byte) : byte) -
                            filter.quantization[channel].zero_point);
}

template <class T>
AlignedBuffer arrange(const ir::Filter& filter, const std::byte* weights, const Kernels& kernels) {
  const int lanes = kernels.lanes * 4 / static_cast<int>(sizeof(T));
  const int64_t taps = int64_t{filter.height} * filter.width;
  const int64_t bytes = round_up(filter.inputs, lanes) * taps * int64_t{sizeof(T)};
  AlignedBuffer arranged = AlignedBuffer::copy_of(nullptr, 0, bytes + kOverread);
  T* to = arranged.data<T>();
  for (int first = 0; first < filter.inputs; first += lanes) {
    const int end = std::min(first + lanes, filter.inputs);
    for (int64_t tap = 0; tap < taps; ++tap, to += lanes) {
      for (int c = first; c < end; ++c)
        to[c - first] = static_cast<T>(centred_weight(filter, weights, tap * filter.inputs + c, c));
    }
  }
  return arranged;
}

}  // namespace

int tap_bytes(const ir::Filter& filter, const Kernels& kernels) {
  return is_8_bit_integer(filter.type) && kernels.has_short_taps ? 2 : 4;
}

AlignedBuffer pack_taps(const ir::Filter& filter, const std::byte* weights,
                        const Kernels& kernels) {
  return tap_bytes(filter, kernels) == 2 ? arrange<int16_t>(filter, weights, kernels)
                                         : arrange<float>(filter, weights, kernels);
}

}  // namespace twite::cpu
