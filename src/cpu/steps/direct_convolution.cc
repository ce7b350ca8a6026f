// A convolution as one matrix product, whose rows are the windows of a packed image.

#include "cpu/steps/convolution.h"
#include "cpu/steps/input_packing.h"
#include "cpu/steps/operands.h"
#include "cpu/steps/patches.h"
#include "cpu/steps/steps.h"

namespace twite::cpu {
namespace {

class DirectConvolution : public Step {
 public:
  void run(Frame& frame, const Block& block) const final {
    const int first = block.pixels.begin;
    const GemmArgs args{
        .lhs = packed_bytes_ > 0 ? frame.scratch() : frame.read(input_, first).data,
        .row_offsets = row_offsets_.data(),
        .segment_offsets = segment_offsets_.data(),
        .segments = layout_.segments,
        .initial = {constants_->bias_at(0)},
        .row_biases = row_biases(frame),
        .multipliers = constants_->multipliers_at(0),
        .rectification = constants_->rectification,
        .finish = finish_,
        .out = frame.write(output_, first),
        .rows = block.pixels.size(),
        .residual = residual_ == ir::kNone ? InputRows() : frame.read(residual_, first),
        .slopes = slopes_.data<float>()};
    if (traits_.scratch_bytes > 0 && !frame.reuse_scratch(this, first)) {
      if (packed_bytes_ > 0) pack_input(frame, block.pixels);
      if (correction_ != 0) compute_row_biases(frame, args);
    }
    multiply_panels(args, layout_, weights_.panels(), block.channels, element_bytes_);
  }

  // A residual and then a PReLU are applied to floats while they are in registers.
  bool absorb(const StepSource& next, ir::ValueId previous) final {
    if (are_integers(layout_.kind) || !next.node.as<ir::Binary>() || slopes_.size() > 0)
      return false;
    const ir::ValueId other = next.node.inputs[next.node.inputs[0] == previous ? 1 : 0];
    const ir::Value& operand = next.graph[other];
    if (next.node.is<ir::Binary>(ir::BinaryFunction::kAdd)) {
      if (residual_ != ir::kNone || finish_.min != kUnclamped.min ||
          finish_.max != kUnclamped.max || operand.shape != next.output().shape)
        return false;
      residual_ = other;
      finish_ = finish_of(next);
      return true;
    }
    if (!next.node.is<ir::Binary>(ir::BinaryFunction::kPrelu) || other != next.node.inputs[1] ||
        !operand.constant || operand.pixels() > 1 || next.node.finish.clamp != Clamp{})
      return false;
    const auto* stored = reinterpret_cast<const float*>(operand.constant.get());
    std::vector<float> slopes(stored, stored + operand.channels());
    slopes.resize(layout_.columns, stored[0]);
    slopes_ = padded_copy(slopes);
    return true;
  }

 protected:
  DirectConvolution(const StepSource& source, const PanelLayout& layout)
      : input_(source.node.inputs[0]),
        packer_(source, layout.kind),
        kernels_(source.kernels),
        output_(source.node.output()),
        element_bytes_(element_size(source.output().type)),
        layout_(layout),
        weights_(*source.filter->packed),
        constants_(rectifiable_constants(source, weights_.sums(), packer_.offset())),
        finish_(finish_of(source)),
        correction_(has_int8_weights(layout.kind) ? source.filter->zero_point_correction.value_or(0)
                                                  : 0) {}

  // Copies what these pixels of the output read into the scratch memory.
  virtual void pack_input(const Frame& frame, Span pixels) const = 0;

  // With no packed bytes, the input is read where it lies. The row biases follow them.
  void reserve_scratch(int64_t packed_bytes) {
    packed_bytes_ = round_up(packed_bytes, 4);
    traits_.scratch_bytes =
        packed_bytes_ + (correction_ != 0 ? int64_t{traits_.preferred.pixels} * 4 : 0);
  }

  ir::ValueId input_;
  InputPacker packer_;
  Table<int32_t> row_offsets_;
  Table<int32_t> segment_offsets_ = row_offsets(1, 0);

 private:
  int32_t* row_biases(const Frame& frame) const {
    return correction_ != 0 ? reinterpret_cast<int32_t*>(frame.scratch() + packed_bytes_) : nullptr;
  }

  // The zero-point correction for the weights: sum(x * (w - z)) = sum(x * w) - z * sum(x). It
  // differs from row to row, so unlike that for the input it cannot be part of the bias.
  void compute_row_biases(const Frame& frame, const GemmArgs& args) const {
    const uint32_t excess =
        static_cast<uint32_t>(packer_.offset()) * layout_.segments * layout_.segment_length;
    const auto factor = static_cast<uint32_t>(correction_);
    const int bytes = layout_.segment_length * (4 / word_depth(layout_.kind));
    kernels_.sum_rows(args, {bytes, factor, -excess * factor, row_biases(frame)});
  }

  const Kernels& kernels_;
  ir::ValueId output_;
  int element_bytes_;
  PanelLayout layout_;
  PackedWeights weights_;
  std::shared_ptr<const ChannelConstants> constants_;
  Finish finish_;
  int32_t correction_;
  ir::ValueId residual_ = ir::kNone;
  AlignedBuffer slopes_;
  int64_t packed_bytes_ = 0;
};

class Pointwise final : public DirectConvolution {
 public:
  Pointwise(const StepSource& source, const PanelLayout& layout)
      : DirectConvolution(source, layout) {
    const bool is_packed = !packer_.changes_nothing();
    traits_ = product_traits(source, layout, layout.whole.tile_rows, packer_.pixel_bytes());
    const int rows = traits_.preferred.pixels;
    row_offsets_ =
        row_offsets(rows, is_packed ? packer_.pixel_bytes() : source.buffers[input_].stride);
    reserve_scratch(is_packed ? rows * packer_.pixel_bytes() : 0);
  }

  void pack_input(const Frame& frame, Span pixels) const override {
    packer_.pixels(frame, pixels.begin, pixels.size(), frame.scratch());
  }
};

// One tap and a stride: only the pixels that are read are packed.
class Subsampled final : public DirectConvolution {
 public:
  static bool suits(const Window& window) {
    return window.taps == 1 && window.padding == 0 &&
           window.source(window.output - 1, 0) < window.input;
  }

  Subsampled(const StepSource& source, const PanelLayout& layout)
      : DirectConvolution(source, layout),
        rows_(source.op<ir::Conv>().rows),
        columns_(source.op<ir::Conv>().columns) {
    traits_ = product_traits(source, layout, columns_.output, packer_.pixel_bytes());
    reserve_scratch(traits_.preferred.pixels * packer_.pixel_bytes());
    row_offsets_ = row_offsets(traits_.preferred.pixels, packer_.pixel_bytes());
  }

  void pack_input(const Frame& frame, Span pixels) const override {
    const int width = columns_.output;
    for (int done = 0; done < pixels.size(); done += width) {
      const int row = rows_.at((pixels.begin + done) / width).first_row;
      packer_.pixels(frame, row * columns_.input, width,
                     frame.scratch() + done * packer_.pixel_bytes(), columns_.stride);
    }
  }

  std::optional<Span> rows_read(ir::ValueId /*input*/, int row) const override {
    return rows_.rows_read(row);
  }

 private:
  RowWindows rows_;
  Window columns_;
};

class Windowed final : public DirectConvolution {
 public:
  Windowed(const StepSource& source, const PanelLayout& layout)
      : DirectConvolution(source, layout),
        rows_(source.op<ir::Conv>().rows),
        patches_(source.op<ir::Conv>(), packer_.pixel_bytes()) {
    traits_ = product_traits(source, layout, patches_.width(), patches_.bytes_per_pixel());
    traits_.section_pixels = patches_.image_pixels();
    reserve_scratch(patches_.bytes(traits_.preferred.pixels));
    row_offsets_ = patches_.window_offsets(traits_.preferred.pixels);
    segment_offsets_ = patches_.segment_offsets(layout);
  }

  void pack_input(const Frame& frame, Span pixels) const override {
    packer_.patch(frame, patches_.under(pixels), frame.scratch());
  }

  std::optional<Span> rows_read(ir::ValueId /*input*/, int row) const override {
    return rows_.rows_read(row);
  }

 private:
  RowWindows rows_;
  Patches patches_;
};

}  // namespace

std::unique_ptr<Step> make_direct_convolution(const StepSource& source, const PanelLayout& layout) {
  const auto& conv = source.op<ir::Conv>();
  if (conv.is_pointwise()) return std::make_unique<Pointwise>(source, layout);
  if (Subsampled::suits(conv.rows) && Subsampled::suits(conv.columns))
    return std::make_unique<Subsampled>(source, layout);
  return std::make_unique<Windowed>(source, layout);
}

}  // namespace twite::cpu
