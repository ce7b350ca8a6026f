#pragma once

// The operations of the intermediate graph. Apart from View, Concat, Pad and Plain, they take
// float32, int8 and uint8 tensors whose last axis is the channels, and images are NHWC.

#include <array>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "ops/image/kernels.h"
#include "ops/instance.h"
#include "ops/layout/strided_copy.h"
#include "ops/quantization.h"
#include "ops/window.h"

namespace twite::ir {

// Constant weights in the order [outputs, rows, columns, inputs], with their bias.
struct Filter {
  TfLiteType type = kTfLiteFloat32;  // Or int8, uint8, or float16 if the device keeps that.
  int outputs = 1;
  int rows = 1;
  int columns = 1;
  int inputs = 1;
  const std::byte* data = nullptr;
  std::shared_ptr<const void> storage;  // Of `data`, unless that lies in a tensor.

  // One for each output channel, as is the bias. That is an integer where the input is one.
  std::vector<ops::Quantization> quantization;
  std::vector<float> real_bias;
  std::vector<int32_t> integer_bias;

  int64_t size() const { return int64_t{outputs} * rows * columns * inputs; }
};

// A float input with an integer filter is hybrid: each pixel is quantized over its own range. That
// occurs only where the convolution is pointwise.
struct Conv {
  std::shared_ptr<const Filter> filter;
  ops::Window rows;
  ops::Window columns;
  // Whether the result reaches a comparison or a rounding with no other product between. Equal
  // windows must then give equal sums, as only direct sums do.
  bool is_thresholded = false;

  // Each output pixel comes from the input pixel at its place. The tensors may then have any rank.
  bool is_pointwise() const {
    const auto is_identity = [](const ops::Window& w) {
      return w.taps == 1 && w.stride == 1 && w.input == w.output;
    };
    return is_identity(rows) && is_identity(columns);
  }
};

// The filter has one output and all the channels as its inputs, but a bias and a quantization for
// each channel.
struct Depthwise {
  std::shared_ptr<const Filter> filter;
  ops::Window rows;
  ops::Window columns;
};

// [batch, m, k] times [batch, k, n], or times [batch, n, k] if transposed. `batch` may be any
// number of axes, the same on both sides. Bytes are always transposed.
struct MatMul {
  bool transposed = false;
};

// Only the taps inside the image count, and every window has one. There is no dilation.
struct Pool {
  enum class Kind : uint8_t { kMax, kAverage, kSum };
  Kind kind;
  ops::Window rows;
  ops::Window columns;
};

struct Resize {
  ops::Sampling rows;
  ops::Sampling columns;
};

// A function of all the channels of a pixel. Only kArgMax takes bytes.
struct AlongChannels {
  enum class Kind : uint8_t {
    kSum,        // Times the parameter, into one channel.
    kArgMax,     // Into one channel of int32 or int64.
    kSoftmax,    // The parameter is beta, and positive.
    kNormalize,  // To zero mean and unit variance, with the parameter added to the variance.
  };
  Kind kind;
  float parameter = 0;
};

// Of floats, except that kIdentity also converts between floats and bytes.
struct Unary {
  enum class Kind : uint8_t {
    kIdentity,
    kAbs,
    kNegate,
    kSqrt,
    kRsqrt,
    kExp,
    kLog,
    kLogistic,
    kTanh,
    kSilu,
    kElu,
    kGelu,
    kGeluTanh,
    kHardSwish,
    kSoftplus,
  };
  Kind kind;
};

// Bytes are converted to real numbers first. Each operand has a `Repetition` in the output.
struct Binary {
  enum class Kind : uint8_t {
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kMinimum,
    kMaximum,
    kSquaredDifference,
    kPrelu,
  };
  Kind kind;

  float operator()(float a, float b) const;
};

// Any function from bytes to bytes.
struct Lookup {
  std::array<uint8_t, 256> table;

  template <class Function>
  static Lookup of(Function function) {
    Lookup lookup{};
    for (int byte = 0; byte < 256; ++byte)
      lookup.table[byte] = static_cast<uint8_t>(function(byte));
    return lookup;
  }
};

// The recurrence of a float LSTM. Its input holds the gates' sums over the layer's input, for each
// item at each time, in the order: input, forget, output, cell. It reads and updates two variable
// tensors, which are no values of the graph.
struct Lstm {
  std::shared_ptr<const Filter> recurrent;
  bool time_major;
  ops::Clamp cell_limits;
  ops::Node node;
  // Positions among the node's inputs.
  int output_state;
  int cell_state;
};

// The elements of a view of the input, in row-major order.
struct View {
  ops::View view;
};

// The inputs have the output's rank.
struct Concat {
  int axis;
};

struct Pad {
  Shape before;
  std::array<std::byte, 16> fill;  // One element.
};

// A node that runs on its plain kernel. Its inputs and outputs are all tensors of the subgraph.
struct Plain {
  ops::Instance* instance;
  ops::Node node;
};

using Primitive = std::variant<Conv, Depthwise, MatMul, Pool, Resize, AlongChannels, Unary, Binary,
                               Lookup, Lstm, View, Concat, Pad, Plain>;

// A short name for logs and profiles, such as "depthwise" or "add".
const char* name_of(const Primitive& primitive);

}  // namespace twite::ir
