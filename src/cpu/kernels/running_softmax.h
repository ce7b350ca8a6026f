#pragma once

// One step of attention's running softmax, as cpu/steps/attention_tile.h describes it.

#include "cpu/kernels/rows.h"

namespace twite::cpu {
namespace {

// e^(x - peak), for x up to the peak.
template <class Isa, class F>
TWITE_INLINE F weight_of(F x, F peak) {
  return Functions<Isa>::exp2_without_overflow((x - peak) * 1.44269504F);
}

template <class Isa>
void weigh_rows(const WeighArgs& shared) {
  using Floats = typename Isa::Floats;
  const WeighArgs args = shared;
  for (int64_t query = 0; query < args.queries; ++query) {
    float* scores = args.scores + query * args.keys;
    float* sums = args.sums + query * args.channels;
    const float old_peak = args.peaks[query];
    const auto peak = splat<Floats>(reduce_floats<Isa>(reinterpret_cast<const std::byte*>(scores),
                                                       args.keys, old_peak, kGreater));
    const Floats decay = weight_of<Isa>(splat<Floats>(old_peak), peak);
    const float total =
        reduce_row<Isa>(args.keys, 0.0F, kSum, [&](int64_t key, int count) TWITE_INLINE_LAMBDA {
          const Floats weights = weight_of<Isa>(load<Floats>(scores + key), peak);
          store_floats<Isa>(scores + key, weights, count);
          return weights;
        });
    args.peaks[query] = peak[0];
    args.totals[query] = args.totals[query] * decay[0] + total;
    for_vectors<Isa::kLanes>(args.channels, [&](int64_t c, int count) TWITE_INLINE_LAMBDA {
      store_floats<Isa>(sums + c, load<Floats>(sums + c) * decay, count);
    });
  }
}

// `Count` vectors of queries from `query` on. Each lane is a query, so nothing is folded.
template <class Isa, int Count>
TWITE_INLINE void weigh_vectors(const WeighArgs& args, int query) {
  using Floats = typename Isa::Floats;
  const auto at = [&](float* matrix, int64_t row, int v) TWITE_INLINE_LAMBDA {
    return matrix + row * args.queries + query + v * Isa::kLanes;
  };
  Bundle<Floats, Count> bundled_peaks;
  auto& peaks = bundled_peaks.parts;
  TWITE_UNROLL for (int v = 0; v < Count; ++v) peaks[v] = load<Floats>(at(args.peaks, 0, v));
  for (int key = 0; key < args.keys; ++key) {
    TWITE_UNROLL for (int v = 0; v < Count; ++v) peaks[v] =
        saturate_below<Isa>(load<Floats>(at(args.scores, key, v)), peaks[v]);
  }

  Floats decays[Count];
  Floats totals[Count];
  TWITE_UNROLL for (int v = 0; v < Count; ++v) {
    decays[v] = weight_of<Isa>(load<Floats>(at(args.peaks, 0, v)), peaks[v]);
    totals[v] = load<Floats>(at(args.totals, 0, v)) * decays[v];
    store(at(args.peaks, 0, v), peaks[v]);
  }
  for (int c = 0; c < args.channels; ++c) {
    TWITE_UNROLL for (int v = 0; v < Count; ++v)
        store(at(args.sums, c, v), load<Floats>(at(args.sums, c, v)) * decays[v]);
  }

  // The chunk has a total of its own, so that small weights are not lost beside a large one.
  Floats chunk_totals[Count] = {};
  for (int key = 0; key < args.keys; ++key) {
    const auto scores = bundle_of<Count>(
        [&](int v) TWITE_INLINE_LAMBDA { return load<Floats>(at(args.scores, key, v)); });
    const auto [weights] = weight_of<Isa>(scores, bundled_peaks);
    TWITE_UNROLL for (int v = 0; v < Count; ++v) {
      store(at(args.scores, key, v), weights[v]);
      chunk_totals[v] += weights[v];
    }
  }
  TWITE_UNROLL for (int v = 0; v < Count; ++v)
      store(at(args.totals, 0, v), totals[v] + chunk_totals[v]);
}

template <class Isa>
void weigh_columns(const WeighArgs& shared) {
  constexpr int kAtOnce = 4;
  const WeighArgs args = shared;
  int query = 0;
  for (; query + kAtOnce * Isa::kLanes <= args.queries; query += kAtOnce * Isa::kLanes)
    weigh_vectors<Isa, kAtOnce>(args, query);
  for (; query < args.queries; query += Isa::kLanes) weigh_vectors<Isa, 1>(args, query);
}

}  // namespace
}  // namespace twite::cpu
