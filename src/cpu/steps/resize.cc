#include <cstring>

#include "base/platform/machine.h"
#include "cpu/steps/steps.h"

namespace twite::cpu {
namespace {

Table<ColumnSample> samples_of(const Sampling& sampling) {
  Table<ColumnSample> samples(sampling.output);
  for (int position = 0; position < sampling.output; ++position) {
    const Sample sample = sampling.at(position);
    samples[position] = {sample.low, sample.high, sample.fraction};
  }
  return samples;
}

int64_t line_bytes(const ir::Value& output) {
  return 2 * output.width() * output.channels() * int64_t{sizeof(float)};
}

// Whether output rows between the same two input rows share the work along them. That pays if they
// are many, or if the channels alone would leave most lanes idle.
bool shares_lines(const StepSource& source, const ir::Resize& op) {
  const ir::Value& output = source.output();
  const int least_scale = 2 * output.channels() <= source.kernels.lanes ? 2 : 4;
  return !op.rows.nearest && op.rows.output / op.rows.input >= least_scale &&
         source.buffers[source.node.output()].stride == output.pixel_bytes() &&
         line_bytes(output) <= level2_cache_bytes() / 2;
}

class Resize final : public Step {
 public:
  Resize(const StepSource& source, const ir::Resize& op)
      : kernels_(source.kernels.resize[source.input().type]),
        is_nearest_(op.rows.nearest),
        input_(source.node.inputs[0]),
        output_(source.node.output()),
        input_height_(op.rows.input),
        input_width_(op.columns.input),
        pixel_bytes_(source.output().pixel_bytes()),
        format_(stored_format_of(source.input())),
        rows_(samples_of(op.rows)),
        columns_(samples_of(op.columns)) {
    traits_ = simple_traits(source, op.columns.output, op.rows.nearest ? 1 : 6);
    if (shares_lines(source, op)) {
      traits_.scratch_bytes = line_bytes(source.output());
      traits_.cycles /= 2;
    }
  }

  void run(Frame& frame, const Block& block) const override {
    const auto width = static_cast<int>(columns_.size());
    for (int row = block.pixels.begin / width; row * width < block.pixels.end; ++row) {
      const ColumnSample sample = sample_at(row);
      const InputRows top = frame.read(input_, sample.low * input_width_);
      const OutputRows out = frame.write(output_, row * width);
      if (is_nearest_) {
        for (int x = 0; x < width; ++x)
          std::memcpy(out.data + x * out.stride, top.data + columns_[x].low * top.stride,
                      pixel_bytes_);
        continue;
      }
      const ResizeArgs args{.top = top.data,
                            .bottom = frame.read(input_, sample.high * input_width_).data,
                            .fraction = sample.fraction,
                            .pixel_stride = top.stride,
                            .columns = columns_.data(),
                            .width = width,
                            .channels = block.channels.size(),
                            .format = format_,
                            .out = out};
      if (traits_.scratch_bytes == 0) {
        kernels_.row(args);
        continue;
      }
      auto* lines = reinterpret_cast<float*>(frame.scratch());
      if (!frame.reuse_scratch(this, sample.low * 2 + (sample.high > sample.low ? 1 : 0)))
        kernels_.stretch(args, lines);
      kernels_.blend(args, lines);
    }
  }

  std::optional<Span> rows_read(ir::ValueId /*input*/, int row) const override {
    const ColumnSample sample = sample_at(row);
    return Span{sample.low, sample.high + 1};
  }

 private:
  // With rows counted through the batch.
  ColumnSample sample_at(int row) const {
    const auto height = static_cast<int>(rows_.size());
    const ColumnSample sample = rows_[row % height];
    const int first = row / height * input_height_;
    return {first + sample.low, first + sample.high, sample.fraction};
  }

  ResizeKernels kernels_;
  bool is_nearest_;
  ir::ValueId input_;
  ir::ValueId output_;
  int input_height_;
  int input_width_;
  int64_t pixel_bytes_;
  ByteFormat format_;
  Table<ColumnSample> rows_;
  Table<ColumnSample> columns_;
};

}  // namespace

std::unique_ptr<Step> make_resize(const StepSource& source) {
  return std::make_unique<Resize>(source, source.op<ir::Resize>());
}

}  // namespace twite::cpu
