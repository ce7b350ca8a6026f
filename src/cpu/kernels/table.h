#pragma once

// Fills the table of kernels for one instruction set.

#include "cpu/kernels/depthwise.h"
#include "cpu/kernels/functions.h"
#include "cpu/kernels/gemm.h"
#include "cpu/kernels/halves.h"
#include "cpu/kernels/map.h"
#include "cpu/kernels/narrow_hybrid.h"
#include "cpu/kernels/narrow_real.h"
#include "cpu/kernels/operands.h"
#include "cpu/kernels/pools.h"
#include "cpu/kernels/resize.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/running_softmax.h"
#include "cpu/kernels/sparse.h"
#include "cpu/kernels/stored_product.h"
#include "cpu/kernels/strided_product.h"
#include "cpu/kernels/wide_sums.h"
#include "cpu/kernels/winograd.h"

namespace twite::cpu {
namespace {

// Each line of the list, as a type with the name of its enumerator.
template <class Isa>
struct Formulas : Functions<Isa> {
  using Words = Functions<Isa>;
  using Words::choose, Words::exp, Words::exp_minus_one, Words::hyperbolic_tangent,
      Words::larger_or_nan, Words::less, Words::log, Words::log_one_plus, Words::logistic,
      Words::magnitude, Words::multiply_add, Words::normal_cdf, Words::rsqrt, Words::smaller_or_nan,
      Words::splat, Words::sqrt, Words::within;

  // NOLINTBEGIN(readability-identifier-naming)
#define TWITE_UNARY(enumerator, name, cycles, formula) \
  struct enumerator {                                  \
    template <class F>                                 \
    TWITE_INLINE static F of(F x) {                    \
      return formula;                                  \
    }                                                  \
  };
#define TWITE_BINARY(enumerator, name, cycles, formula) \
  struct enumerator {                                   \
    template <class F>                                  \
    TWITE_INLINE static F of(F a, F b) {                \
      return formula;                                   \
    }                                                   \
  };
#include "ir/functions.inc"
  // NOLINTEND(readability-identifier-naming)
};

template <class Isa>
Map unary_kernel(ir::UnaryFunction function) {
  using Floats = FloatElements<Isa>;
  switch (function) {
#define TWITE_UNARY(enumerator, ...)  \
  case ir::UnaryFunction::enumerator: \
    return map_unary<Isa, Floats, Floats, typename Formulas<Isa>::enumerator>;
#include "ir/functions.inc"
  }
  __builtin_unreachable();
}

template <class Isa>
ByElement<Map> binary_kernels(ir::BinaryFunction function) {
  switch (function) {
#define TWITE_BINARY(enumerator, ...)                                                \
  case ir::BinaryFunction::enumerator:                                               \
    return {map_binary<Isa, FloatElements<Isa>, typename Formulas<Isa>::enumerator>, \
            map_binary<Isa, ByteElements<Isa>, typename Formulas<Isa>::enumerator>,  \
            map_binary<Isa, ShortElements<Isa>, typename Formulas<Isa>::enumerator>};
#include "ir/functions.inc"
  }
  __builtin_unreachable();
}

template <class Isa>
constexpr Kernels make_kernels(const char* name) {
  using Floats = FloatElements<Isa>;
  using Bytes = ByteElements<Isa>;
  using Shorts = ShortElements<Isa>;
  using Halves = HalfElements<Isa>;
  using Identity = typename Formulas<Isa>::kIdentity;
  return {
      .name = name,
      .lanes = Isa::kLanes,
      .gemm = {.floats = gemms<Isa, Operands::kFloat>(),
               .pairs = gemms<Isa, Operands::kPairs>(),
               .narrow_pairs = gemms<Isa, Operands::kNarrowPairs>()},
      .rectifies = kHasRectifier<Isa>,
      .sum_rows = sum_rows<Isa, Operands::kNarrowPairs>,
      .to_pairs = to_pairs<Isa>,
      .to_quads = to_quads<Isa>,
      .rescale = rescale<Isa>,
      .narrow = with_hybrid_products<Isa>({real_products<Isa, 2>(), real_products<Isa, 4>(),
                                           real_products<Isa, 8>(), real_products<Isa, 16>()}),
      .wide = wide_kernels<Isa>(),
      .multiply_stored = multiply_stored<Isa>,
      .winograd_2x2 = {winograd_input<Isa, TwoOutputs, typename Isa::Floats>,
                       winograd_output<Isa, TwoOutputs, Floats>, direct_tile<Isa, TwoOutputs>},
      .winograd_4x4 = {winograd_input<Isa, FourOutputs, typename Isa::Floats>,
                       winograd_output<Isa, FourOutputs, Floats>, direct_tile<Isa, FourOutputs>},
      // Unsigned, because spare lanes hold anything and may overflow.
      .winograd_pairs_2x2 = {winograd_input<Isa, TwoOutputs, Vector<uint16_t, 2 * Isa::kLanes>>,
                             winograd_output<Isa, TwoOutputs, Bytes>},
      .depthwise = {depthwise<FloatTaps<Isa>>, depthwise<ByteTaps<Isa>>, depthwise<WideTaps<Isa>>},
      .sum_pool = {sum_pool<Isa, Floats>, sum_pool<Isa, Bytes>, sum_pool<Isa, Shorts>},
      .max_pool = {max_pool<Isa, Floats>, max_pool_bytes<Isa>, max_pool<Isa, Shorts>},
      .resize = {kResizeKernels<Isa, Floats>, kResizeKernels<Isa, Bytes>,
                 kResizeKernels<Isa, Shorts>},
      .unary = unary_kernel<Isa>,
      .binary = binary_kernels<Isa>,
      .quantize = map_unary<Isa, Floats, Bytes, Identity>,
      .dequantize = map_unary<Isa, Bytes, Floats, Identity>,
      .to_float16 = map_unary<Isa, Floats, Halves, Identity>,
      .from_float16 = map_unary<Isa, Halves, Floats, Identity>,
      .lookup = lookup<Isa>,
      .copy = copy<Isa>,
      .to_shorts = {map_unary<Isa, Floats, Shorts, Identity>,
                    map_unary<Isa, Bytes, Shorts, Identity>,
                    map_unary<Isa, Shorts, Shorts, Identity>},
      .from_shorts = {map_unary<Isa, Shorts, Floats, Identity>,
                      map_unary<Isa, Shorts, Bytes, Identity>},
      .lookup_shorts = lookup_shorts,
      .softmax = softmax<Isa>,
      .normalize = normalize<Isa>,
      .rms_norm = rms_norm<Isa>,
      .sum = sum<Isa>,
      .arg_max = {arg_max_floats<Isa>, arg_max_bytes<Isa>},
      .range = range<Isa>,
      .multiply_sparse_tile = multiply_sparse_tile<Isa>,
      .multiply_sparse_rows = multiply_sparse_rows<Isa>,
      .select = select<Isa>,
      .rotate = rotate<Isa>,
      .widen_halves = widen_halves<Isa>,
      .multiply_strided = multiply_strided<Isa>,
      .weigh_rows = weigh_rows<Isa>,
      .weigh_columns = weigh_columns<Isa>,
  };
}

}  // namespace
}  // namespace twite::cpu
