// What new shapes and long loops cost.

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "measuring.h"
#include "support/model_builder.h"
#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/kernels/register.h"

namespace {

using twite::bench::cpu_milliseconds;
using twite::bench::require;
using twite::bench::resident_kilobytes;
using twite::testing::ModelBuilder;
using Ints = ModelBuilder::Ints;

class Runner {
 public:
  explicit Runner(const ModelBuilder& builder)
      : file_(builder.bytes()),
        model_(tflite::FlatBufferModel::BuildFromBuffer(file_.data(), file_.size())) {
    require(model_ && tflite::InterpreterBuilder(*model_, resolver_)(&interpreter_) == kTfLiteOk,
            "loading");
  }

  void resize(const Ints& shape) {
    require(interpreter_->ResizeInputTensor(interpreter_->inputs()[0], shape) == kTfLiteOk &&
                interpreter_->AllocateTensors() == kTfLiteOk,
            "resizing");
  }

  void invoke() {
    TfLiteTensor* input = interpreter_->input_tensor(0);
    std::memset(input->data.data, 0, input->bytes);
    require(interpreter_->Invoke() == kTfLiteOk, "Invoke");
  }

 private:
  std::string file_;
  std::unique_ptr<tflite::FlatBufferModel> model_;
  tflite::ops::builtin::BuiltinOpResolver resolver_;
  std::unique_ptr<tflite::Interpreter> interpreter_;
};

// Appends a node whose result has no shape in the file.
template <class... Options>
int apply(ModelBuilder& builder, TfLiteType type, tflite::BuiltinOperator code, const Ints& inputs,
          Options... options) {
  const int result = builder.tensor(type, {});
  builder.op(code, inputs, {result}, options...);
  return result;
}

int add(ModelBuilder& builder, int a, int b, TfLiteType type = kTfLiteFloat32) {
  return apply(builder, type, tflite::BuiltinOperator_ADD, {a, b}, tflite::AddOptionsT());
}

// With float16 weights, all of which have both bytes equal to `filler`.
int dense(ModelBuilder& builder, int x, int width, char filler) {
  const int halves = builder.constant(kTfLiteFloat16, {width, width},
                                      std::string(size_t{2} * width * width, filler));
  const int weights = apply(builder, kTfLiteFloat32, tflite::BuiltinOperator_DEQUANTIZE, {halves});
  return apply(builder, kTfLiteFloat32, tflite::BuiltinOperator_FULLY_CONNECTED, {x, weights, -1},
               tflite::FullyConnectedOptionsT());
}

constexpr int kLayers = 16;

ModelBuilder dense_layers(int width) {
  ModelBuilder builder;
  int x = builder.input(kTfLiteFloat32, {-1, -1, width});
  for (char layer = 1; layer <= kLayers; ++layer) {
    x = apply(builder, kTfLiteFloat32, tflite::BuiltinOperator_TANH,
              {dense(builder, x, width, layer)});
  }
  builder.subgraph().outputs = {x};
  return builder;
}

// The largest shape comes first, so that what grows afterwards is the plans.
void measure_memory() {
  constexpr int kSide = 100;
  constexpr int kWidth = 8;
  Runner runner(dense_layers(kWidth));
  std::vector<int> order(size_t{kSide} * kSide);
  std::iota(order.rbegin(), order.rend(), 0);
  std::shuffle(order.begin() + 1, order.end(), std::minstd_rand());
  long first = 0;
  for (int done = 1; done <= order.size(); ++done) {
    runner.resize({order[done - 1] / kSide + 1, order[done - 1] % kSide + 1, kWidth});
    runner.invoke();
    if (done == 1) first = resident_kilobytes();
    if (done == 100 || done == 1000 || done % 5000 == 0)
      std::printf("%6d shapes add %6ld KiB\n", done, resident_kilobytes() - first);
  }
}

void measure_planning(int width) {
  constexpr int kLengths = 64;
  Runner runner(dense_layers(width));
  runner.resize({1, kLengths + 1, width});
  const auto microseconds_for_each = [&] {
    const double start = cpu_milliseconds();
    for (int length = kLengths; length > 0; --length) runner.resize({1, length, width});
    return 1e3 * (cpu_milliseconds() - start) / kLengths;
  };
  const double fresh = microseconds_for_each();
  std::printf("%6.1f MiB of weights: %.0f us for a new shape, %.1f us for a known one\n",
              2.0 * kLayers * width * width / (1 << 20), fresh, microseconds_for_each());
}

// The tensors of a recurrent layer's loop.
struct LoopState {
  static LoopState inputs_of_new_subgraph(ModelBuilder& builder, int width) {
    builder.begin_subgraph();
    return {builder.input(kTfLiteInt32, {1}), builder.input(kTfLiteInt32, {1}),
            builder.input(kTfLiteFloat32, {-1, width}), builder.input(kTfLiteFloat32, {1, width}),
            builder.input(kTfLiteFloat32, {-1, width})};
  }
  Ints all() const { return {step, steps, x, hidden, y}; }

  int step, steps, x, hidden, y;
};

// hidden = tanh(W x[step] + U hidden), and y[step] = hidden, as TensorFlow's converter writes it.
void add_recurrent_body(ModelBuilder& builder, int width) {
  const LoopState old = LoopState::inputs_of_new_subgraph(builder, width);
  const auto ints = [&](const Ints& values) {
    return builder.constant({static_cast<int>(values.size())}, values);
  };
  const auto join = [&](TfLiteType type, const Ints& parts) {
    return apply(builder, type, tflite::BuiltinOperator_CONCATENATION, parts,
                 tflite::ConcatenationOptionsT());
  };
  const auto slice = [&](int begin, int size) {
    return apply(builder, kTfLiteFloat32, tflite::BuiltinOperator_SLICE, {old.y, begin, size});
  };
  LoopState next = old;
  next.step = add(builder, old.step, ints({1}), kTfLiteInt32);
  const int row = apply(builder, kTfLiteFloat32, tflite::BuiltinOperator_GATHER, {old.x, old.step},
                        tflite::GatherOptionsT());
  const int sum = add(builder, dense(builder, row, width, 1), dense(builder, old.hidden, width, 2));
  next.hidden = apply(builder, kTfLiteFloat32, tflite::BuiltinOperator_TANH, {sum});
  const auto as_list = [&](int index, int rest) {
    const int first =
        apply(builder, kTfLiteInt32, tflite::BuiltinOperator_RESHAPE, {index, ints({1})});
    return join(kTfLiteInt32, {first, ints({rest})});
  };
  next.y = join(kTfLiteFloat32, {slice(ints({0, 0}), as_list(old.step, -1)), next.hidden,
                                 slice(as_list(next.step, 0), ints({-1, -1}))});
  builder.subgraph().outputs = next.all();
}

ModelBuilder recurrent_layer(int steps, int width) {
  ModelBuilder builder;
  const int x = builder.input(kTfLiteFloat32, {steps, width});
  const LoopState first{builder.constant<int>({1}, {0}), builder.constant<int>({1}, {steps}), x,
                        builder.constant({1, width}, std::vector<float>(width)), x};
  const LoopState last{builder.tensor(kTfLiteInt32, {}), builder.tensor(kTfLiteInt32, {}),
                       builder.tensor(kTfLiteFloat32, {}), builder.tensor(kTfLiteFloat32, {}),
                       builder.output(kTfLiteFloat32, {})};
  tflite::WhileOptionsT loop;
  loop.cond_subgraph_index = 1;
  loop.body_subgraph_index = 2;
  builder.op(tflite::BuiltinOperator_WHILE, first.all(), last.all(), loop);
  const LoopState tested = LoopState::inputs_of_new_subgraph(builder, width);
  builder.op(tflite::BuiltinOperator_LESS, {tested.step, tested.steps},
             {builder.output(kTfLiteBool, {1})});
  add_recurrent_body(builder, width);
  return builder;
}

// The best of five rounds of 100,000 steps.
double loop_milliseconds(int steps) {
  constexpr int kWidth = 64;
  Runner runner(recurrent_layer(steps, kWidth));
  runner.resize({steps, kWidth});
  const int runs = 100'000 / steps;
  double best = 1e30;
  for (int round = 0; round < 5; ++round) {
    const double start = cpu_milliseconds();
    for (int run = 0; run < runs; ++run) runner.invoke();
    best = std::min(best, (cpu_milliseconds() - start) / runs);
  }
  return best;
}

}  // namespace

int main() {
  measure_memory();
  for (const int width : {64, 256, 1024, 2048}) measure_planning(width);
  double before = loop_milliseconds(10);
  for (const int steps : {100, 1000, 10'000}) {
    const double now = loop_milliseconds(steps);
    std::printf("%6d steps take %7.3f ms: %.1fx a tenth of them\n", steps, now, now / before);
    before = now;
  }
}
