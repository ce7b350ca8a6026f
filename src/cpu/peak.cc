#include "cpu/peak.h"

#include <algorithm>
#include <chrono>

#include "cpu/instruction_set.h"
#include "cpu/steps/panels.h"

namespace twite::cpu {

double measure_peak(bool multiplies_integers) {
  using Clock = std::chrono::steady_clock;
  constexpr int kSteps = 64;
  constexpr int kManyRows = 16;
  constexpr int kSegments = 1;
  constexpr int kRepeats = 200;
  const Kernels& kernels = best_kernels();
  const Operands kind = !multiplies_integers            ? Operands::kFloat
                        : kernels.has(Operands::kQuads) ? Operands::kQuads
                                                        : Operands::kPairs;
  const PanelLayout layout(kernels, kind, kManyRows, 12 * kernels.lanes, kSegments,
                           kSteps * word_depth(kind));
  const int rows = 2 * layout.whole.tile_rows;
  const AlignedBuffer zeros = AlignedBuffer::copy_of(
      nullptr, 0, layout.offset_of(std::max(layout.width, rows)) + kOverread);
  const AlignedBuffer out(size_t{4} * layout.width);
  const Table<int32_t> offsets = row_offsets(rows, int64_t{4} * kSteps);
  const GemmArgs args{.lhs = zeros.data(),
                      .row_offsets = offsets.data(),
                      .segment_offsets = offsets.data(),
                      .segments = kSegments,
                      .steps = kSteps,
                      .panel = zeros.data(),
                      .initial = {zeros.data()},
                      .out = {out.data(), 0},
                      .rows = rows,
                      .columns = layout.width};

  std::chrono::duration<double> best = std::chrono::hours(1);
  for (const auto end = Clock::now() + std::chrono::milliseconds(20); Clock::now() < end;) {
    const auto start = Clock::now();
    for (int i = 0; i < kRepeats; ++i) layout.whole.run(args);
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  return double{kRepeats} * rows * layout.width * layout.segment_length / best.count();
}

}  // namespace twite::cpu
