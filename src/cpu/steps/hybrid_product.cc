// Floats times integer weights: each pixel is quantized to eight bits over its own range.

#include <cmath>

#include "cpu/steps/convolution.h"
#include "cpu/steps/steps.h"

namespace twite::cpu {
namespace {

class HybridProduct final : public Step {
 public:
  HybridProduct(const StepSource& source, const PanelLayout& layout)
      : kernels_(source.kernels),
        input_(source.node.inputs[0]),
        output_(source.node.output()),
        layout_(layout),
        weights_(*source.filter->packed),
        constants_(channel_constants(source)),
        finish_(finish_of(source)),
        row_bytes_(round_up(int64_t{layout.steps} * 4, kOverread) + kOverread) {
    traits_ = product_traits(source, layout, layout.whole.tile_rows, row_bytes_);
    traits_.name = "hybrid_product";
    row_offsets_ = row_offsets(traits_.preferred.pixels, row_bytes_);
    ranges_offset_ = (traits_.preferred.pixels + 1) * row_bytes_;
    traits_.scratch_bytes = ranges_offset_ + traits_.preferred.pixels * int64_t{sizeof(ByteFormat)};
  }

  void run(Frame& frame, const Block& block) const override {
    const int rows = block.pixels.size();
    auto* formats = reinterpret_cast<ByteFormat*>(frame.scratch() + ranges_offset_);
    if (!frame.reuse_scratch(this, block.pixels.begin)) {
      const InputRows in = frame.read(input_, block.pixels.begin);
      for (int r = 0; r < rows; ++r)
        formats[r] = quantize(in.data + r * in.stride, frame.scratch() + r * row_bytes_);
    }

    const OutputRows out = frame.write(output_, block.pixels.begin);
    multiply_panels({.lhs = frame.scratch(),
                     .row_offsets = row_offsets_.data(),
                     .segment_offsets = &kOneSegment,
                     .initial = {constants_->zeros.data()},
                     .out = out,
                     .rows = rows},
                    layout_, weights_.panels(), block.channels, 4);
    const int first = block.channels.begin;
    kernels_.rescale(
        {.sums = {out.data + int64_t{first} * 4, out.stride},
         .rows = rows,
         .columns = block.channels.size(),
         .formats = formats,
         .weight_sums =
             (keeps_zero_point() ? constants_->weight_sums : constants_->zeros).data<int32_t>() +
             first,
         .weight_scales = constants_->multipliers.data<float>() + first,
         .bias = constants_->bias.data<float>() + first,
         .finish = finish_});
  }

 private:
  bool keeps_zero_point() const { return layout_.kind == Operands::kQuads; }

  // Pairs pass through the next row's place as bytes.
  ByteFormat quantize(const std::byte* floats, std::byte* to) const {
    const int length = layout_.segment_length;
    std::array<float, 2> range{};
    kernels_.range({.in = {floats},
                    .out = {reinterpret_cast<std::byte*>(range.data())},
                    .rows = 1,
                    .columns = length});
    const float spread = (range[1] - range[0]) / 255;
    const float scale = std::isnormal(spread) ? spread : 1;
    const int32_t zero_point = Rounding{1 / scale, 0, 0, 255}(-range[0]);
    const bool is_signed = keeps_zero_point() && kernels_.quads.is_signed;
    const ByteFormat format{0, zero_point - (is_signed ? 0x80 : 0), scale};
    const Finish finish{static_cast<float>(-zero_point), static_cast<float>(255 - zero_point),
                        1 / scale, format.zero_point};
    std::byte* bytes = keeps_zero_point() ? to : to + row_bytes_;
    kernels_.quantize(
        {.a = {{floats}}, .finish = finish, .out = {bytes}, .rows = 1, .columns = length});
    if (!keeps_zero_point())
      kernels_.to_pairs(
          {.in = {bytes}, .out = {to}, .rows = 1, .columns = length, .format = format});
    // No level stands for NaN or infinity, so the scale carries them into the row's results.
    return {0, format.zero_point, std::isnan(spread) ? spread : scale};
  }

  const Kernels& kernels_;
  ir::ValueId input_;
  ir::ValueId output_;
  PanelLayout layout_;
  PackedWeights weights_;
  std::shared_ptr<const ChannelConstants> constants_;
  Finish finish_;
  int64_t row_bytes_;
  int64_t ranges_offset_;
  Table<int32_t> row_offsets_;
};

}  // namespace

std::unique_ptr<Step> make_hybrid_product(const StepSource& source, const PanelLayout& layout) {
  return std::make_unique<HybridProduct>(source, layout);
}

}  // namespace twite::cpu
