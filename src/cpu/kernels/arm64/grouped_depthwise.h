#pragma once

// A depthwise convolution of bytes with a square window, eight channels at a time. The columns
// under the window stay in registers while it slides along the row, so each input is read once.
//
// A `Window` says how they are multiplied:
//
//   kSize, kWeightBytes      its taps along each axis, and the weights of eight channels
//   Window(args, filter, weights)
//   column(rows)             a `Column`, from the eight bytes of each row
//   add(sums, column, tap)   adds its products to a `Sums`, whose `totals` are whole after the last

#include "cpu/kernels/arm64/neon.h"
#include "cpu/kernels/gemm.h"

namespace twite::cpu {
namespace {

inline constexpr int kGroupedChannels = 8;

// Reads the columns of the padded input in turn.
template <class Window>
class ColumnReader {
 public:
  static constexpr int kSize = Window::kSize;
  using Column = typename Window::Column;

  // A row in the padding repeats one pixel.
  TWITE_INLINE ColumnReader(const WindowArgs& args, const GroupedFilter& filter)
      : padding_(filter.padding), first_(-args.slide.padding), width_(args.slide.input) {
    TWITE_UNROLL for (int r = 0; r < kSize; ++r) {
      const int present = r - filter.first_row;
      rows_[r] = present >= 0 && present < args.row_count
                     ? InputRows{args.rows[present], args.pixel_stride}
                     : InputRows{filter.padding, 0};
    }
  }

  TWITE_INLINE void start(ptrdiff_t channel) {
    x_ = first_;
    TWITE_UNROLL for (int r = 0; r < kSize; ++r) next_[r] = rows_[r].data + channel;
  }

  TWITE_INLINE Column next(const Window& window) {
    uint8x16_t bytes[kSize];
    if (__builtin_expect(x_++ < width_, 1)) {
      TWITE_UNROLL for (int r = 0; r < kSize; ++r) {
        bytes[r] = load<uint8x16_t>(next_[r]);
        next_[r] += rows_[r].stride;
      }
    } else {
      TWITE_UNROLL for (auto& row : bytes) row = load<uint8x16_t>(padding_);
    }
    return window.column(bytes);
  }

 private:
  InputRows rows_[kSize];
  const std::byte* next_[kSize] = {};
  const std::byte* padding_;
  unsigned first_;  // Without a sign, so that one test finds both edges.
  unsigned width_;
  unsigned x_ = 0;
};

// `Outputs` neighbours. `kept` holds the first columns under them, and then those of the next ones.
template <int Outputs, int Stride, class Window, int Kept>
TWITE_INLINE void sum_windows(Neon::Words (&sums)[Outputs][2], const Window& window,
                              ColumnReader<Window>& reader, typename Window::Column (&kept)[Kept],
                              const int32_t* bias) {
  constexpr int kNew = Outputs * Stride;
  typename Window::Sums running[Outputs] = {};
  TWITE_UNROLL for (int i = 0; i < Kept + kNew; ++i) {
    const auto column = i < Kept ? kept[i] : reader.next(window);
    if (i >= kNew) kept[i - kNew] = column;
    TWITE_UNROLL for (int output = 0; output < Outputs; ++output) {
      const int tap = i - output * Stride;
      if (tap == 0) Neon::load_again(running[output].totals, bias);
      if (tap >= 0 && tap < Window::kSize) window.add(running[output], column, tap);
    }
  }
  TWITE_UNROLL for (int i = 0; i < 2 * Outputs; ++i) sums[i / 2][i % 2] =
      running[i / 2].totals[i % 2];
}

template <class Window, int Stride, class Writer>
[[gnu::noinline]] void slide_windows(const WindowArgs& shared, const GroupedFilter& shared_filter,
                                     Writer writer) {
  const WindowArgs args = shared;
  const GroupedFilter filter = shared_filter;
  ColumnReader<Window> reader(args, filter);
  const std::byte* weights = filter.weights;
  for (ptrdiff_t c = 0; c < args.channels; c += kGroupedChannels, weights += Window::kWeightBytes) {
    const Window window(args, filter, weights);
    const int channels = least<int>(args.channels - c, kGroupedChannels);
    reader.start(c);
    typename Window::Column kept[Window::kSize - Stride];
    TWITE_UNROLL for (auto& column : kept) column = reader.next(window);
    const NeonMultipliers<2> multipliers(filter.multipliers + c);
    OutputRows out{args.out.data + c, args.out.stride};
    const auto compute = [&]<int Outputs>() TWITE_INLINE_LAMBDA {
      Neon::Words sums[Outputs][2];
      sum_windows<Outputs, Stride>(sums, window, reader, kept, filter.bias + c);
      if (__builtin_expect(channels == kGroupedChannels, 1)) {
        writer.write_rows(sums, multipliers, out);
      } else {
        writer.write_tile(sums, multipliers.from, out, channels);
      }
      out.data += Outputs * out.stride;
    };
    for (int pairs = args.slide.output / 2; pairs > 0; --pairs) compute.template operator()<2>();
    if (args.slide.output % 2 != 0) compute.template operator()<1>();
  }
}

template <class Isa, class Window>
void grouped_depthwise(const WindowArgs& args, const GroupedFilter& filter) {
  const auto with = [&](auto writer) {
    args.slide.stride == 2 ? slide_windows<Window, 2>(args, filter, writer)
                           : slide_windows<Window, 1>(args, filter, writer);
  };
  with_requantizer<Isa>(args.finish, filter.rectification, with);
}

}  // namespace
}  // namespace twite::cpu
