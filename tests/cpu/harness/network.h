#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cpu/harness/random.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite::testing {

class ModelBuilder;

// The contents of an input or an output.
struct Array {
  TfLiteType type;
  Ints shape;
  std::string bytes;

  friend bool operator==(const Array&, const Array&) = default;
};

// A tensor of a Network. A scale of zero means no quantization.
struct Tensor {
  int index;
  TfLiteType type;
  Ints shape;
  float scale = 0;
  int zero_point = 0;

  int rank() const { return static_cast<int>(shape.size()); }
  int channels() const { return shape.back(); }
};
using Tensors = std::vector<Tensor>;

// How a filter or a pool slides along one axis.
struct Slide {
  int taps = 1;
  int stride = 1;
  int dilation = 1;
};
struct Window {
  Slide rows;
  Slide columns;
  bool pads = true;

  static Window square(int taps, int stride = 1) { return {{taps, stride}, {taps, stride}}; }
};

struct Weights {
  TfLiteType type = kTfLiteNoType;  // By default, that of the input.
  bool are_constant = true;
  bool are_sparse = false;
  // Biases cover all of int32, and many lie so near its ends that the sums wrap around.
  bool have_huge_bias = false;
  // The greatest values are 255 above their zero point. Whole ones have a whole bias, and positive
  // ones a bias of zero. In a 16x8 model, the least and the greatest get a bias that nearly cancels
  // their sum with the least input, and a scale that shows the last bit of what is left.
  Values values = Values::kOrdinary;
  std::optional<int> zero_point;    // By default it is random.
  std::optional<float> multiplier;  // From sums to levels. By default it suits their size.
};

// A matrix of weights that may stay narrow in a product of floats.
struct NarrowWeights {
  TfLiteType type;
  int block = 0;  // The inputs that share a scale. With zero, a whole row does.
  TfLiteType scale_type = kTfLiteFloat16;  // For blocks, as is the next.
  bool has_zero_points = false;
  bool is_dequantized = false;  // By an operator of its own.
};

// With the values of the schema.
enum class Activation : uint8_t { kNone, kRelu, kReluN1To1, kRelu6 };

// Builds a model layer by layer. The caller gives shapes and options; weights, quantization and
// inputs are random, and scaled so that every layer's results are of order one.
class Network {
 public:
  using Code = TfLiteBuiltinOperator;

  explicit Network(uint64_t seed);
  ~Network();

  Random random;
  // Whether int16 tensors are the activations of a 16x8 model, or else plain integers. No factor of
  // a product then has a zero point, and weights are int8 by default.
  bool is_16x8 = false;

  // Every tensor that no layer reads is an output, besides those marked with `output`.
  std::string model();
  const std::vector<Array>& inputs() const { return inputs_; }
  // One line for each layer.
  const std::string& description() const { return description_; }

  Tensor input(TfLiteType type, const Ints& shape, Values values = Values::kOrdinary);
  Tensor constant(TfLiteType type, const Ints& shape, Values values = Values::kOrdinary);
  Tensor input(const Ints& shape, const std::vector<float>& values);
  Tensor scalar(float value);
  Tensor output(const Tensor& x);
  // Gives `x` this quantization in place of its random one.
  Tensor quantized(Tensor x, float scale, int zero_point);

  // products.cc
  Tensor convolution(const Tensor& x, int channels, const Window& window = {},
                     Activation activation = {}, const Weights& weights = {}, int groups = 1);
  Tensor depthwise(const Tensor& x, const Window& window, Activation activation = {},
                   const Weights& weights = {}, int multiplier = 1);
  // `is_custom` selects MediaPipe's operator.
  Tensor transposed_convolution(const Tensor& x, const Ints& shape, const Window& window,
                                Activation activation = {}, bool is_custom = false);
  // Rows of `depth` values. The rank is kept if that is the number of channels.
  Tensor fully_connected(const Tensor& x, int depth, int channels, Activation activation = {},
                         const Weights& weights = {});
  Tensor narrow_product(const Tensor& x, int channels, const NarrowWeights& weights);
  Tensor batch_matmul(const Tensor& a, const Tensor& b, bool transposes_a, bool transposes_b);
  // A float LSTM with four gates, for one time step if `x` has rank 2. Zero clips nothing.
  Tensor lstm(const Tensor& x, int cells, bool is_time_major, float cell_clip);

  // layers.cc
  Tensor unary(Code code, const Tensor& x);
  Tensor binary(Code code, const Tensor& a, const Tensor& b, Activation activation = {});
  Tensor compare(Code code, const Tensor& a, const Tensor& b);
  Tensor select(const Tensor& condition, const Tensor& a, const Tensor& b);
  // DYNAMIC_UPDATE_SLICE.
  Tensor update(const Tensor& x, const Tensor& part, const Ints& start);
  // QUANTIZE, DEQUANTIZE or CAST.
  Tensor convert(Code code, const Tensor& x, TfLiteType type);
  Tensor pool(Code code, const Tensor& x, const Window& window, Activation activation = {});
  Tensor resize(Code code, const Tensor& x, int height, int width, bool aligns_corners,
                bool centres_pixels);
  Tensor reduce(Code code, const Tensor& x, const Ints& axes, bool keeps_rank = true);
  Tensor arg_max(const Tensor& x, int axis, TfLiteType type);
  Tensor softmax(const Tensor& x, float beta = 1);
  // A layer that only moves data. Its other inputs are constant lists.
  Tensor rearrange(Code code, const Tensor& x, const std::vector<Ints>& lists, const Ints& shape);
  Tensor reshape(const Tensor& x, const Ints& shape);
  Tensor transpose(const Tensor& x, const Ints& order);
  Tensor slice(const Tensor& x, int axis, int first, int count, int step = 1);
  // SPACE_TO_DEPTH or DEPTH_TO_SPACE.
  Tensor move_blocks(Code code, const Tensor& x, int block);
  // SPLIT, SPLIT_V or UNPACK.
  Tensors split(Code code, const Tensor& x, int axis, const Ints& lengths);
  // CONCATENATION or PACK.
  Tensor join(Code code, const Tensors& parts, int axis);
  // `margins` has two entries for each axis. The fill is a real zero, or else random.
  Tensor pad(const Tensor& x, const Ints& margins, bool fills_zero = true);
  // Shuffles an axis with GATHER, which has only its plain kernel.
  Tensor shuffle(const Tensor& x, int axis);

  // Applies `body`, which keeps the type and shape, `count` times in a WHILE. It ends the model.
  void repeat(const Tensor& x, int count, const std::function<Tensor(const Tensor&)>& body);

 private:
  // The weights and the bias of a product with `depth` terms in each sum.
  struct Factors {
    Tensor weights;
    Tensor bias;
  };
  Factors factors(const Tensor& x, const Tensor& y, const Ints& shape, int channel_axis, int depth,
                  const Weights& weights);
  Tensor wide_bias(int channels, int depth, TfLiteType type, const Weights& weights);
  void quantize_weights(const Tensor& tensor, float scale, int channel_axis,
                        std::optional<int> zero_point);
  Tensor stored(TfLiteType type, const Ints& shape, const std::string& bytes);
  Tensor list(const Ints& values);
  // With a random quantization, if the type has one.
  Tensor fresh(TfLiteType type, const Ints& shape);
  Tensor with_random_quantization(const Tensor& x);
  // With the type and the quantization of `x`.
  Tensor like(const Tensor& x, const Ints& shape);
  // Returns the index of the operator.
  int add(Code code, const Tensors& inputs, const Tensors& outputs);
  template <class Options>
  Tensor add(Code code, const Tensors& inputs, const Tensor& output, Options options);

  std::unique_ptr<ModelBuilder> builder_;
  std::vector<Array> inputs_;
  Ints unread_;
  std::string description_;
};

// The shape of the image that a window makes of `image`.
Ints slid_shape(const Ints& image, const Window& window, int channels);

}  // namespace twite::testing
