#pragma once

// What the files that implement Network share. Only they pay for compiling the schema.

#include "cpu/harness/network.h"
#include "support/model_builder.h"

namespace twite::testing {

template <class Options>
Tensor Network::add(Code code, const Tensors& inputs, const Tensor& output, Options options) {
  builder_->operator_at(add(code, inputs, {output})).builtin_options.Set(std::move(options));
  return output;
}

template <class Options>
Options activated(Activation activation) {
  Options options;
  options.fused_activation_function = static_cast<tflite::ActivationFunctionType>(activation);
  return options;
}

template <class Options>
Options sliding(const Window& window, Activation activation) {
  auto options = activated<Options>(activation);
  options.padding = window.pads ? tflite::Padding_SAME : tflite::Padding_VALID;
  options.stride_h = window.rows.stride;
  options.stride_w = window.columns.stride;
  if constexpr (requires { options.dilation_h_factor; }) {
    options.dilation_h_factor = window.rows.dilation;
    options.dilation_w_factor = window.columns.dilation;
  }
  return options;
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Broadcasts two shapes.
Ints combined_shape(Ints a, Ints b);

}  // namespace twite::testing
