// Depthwise convolutions and pools: windows in which channels do not mix.

#include <algorithm>
#include <cstring>

#include "cpu/steps/steps.h"
#include "cpu/weights/depthwise_packing.h"

namespace twite::cpu {
namespace {

Slide slide_of(const Window& w) {
  return {w.input, w.output, w.taps, w.stride, w.dilation, w.padding};
}

// Sequences are often images [items, time, 1, channels]. Kernels are quick along a row, so such an
// image counts as one long row.
struct Windows {
  template <class Op>
  Windows(const StepSource& source, const Op& op)
      : is_sequence(op.columns.input == 1 && op.columns.output == 1 && op.columns.taps == 1 &&
                    (op.rows.taps > 1 || op.rows.output > 1) && source.input().width() == 1),
        rows(is_sequence ? Window() : op.rows),
        columns(is_sequence ? op.rows : op.columns) {}

  bool is_sequence;
  Window rows;
  Window columns;
};

class WindowStep : public Step {
 public:
  std::optional<Span> rows_read(ir::ValueId /*input*/, int row) const final {
    return rows_.rows_read(row);
  }

 protected:
  WindowStep(const StepSource& source, const Windows& windows, double cycles_per_tap)
      : rows_(windows.rows),
        input_(source.node.inputs[0]),
        output_(source.node.output()),
        element_bytes_(element_size(source.output().type)),
        args_{.pixel_stride = source.buffers[input_].stride,
              .slide = slide_of(windows.columns),
              .format = format_of(source.input()),
              .finish = finish_of(source)} {
    // Whole tiles for every kernel.
    constexpr int kSequenceGrain = 56;
    const auto& [is_sequence, rows, columns] = windows;
    const int taps = std::min(rows.taps, rows.input) * std::min(columns.taps, columns.input);
    traits_ = simple_traits(source, is_sequence ? kSequenceGrain : columns.output,
                            taps * cycles_per_tap + 2);
    traits_.section_pixels = is_sequence ? columns.output : 0;
    traits_.runs_by_rows = !is_sequence;
    // Threads that shared a cache line of the output would fight over it.
    traits_.grain.channels = std::max(source.kernels.lanes, kOverread / element_bytes_);
    traits_.scratch_bytes = std::min(rows.taps, rows.input) * int64_t{sizeof(std::byte*)};
  }

  // Calls `compute(args, rows, reach, x)` for each row of the block, which for a sequence may be
  // the part of one from column `x` on. `rows` is `args.rows`, writable.
  template <class Compute>
  void for_each_row(Frame& frame, const Block& block, Compute compute) const {
    frame.forget_scratch();
    auto* rows = reinterpret_cast<const std::byte**>(frame.scratch());
    const int64_t offset = int64_t{block.channels.begin} * element_bytes_;
    const Slide& whole = args_.slide;
    const int first_row = block.pixels.begin / whole.output;
    const int x = block.pixels.begin - first_row * whole.output;
    const int skipped = std::max(x * whole.stride - whole.padding, 0);
    WindowArgs args = args_;
    args.rows = rows;
    args.channels = block.channels.size();
    args.slide.input -= skipped;
    args.slide.output = std::min(whole.output, block.pixels.size());
    args.slide.padding += skipped - x * whole.stride;
    for (int row = first_row; row * whole.output < block.pixels.end; ++row) {
      const RowWindows::Reach reach = rows_.at(row);
      for (int tap = 0; tap < reach.taps; ++tap) {
        const int input_row = reach.first_row + tap * rows_.window().dilation;
        rows[tap] = frame.read(input_, input_row * whole.input + skipped).data + offset;
      }
      args.row_count = reach.taps;
      args.out = frame.write(output_, row * whole.output + x);
      args.out.data += offset;
      compute(args, rows, reach, x);
    }
  }

  RowWindows rows_;
  ir::ValueId input_;
  ir::ValueId output_;
  int element_bytes_;
  WindowArgs args_;
};

// With dilation d, every d-th output reads only every d-th input: a window without dilation.
template <class Kernel, class Filter>
void run_undilated(Kernel kernel, const WindowArgs& whole, const std::byte** rows,
                   const Filter& filter) {
  const Slide& slide = whole.slide;
  if (slide.dilation == 1 || slide.stride > 1) return kernel(whole, filter);
  const int step = slide.dilation;
  WindowArgs args = whole;
  args.pixel_stride *= step;
  args.out.stride *= step;
  int shifted = 0;
  for (int phase = 0; phase < std::min(step, slide.output); ++phase) {
    const int padding = (std::max(slide.padding - phase, 0) + step - 1) / step;
    const int first = std::min(phase - slide.padding + padding * step, slide.input);
    for (int row = 0; row < args.row_count; ++row)
      rows[row] += (first - shifted) * whole.pixel_stride;
    shifted = first;
    args.slide = {(slide.input - first + step - 1) / step,
                  (slide.output - phase + step - 1) / step,
                  slide.taps,
                  1,
                  1,
                  padding};
    args.out.data = whole.out.data + phase * whole.out.stride;
    kernel(args, filter);
  }
}

class Depthwise final : public WindowStep {
 public:
  Depthwise(const StepSource& source, const ir::Depthwise& op)
      : WindowStep(source, {source, op}, source.input().holds_levels() ? 1.5 : 0.8),
        kernel_(source.kernels.depthwise[source.input().type]),
        vector_bytes_(source.kernels.lanes * 4),
        channel_bytes_(channel_tap_bytes(source, TapGroups::kNone)),
        taps_(op.rows.taps * op.columns.taps),
        constants_(channel_constants(source)),
        weights_(source.filter->taps) {
    traits_.multiply_adds = source.output().shape.size() * taps_;
    traits_.multiplies_integers = source.input().holds_levels();
    traits_.weight_bytes = static_cast<int64_t>(weights_->size());
  }

  void run(Frame& frame, const Block& block) const override {
    const int channel = block.channels.begin;
    const Slide& slide = args_.slide;
    for_each_row(frame, block,
                 [&](const WindowArgs& args, const std::byte** rows, RowWindows::Reach reach, int) {
                   const int64_t first = channel * channel_bytes_ +
                                         int64_t{reach.first_tap} * slide.taps * vector_bytes_;
                   const DepthwiseFilter filter{.weights = weights_->data() + first,
                                                .vector_stride = int64_t{taps_} * vector_bytes_,
                                                .bias = constants_->bias_at(channel),
                                                .multipliers = constants_->multipliers_at(channel),
                                                .high_bias = constants_->high_bias_at(channel)};
                   run_undilated(kernel_, args, rows, filter);
                 });
  }

 private:
  void (*kernel_)(const WindowArgs&, const DepthwiseFilter&);
  int vector_bytes_;
  int64_t channel_bytes_;
  int taps_;
  std::shared_ptr<const ChannelConstants> constants_;
  std::shared_ptr<const AlignedBuffer> weights_;
};

class GroupedDepthwise final : public WindowStep {
 public:
  GroupedDepthwise(const StepSource& source, const ir::Depthwise& op)
      : WindowStep(source, {source, op}, 1),
        kernel_(source.kernels.grouped_depthwise),
        channel_bytes_(channel_tap_bytes(source, source.filter->tap_groups)),
        correction_(source.filter->zero_point_correction.value_or(0)),
        weights_(source.filter->taps),
        padding_(op.filter->inputs + kOverread) {
    const int channels = op.filter->inputs;
    const int32_t zero_point = source.input().quantization.zero_point;
    const bool is_flipped = source.filter->tap_groups == TapGroups::kQuads &&
                            source.input().type == ElementType::kUInt8;
    const std::byte* sums =
        weights_->data() + round_up(channels, kTapGroupChannels) * channel_bytes_;
    constants_ = rectifiable_constants(
        source, {reinterpret_cast<const int32_t*>(sums), static_cast<size_t>(channels)},
        zero_point - (is_flipped ? 0x80 : 0));
    std::memset(padding_.data(), zero_point, padding_.size());
    traits_.multiply_adds = source.output().shape.size() * op.rows.taps * op.columns.taps;
    traits_.multiplies_integers = true;
    traits_.weight_bytes = static_cast<int64_t>(weights_->size());
    traits_.table_bytes = static_cast<int64_t>(padding_.size());
  }

  void run(Frame& frame, const Block& block) const override {
    const int channel = block.channels.begin;
    GroupedFilter filter{.weights = weights_->data() + channel * channel_bytes_,
                         .bias = reinterpret_cast<const int32_t*>(constants_->bias_at(channel)),
                         .multipliers = constants_->multipliers_at(channel),
                         .rectification = constants_->rectification,
                         .correction = correction_,
                         .padding = padding_.data(),
                         .height = rows_.window().taps};
    for_each_row(frame, block,
                 [&](const WindowArgs& args, const std::byte** rows, RowWindows::Reach reach, int) {
                   filter.first_row = reach.first_tap;
                   run_undilated(kernel_, args, rows, filter);
                 });
  }

 private:
  void (*kernel_)(const WindowArgs&, const GroupedFilter&);
  int64_t channel_bytes_;
  int32_t correction_;
  std::shared_ptr<const AlignedBuffer> weights_;
  std::shared_ptr<const ChannelConstants> constants_;
  Table<std::byte> padding_;
};

class MaxPool final : public WindowStep {
 public:
  MaxPool(const StepSource& source, const ir::Pool& op)
      : WindowStep(source, {source, op}, 1.5),
        kernel_(source.kernels.max_pool[source.input().type]) {
    if (!source.input().holds_levels()) return;
    const Rounding& bounds = source.node.finish.rounding;
    args_.format = stored_format_of(source.input());
    args_.finish = {static_cast<float>(bounds.min), static_cast<float>(bounds.max)};
  }

  void run(Frame& frame, const Block& block) const override {
    for_each_row(frame, block, [&](const WindowArgs& args, auto&&...) { kernel_(args); });
  }

 private:
  void (*kernel_)(const WindowArgs&);
};

class SumPool final : public WindowStep {
 public:
  SumPool(const StepSource& source, ir::Pool::Kind kind, const Windows& windows)
      : WindowStep(source, windows, 2),
        kernel_(source.kernels.sum_pool[source.input().type]),
        least_height_(windows.rows.taps) {
    const Window& columns = windows.columns;
    int greatest_height = 0;
    for (int y = 0; y < windows.rows.output; ++y) {
      least_height_ = std::min(least_height_, rows_.at(y).taps);
      greatest_height = std::max(greatest_height, rows_.at(y).taps);
    }
    multipliers_ = Table<float>(int64_t{greatest_height - least_height_ + 1} * columns.output);
    const ir::Value& input = source.input();
    const float output_scale = source.output().quantization.scale;
    for (int height = least_height_; height <= greatest_height; ++height) {
      for (int x = 0; x < columns.output; ++x) {
        const int taps = height * (columns.end_tap(x) - columns.first_tap(x));
        const int count = kind == ir::Pool::Kind::kAverage ? taps : 1;
        multipliers_for(height)[x] =
            input.holds_levels() ? mean_multiplier(input.quantization.scale, count, output_scale)
                                 : 1 / static_cast<float>(count);
      }
    }
  }

  void run(Frame& frame, const Block& block) const override {
    for_each_row(frame, block, [&](const WindowArgs& args, auto, auto, int x) {
      kernel_(args, multipliers_for(args.row_count) + x);
    });
  }

 private:
  // One for each column, where `height` rows lie under the window.
  float* multipliers_for(int height) const {
    return &multipliers_[int64_t{height - least_height_} * args_.slide.output];
  }

  void (*kernel_)(const WindowArgs&, const float*);
  int least_height_;
  Table<float> multipliers_;
};

}  // namespace

std::unique_ptr<Step> make_depthwise(const StepSource& source) {
  const auto& op = source.op<ir::Depthwise>();
  if (source.filter->tap_groups != TapGroups::kNone)
    return std::make_unique<GroupedDepthwise>(source, op);
  return std::make_unique<Depthwise>(source, op);
}

std::unique_ptr<Step> make_pool(const StepSource& source) {
  const auto& op = source.op<ir::Pool>();
  if (op.kind == ir::Pool::Kind::kMax) return std::make_unique<MaxPool>(source, op);
  return std::make_unique<SumPool>(source, op.kind, Windows(source, op));
}

}  // namespace twite::cpu
