// The rates of the microkernels on one core, with their operands in cache, for each instruction set
// that this processor has:
//
//   build/bench/kernels_bench --benchmark_filter=avx2/gemm

#include "cpu/kernels/kernels.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/aligned_buffer.h"
#include "base/format.h"
#include "cpu/instruction_set.h"
#include "cpu/steps/panels.h"

namespace twite::cpu {
namespace {

constexpr Finish kFinish = {.min = -128, .max = 127};

// As floats these are ordinary numbers, and no kernel's speed depends on their value as integers.
AlignedBuffer operand(int64_t bytes) {
  AlignedBuffer buffer(bytes + kOverread);
  std::fill_n(buffer.data<float>(), buffer.size() / sizeof(float), 0.3F);
  return buffer;
}

template <class Kernel>
void measure(benchmark::State& state, const char* unit, int64_t count, Kernel kernel) {
  for ([[maybe_unused]] auto iteration : state) kernel();
  state.counters[unit] = {static_cast<double>(count),
                          benchmark::Counter::kIsIterationInvariantRate};
}

// The argument is the length of each sum.
void gemm(benchmark::State& state, const Kernels& kernels, Operands kind, int vectors) {
  const Gemm& kernel = kernels.gemm[kind][vectors - 1];
  const auto depth = static_cast<int>(state.range(0));
  const int steps = depth / word_depth(kind);
  const int rows = 4 * kernel.tile_rows;
  const int columns = vectors * kernels.lanes;
  const Table<int32_t> offsets = row_offsets(rows, 4 * steps);
  const AlignedBuffer lhs = operand(4 * steps * rows);
  const AlignedBuffer panel = operand(4 * steps * columns);
  const AlignedBuffer out = operand(4 * rows * columns);
  const GemmArgs args{.lhs = lhs.data(),
                      .row_offsets = offsets.data(),
                      .segment_offsets = offsets.data(),
                      .segments = 1,
                      .steps = steps,
                      .panel = panel.data(),
                      .initial = {panel.data()},
                      .multipliers = kind == Operands::kFloat ? nullptr : panel.data<float>(),
                      .finish = kFinish,
                      .out = {out.data(), 4 * columns},
                      .rows = rows,
                      .columns = columns};
  measure(state, "multiply_adds", rows * columns * depth, [&] { kernel.run(args); });
}

// One row of 56 pixels with 64 channels. The arguments are the side of the filter and its stride.
void depthwise(benchmark::State& state, const Kernels& kernels, bool is_bytes) {
  constexpr int kWidth = 56;
  constexpr int kChannels = 64;
  const auto taps = static_cast<int>(state.range(0));
  const auto stride = static_cast<int>(state.range(1));
  const int pixel_bytes = kChannels * (is_bytes ? 1 : 4);
  const int row_bytes = kWidth * stride * pixel_bytes;
  const AlignedBuffer image = operand(taps * row_bytes);
  const AlignedBuffer weights = operand(4 * taps * taps * kChannels);
  const AlignedBuffer out = operand(kWidth * pixel_bytes);
  std::vector<const std::byte*> rows(taps);
  for (int row = 0; row < taps; ++row) rows[row] = image.data() + row * row_bytes;
  const WindowArgs args{.rows = rows.data(),
                        .row_count = taps,
                        .pixel_stride = pixel_bytes,
                        .slide = {kWidth * stride, kWidth, taps, stride, 1, taps / 2},
                        .channels = kChannels,
                        .finish = kFinish,
                        .out = {out.data(), pixel_bytes}};
  const DepthwiseFilter filter{.weights = weights.data(),
                               .vector_stride = 4 * taps * taps * kernels.lanes,
                               .bias = weights.data(),
                               .multipliers = weights.data<float>()};
  measure(state, "multiply_adds", kWidth * kChannels * taps * taps,
          [&] { kernels.depthwise[is_bytes](args, filter); });
}

void map(benchmark::State& state, Map kernel) {
  constexpr int kLength = 2048;
  const AlignedBuffer in = operand(4 * kLength);
  const AlignedBuffer out = operand(4 * kLength);
  const MapArgs args{.a = {{in.data()}},
                     .b = {{in.data()}},
                     .table = in.data<uint8_t>(),
                     .finish = kFinish,
                     .out = {out.data()},
                     .rows = 1,
                     .columns = kLength};
  measure(state, "elements", kLength, [&] { kernel(args); });
}

template <class... Arguments>
benchmark::internal::Benchmark* add(const Kernels& kernels, const std::string& name,
                                    Arguments... arguments) {
  return benchmark::RegisterBenchmark(format("{}/{}", kernels.name, name).c_str(), arguments...);
}

void add_gemms(const Kernels& kernels) {
  for (const auto& [kind, name] : {std::pair(Operands::kFloat, "float"),
                                   {Operands::kPairs, "pairs"},
                                   {Operands::kNarrowPairs, "narrow_pairs"},
                                   {Operands::kQuads, "quads"}}) {
    for (int vectors = 1; vectors <= kMaxPanelVectors; ++vectors) {
      if (kernels.gemm[kind][vectors - 1].run == nullptr) continue;
      add(kernels, format("gemm/{}/columns:{}", name, vectors * kernels.lanes), gemm, kernels, kind,
          vectors)
          ->ArgName("depth")
          ->Arg(16)
          ->Arg(128);
    }
  }
}

void add_depthwise(const Kernels& kernels, bool is_bytes) {
  add(kernels, is_bytes ? "depthwise/bytes" : "depthwise/float", depthwise, kernels, is_bytes)
      ->ArgNames({"taps", "stride"})
      ->ArgsProduct({{3, 5}, {1, 2}});
}

void add_maps(const Kernels& kernels) {
  const std::initializer_list<std::pair<const char*, Map>> maps = {
      {"add/float", kernels.binary(ir::BinaryFunction::kAdd).floats},
      {"add/bytes", kernels.binary(ir::BinaryFunction::kAdd).bytes},
      {"exp", kernels.unary(ir::UnaryFunction::kExp)},
      {"silu", kernels.unary(ir::UnaryFunction::kSilu)},
      {"gelu", kernels.unary(ir::UnaryFunction::kGelu)},
      {"hard_swish", kernels.unary(ir::UnaryFunction::kHardSwish)},
      {"quantize", kernels.quantize},
      {"lookup", kernels.lookup}};
  for (const auto& [name, kernel] : maps) add(kernels, format("map/{}", name), map, kernel);
}

}  // namespace
}  // namespace twite::cpu

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  for (const twite::cpu::Kernels& kernels : twite::cpu::supported_kernels()) {
    twite::cpu::add_gemms(kernels);
    twite::cpu::add_depthwise(kernels, false);
    twite::cpu::add_depthwise(kernels, true);
    twite::cpu::add_maps(kernels);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
