#include "cpu/harness/layers_at_random.h"

#include "cpu/harness/choices.h"

namespace twite::testing {
namespace {

using Layer = Tensor (*)(Network&, const Tensor&);

// Beyond this many elements, a tensor feeds no further layer.
constexpr int kMaxSize = 30000;

Tensor pointwise(Network& n, const Tensor& x) {
  const int channels = random_channels(n.random, 40);
  return n.convolution(x, channels, {}, random_activation(n.random));
}

Window padding_window(Network& n, const Tensor& x, int most_taps, int most_dilation) {
  Window window = random_window(n.random, x.shape, most_taps, most_dilation);
  window.pads = true;
  return window;
}

Tensor filtered(Network& n, const Tensor& x, const Window& window) {
  const Activation activation = random_activation(n.random);
  if (n.random.one_in(2)) return n.depthwise(x, window, activation);
  return n.convolution(x, random_channels(n.random, 24), window, activation);
}

Tensor any_filter(Network& n, const Tensor& x) {
  return filtered(n, x, padding_window(n, x, 4, 3));
}

Tensor any_pool(Network& n, const Tensor& x) {
  const Window window = padding_window(n, x, 3, 1);
  return n.pool(n.random.pick({kTfLiteBuiltinMaxPool2d, kTfLiteBuiltinAveragePool2d}), x, window);
}

Tensor padded_window(Network& n, const Tensor& x) {
  Random& r = n.random;
  const Ints margins = {0,
                        0,
                        r.between(0, 3),
                        r.between(0, 3),
                        r.between(0, 3),
                        r.between(0, 3),
                        0,
                        r.one_in(6) ? 2 : 0};
  const Tensor padded = n.pad(x, margins, !r.one_in(6));
  return r.one_in(3) ? any_pool(n, padded) : any_filter(n, padded);
}

Tensor activation(Network& n, const Tensor& x) {
  return n.unary(n.random.pick({kTfLiteBuiltinRelu, kTfLiteBuiltinRelu6, kTfLiteBuiltinReluN1To1,
                                kTfLiteBuiltinLeakyRelu, kTfLiteBuiltinHardSwish,
                                kTfLiteBuiltinTanh, kTfLiteBuiltinGelu, kTfLiteBuiltinNeg}),
                 x);
}

Tensor combined(Network& n, const Tensor& a, const Tensor& b) {
  const auto code = n.random.pick({kTfLiteBuiltinAdd, kTfLiteBuiltinSub, kTfLiteBuiltinMaximum});
  const Activation clamp = random_activation(n.random);
  return n.random.one_in(2) ? n.binary(code, a, b, clamp) : n.binary(code, b, a, clamp);
}

Tensor with_constant(Network& n, const Tensor& x) {
  const Tensor constant = n.constant(x.type, {n.random.pick({1, x.channels()})});
  if (n.random.one_in(2)) return combined(n, x, constant);
  return n.binary(n.random.pick({kTfLiteBuiltinMul, kTfLiteBuiltinPrelu}), x, constant);
}

Tensor silu(Network& n, const Tensor& x) {
  return n.binary(kTfLiteBuiltinMul, x, n.unary(kTfLiteBuiltinLogistic, x));
}

Tensor bottleneck(Network& n, const Tensor& x) {
  const Tensor wide = pointwise(n, x);
  const Tensor mixed = n.depthwise(wide, Window::square(n.random.pick({3, 5})), Activation::kRelu6);
  return combined(n, n.convolution(mixed, x.channels()), x);
}

Tensor squeeze_excite(Network& n, const Tensor& x) {
  const Tensor squeezed = pointwise(n, n.reduce(kTfLiteBuiltinMean, x, {1, 2}));
  const Tensor gate = n.unary(kTfLiteBuiltinLogistic, n.convolution(squeezed, x.channels()));
  return n.binary(kTfLiteBuiltinMul, x, gate);
}

Tensor branches(Network& n, const Tensor& x) {
  const Tensor left = n.random.one_in(2) ? pointwise(n, x) : x;
  const Tensor right = filtered(n, x, Window::square(3));
  return n.join(kTfLiteBuiltinConcatenation, {left, right}, 3);
}

Tensor more_channels(Network& n, const Tensor& x) {
  return n.pad(x, {0, 0, 0, 0, 0, 0, n.random.between(0, 2), n.random.between(1, 9)});
}

Tensor normalized(Network& n, const Tensor& x) {
  return x.type == kTfLiteFloat32 && n.random.one_in(2) ? layer_norm(n, x) : n.softmax(x);
}

Tensor requantized(Network& n, const Tensor& x) {
  if (x.type == kTfLiteFloat32) return activation(n, x);
  const Tensor real = n.convert(kTfLiteBuiltinDequantize, x, kTfLiteFloat32);
  return n.convert(kTfLiteBuiltinQuantize, n.random.one_in(2) ? real : x, x.type);
}

const std::vector<Layer> kRowLayers = {pointwise,     pointwise,     any_filter, any_filter,
                                       any_pool,      padded_window, activation, activation,
                                       with_constant, silu,          bottleneck, squeeze_excite,
                                       branches,      more_channels, normalized, requantized};

Tensor sliced(Network& n, const Tensor& x) {
  const int axis = n.random.pick({0, 1, 2, 3, 3, 3});
  const int first = n.random.between(0, x.shape[axis] / 2);
  return n.slice(x, axis, first, n.random.between((x.shape[axis] + 3) / 4, x.shape[axis] - first));
}

Tensor reshaped(Network& n, const Tensor& x) {
  const Ints& s = x.shape;
  return n.reshape(
      x,
      n.random.pick<Ints>(
          {s, {s[0], s[2], s[1], s[3]}, {1, s[0] * s[1], s[2], s[3]}, {s[0], s[1], s[3], s[2]}}));
}

Tensor transposed(Network& n, const Tensor& x) {
  return n.transpose(x, n.random.pick<Ints>({{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 1, 3, 2}}));
}

Tensor shuffled(Network& n, const Tensor& x) { return n.shuffle(x, n.random.between(0, 3)); }

Tensor resized(Network& n, const Tensor& x) {
  const auto code =
      n.random.pick({kTfLiteBuiltinResizeBilinear, kTfLiteBuiltinResizeNearestNeighbor});
  const Ints size = {n.random.between(4, 20), n.random.between(4, 30)};
  return n.resize(code, x, size[0], size[1], false, n.random.one_in(2));
}

Tensor upsampled(Network& n, const Tensor& x) {
  const Ints shape = {x.shape[0], 2 * x.shape[1], 2 * x.shape[2], n.random.length(8)};
  return n.transposed_convolution(x, shape, Window::square(n.random.between(2, 4), 2));
}

Tensor grouped(Network& n, const Tensor& x) {
  const int groups = x.channels() % 2 == 0 ? 2 : 1;
  return n.convolution(x, 2 * n.random.length(12), Window::square(3), {}, {}, groups);
}

// The rows of the image are its heads.
Tensor attention(Network& n, const Tensor& x) {
  if (x.type == kTfLiteUInt8 || x.shape[2] > 64) return pointwise(n, x);
  const Tensor keys = n.unary(kTfLiteBuiltinTanh, n.convolution(x, x.channels()));
  const Tensor scores = n.batch_matmul(n.unary(kTfLiteBuiltinTanh, x), keys, false, true);
  return n.batch_matmul(n.softmax(scores, 0.25F), x, false, false);
}

const std::vector<Layer> kOtherLayers = {sliced,    sliced,     sliced,   reshaped,
                                         reshaped,  transposed, shuffled, resized,
                                         upsampled, grouped,    attention};

// The tensors whose shapes equal that of `x`, but for `axis` if that is one.
Tensors partners_of(const Tensor& x, Tensors tensors, int axis = -1) {
  std::erase_if(tensors, [&](Tensor other) {
    if (axis >= 0) other.shape[axis] = x.shape[axis];
    return other.shape != x.shape;
  });
  return tensors;
}

Tensor joined(Network& n, const Tensor& x, const Tensors& earlier) {
  const int axis = n.random.pick({0, 1, 2, 3, 3, 3});
  const Tensors partners = partners_of(x, earlier, axis);
  Tensors parts = {x};
  for (int more = n.random.between(0, 2); more > 0; --more) {
    const Tensor part = n.random.pick(partners);
    parts.insert(n.random.one_in(2) ? parts.begin() : parts.end(), part);
  }
  return n.join(kTfLiteBuiltinConcatenation, parts, axis);
}

Tensor any_layer(Network& n, const Tensor& x, const Tensors& earlier) {
  const int kind = n.random.between(0, 9);
  if (kind < 2) return joined(n, x, earlier);
  if (kind < 3) return combined(n, x, n.random.pick(partners_of(x, earlier)));
  return n.random.pick(kind < 6 ? kOtherLayers : kRowLayers)(n, x);
}

}  // namespace

void grow_tangle(Network& network, const Tensor& x, int count) {
  Random& random = network.random;
  Tensors tensors = {x};
  for (int i = 0; i < count; ++i) {
    const Tensor source = random.one_in(3) ? random.pick(tensors) : tensors.back();
    const Tensor y = any_layer(network, source, tensors);
    if (random.one_in(8)) network.output(y);
    if (size_of(y.shape) <= kMaxSize && y.channels() <= 100) tensors.push_back(y);
  }
}

Tensor grow_stack(Network& network, Tensor x, int count) {
  for (int i = 0; i < count; ++i) x = network.random.pick(kRowLayers)(network, x);
  return x;
}

// So large an epsilon keeps nearly equal channels from magnifying their errors.
Tensor layer_norm(Network& n, const Tensor& x) {
  const Ints last = {x.rank() - 1};
  const Tensor mean = n.reduce(kTfLiteBuiltinMean, x, last);
  const Tensor centred = n.binary(kTfLiteBuiltinSub, x, mean);
  const Tensor squares = n.random.one_in(2) ? n.unary(kTfLiteBuiltinSquare, centred)
                                            : n.binary(kTfLiteBuiltinSquaredDifference, x, mean);
  const Tensor variance = n.reduce(kTfLiteBuiltinMean, squares, last);
  const Tensor scale =
      n.unary(kTfLiteBuiltinRsqrt, n.binary(kTfLiteBuiltinAdd, variance, n.scalar(0.25F)));
  return n.random.one_in(2) ? n.binary(kTfLiteBuiltinMul, centred, scale)
                            : n.binary(kTfLiteBuiltinMul, scale, centred);
}

}  // namespace twite::testing
