// A transposed convolution becomes an ordinary one that gives all phases as channels, and a copy
// that interleaves them.

#include <array>

#include "base/checked.h"
#include "lower/operators/products.h"
#include "ops/linear/kernels.h"

namespace twite::lower {
namespace {

// The window over a transposed convolution's input that gives every phase of every output.
Window phase_window(const Window& transposed) {
  const auto taps = static_cast<int>(divide_up(transposed.taps, transposed.stride));
  const int skipped = transposed.padding / transposed.stride;
  const int64_t outputs =
      divide_up(transposed.input + transposed.padding, transposed.stride) - skipped;
  return {.input = transposed.output,
          .output = static_cast<int>(outputs),
          .taps = taps,
          .padding = taps - 1 - skipped};
}

Status check_transposed(const Window& window) {
  // Phases beyond the filter have only zeros for weights.
  TWITE_SUPPORT_ONLY(window.stride <= 2 * int64_t{window.taps},
                     "the stride exceeds twice the filter");
  TWITE_SUPPORT_ONLY(window.padding < window.taps, "the padding exceeds the filter");
  TWITE_SUPPORT_ONLY(window.dilation == 1, "it is dilated");
  return {};
}

// Puts the phases of each axis between its positions. `phases` has the axes
// [item, plane, row, column, row phase, column phase, plane phase, channel].
void emit_interleaving(NodeLowering& lowering, ValueId phases) {
  const auto& kernel = lowering.kernel<ops::ConvolutionKernel>();
  const std::array transposed = {kernel.planes(), kernel.rows(), kernel.columns()};
  const ValueId output = lowering.output();
  Shape stored = {lowering[output].shape[0]};
  Shape whole = stored;
  for (const Window& window : transposed) {
    stored.push_back(phase_window(window).output);
    whole.push_back(stored.back() * window.stride);
  }
  stored.append({kernel.rows().stride, kernel.columns().stride, kernel.planes().stride,
                 lowering[output].channels()});
  whole.push_back(stored.back());
  const View interleaved = permuted(stored, {0, 1, 6, 2, 4, 3, 5, 7});

  View cropped = View::dense(whole);
  for (int i = 0; i < transposed.size(); ++i)
    cropped.narrow(i + 1, transposed[i].padding % transposed[i].stride, transposed[i].input);
  if (cropped.extents == whole) {
    lowering.emit(ir::Copy{interleaved}, {phases}, output);
  } else {
    lowering.emit(ir::Copy{cropped}, {lowering.viewed(phases, whole, interleaved)}, output);
  }
}

// Computes the phases of each image of `images` as channels. `read` gives the filter.
template <class Read>
Result<ValueId> emit_phases(NodeLowering& lowering, ValueId images, int64_t outputs,
                            TfLiteFusedActivation activation, Read read) {
  const auto& kernel = lowering.kernel<ops::ConvolutionKernel>();
  const Window& rows = kernel.rows();
  const Window& columns = kernel.columns();
  TWITE_TRY(check_transposed(rows));
  TWITE_TRY(check_transposed(columns));
  TWITE_ASSIGN(const Finish finish, lowering.finish(activation));
  ir::Conv conv{nullptr, phase_window(rows), phase_window(columns)};
  TWITE_TRY(check_padded_size(
      conv.rows, conv.columns,
      std::max(lowering[images].channels(), outputs * rows.stride * columns.stride)));
  const auto by_phases = [&]() -> Result<ir::Filter> {
    TWITE_ASSIGN(const ir::Filter stored, read());
    return with_phases_as_channels(stored, rows.stride, columns.stride);
  };
  TWITE_ASSIGN(conv.filter, only_filter(lowering, by_phases));
  const ValueId phases = lowering.temporary(
      lowering.output(),
      {lowering[images].shape[0], conv.rows.output, conv.columns.output, conv.filter->outputs});
  lowering.emit(conv, {images}, phases, finish);
  return phases;
}

Status lower_transposed(NodeLowering& lowering, const FilterSource& source,
                        TfLiteFusedActivation activation) {
  TWITE_ASSIGN(const ValueId phases,
               emit_phases(lowering, lowering.input(source.input), lowering.node().output().dim(3),
                           activation, [&] { return read_image_filter(lowering, source); }));
  emit_interleaving(lowering, phases);
  return {};
}

}  // namespace

Status transposed_convolution(NodeLowering& lowering) {
  return lower_transposed(lowering, {.input = 2, .weights = 1, .bias = 3},
                          lowering.node().params<TfLiteTransposeConvParams>().activation);
}

Status biased_transposed_convolution(NodeLowering& lowering) {
  return lower_transposed(lowering, {}, kTfLiteActNone);
}

// The filter is [planes, rows, columns, outputs, inputs]. The planes are sorted by phase first, as
// the rows of a filter of one column would be.
Status transposed_convolution_3d(NodeLowering& lowering) {
  const ops::Node& node = lowering.node();
  const auto& kernel = lowering.kernel<ops::ConvolutionKernel>();
  TWITE_TRY(check_transposed(kernel.planes()));
  const Window planes = phase_window(kernel.planes());
  TWITE_ASSIGN(const ValueId images, planes_as_channels(lowering, lowering.input(2), planes));
  const Shape weights = node.input(1).shape();
  const int64_t outputs = kernel.planes().stride * weights[3];
  const auto read = [&]() -> Result<ir::Filter> {
    TWITE_ASSIGN(const ir::Filter stored,
                 read_filter(lowering, {.input = 2, .bias = 3, .channel_axis = 3}));
    const Shape with_one_column = {weights[0], 1, weights[1] * weights[2], weights[3], weights[4]};
    const ir::Filter phases = with_phases_as_channels(
        viewed_as_images(stored, permuted(with_one_column, {3, 0, 1, 2, 4})),
        kernel.planes().stride, 1);
    return viewed_as_images(
        phases,
        permuted({outputs, planes.taps, weights[1], weights[2], weights[4]}, {0, 2, 3, 1, 4}));
  };
  TWITE_ASSIGN(const ValueId phases,
               emit_phases(lowering, images, outputs,
                           node.params<TfLiteConv3DTransposeParams>().activation, read));
  emit_interleaving(lowering, phases);
  return {};
}

}  // namespace twite::lower
