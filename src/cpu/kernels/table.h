#pragma once

// Fills the table of kernels for one instruction set.

#include "cpu/kernels/depthwise.h"
#include "cpu/kernels/functions.h"
#include "cpu/kernels/gemm.h"
#include "cpu/kernels/image.h"
#include "cpu/kernels/map.h"
#include "cpu/kernels/operands.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/winograd.h"

namespace twite::cpu {
namespace {

template <class Isa, auto Function>
constexpr Map kUnary = map_unary<Isa, FloatElements<Isa>, FloatElements<Isa>, Function>;

template <class Isa, auto Function>
constexpr ByElement<Map> kBinary = {map_binary<Isa, FloatElements<Isa>, Function>,
                                    map_binary<Isa, ByteElements<Isa>, Function>};

template <class Isa>
constexpr Kernels make_kernels(const char* name) {
  using Floats = FloatElements<Isa>;
  using Bytes = ByteElements<Isa>;
  using F = Functions<Isa>;
  return {
      .name = name,
      .lanes = Isa::kLanes,
      .gemm = {gemms<Isa, Operands::kFloat>(), gemms<Isa, Operands::kPairs>(),
               gemms<Isa, Operands::kNarrowPairs>()},
      .to_pairs = to_pairs<Isa>,
      .to_quads = to_quads<Isa>,
      .rescale = rescale<Isa>,
      .winograd_2x2 = {winograd_input<Isa, TwoOutputs, typename Isa::Floats>,
                       winograd_output<Isa, TwoOutputs, Floats>, direct_tile<Isa, TwoOutputs>},
      .winograd_4x4 = {winograd_input<Isa, FourOutputs, typename Isa::Floats>,
                       winograd_output<Isa, FourOutputs, Floats>, direct_tile<Isa, FourOutputs>},
      // Unsigned, because spare lanes hold anything and may overflow.
      .winograd_pairs_2x2 = {winograd_input<Isa, TwoOutputs, Vector<uint16_t, 2 * Isa::kLanes>>,
                             winograd_output<Isa, TwoOutputs, Bytes>},
      .depthwise = {depthwise<FloatTaps<Isa, Floats>>, depthwise<FloatTaps<Isa, Bytes>>},
      .sum_pool = {sum_pool<Isa, Floats>, sum_pool<Isa, Bytes>},
      .max_pool = {max_pool<Isa, Floats>, max_pool<Isa, Bytes>},
      .resize = {resize<Isa, Floats>, resize<Isa, Bytes>},
      .add = kBinary<Isa, F::add>,
      .subtract = kBinary<Isa, F::subtract>,
      .multiply = kBinary<Isa, F::multiply>,
      .divide = kBinary<Isa, F::divide>,
      .minimum = kBinary<Isa, F::minimum>,
      .maximum = kBinary<Isa, F::maximum>,
      .squared_difference = kBinary<Isa, F::squared_difference>,
      .prelu = kBinary<Isa, F::prelu>,
      .clamp = kUnary<Isa, F::identity>,
      .abs = kUnary<Isa, F::abs>,
      .negate = kUnary<Isa, F::negate>,
      .sqrt = kUnary<Isa, F::sqrt>,
      .rsqrt = kUnary<Isa, F::rsqrt>,
      .exp = kUnary<Isa, F::exp>,
      .log = kUnary<Isa, F::log>,
      .logistic = kUnary<Isa, F::logistic>,
      .tanh = kUnary<Isa, F::tanh>,
      .silu = kUnary<Isa, F::silu>,
      .elu = kUnary<Isa, F::elu>,
      .gelu = kUnary<Isa, F::gelu>,
      .gelu_tanh = kUnary<Isa, F::gelu_tanh>,
      .hard_swish = kUnary<Isa, F::hard_swish>,
      .softplus = kUnary<Isa, F::softplus>,
      .quantize = map_unary<Isa, Floats, Bytes, F::identity>,
      .dequantize = map_unary<Isa, Bytes, Floats, F::identity>,
      .lookup = lookup<Isa>,
      .copy = copy<Isa>,
      .softmax = softmax<Isa>,
      .normalize = normalize<Isa>,
      .sum = sum<Isa>,
      .range = range<Isa>,
      .arg_max = {arg_max_floats<Isa>, arg_max_bytes<Isa>},
  };
}

}  // namespace
}  // namespace twite::cpu
