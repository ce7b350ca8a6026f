// How loading grows with the size of a model, and whether memory grows with use.
//
//   scale_bench [FOLDER]
//
// FOLDER takes a sparse file of 3 GiB for a moment. By default it is /tmp.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "measuring.h"
#include "support/sample_models.h"
#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/kernels/register.h"

namespace {

using twite::bench::cpu_milliseconds;
using twite::bench::require;
using twite::bench::resident_kilobytes;
using twite::testing::ModelBuilder;

// A custom operator whose output keeps the shape that the file gives it.
constexpr TfLiteRegistration kNothing = {
    .invoke = [](TfLiteContext*, TfLiteNode*) { return kTfLiteOk; }};

// One whose output gets that shape only when it runs.
constexpr TfLiteRegistration kLate = {
    .prepare =
        [](TfLiteContext* context, TfLiteNode* node) {
          tflite::SetTensorToDynamic(tflite::GetOutput(context, node, 0));
          return kTfLiteOk;
        },
    .invoke =
        [](TfLiteContext* context, TfLiteNode* node) {
          TfLiteTensor* output = tflite::GetOutput(context, node, 0);
          return context->ResizeTensor(context, output, TfLiteIntArrayCopy(output->dims));
        }};

struct Loaded {
  explicit Loaded(const std::string& file)
      : Loaded(tflite::FlatBufferModel::BuildFromBuffer(file.data(), file.size())) {}
  explicit Loaded(std::unique_ptr<tflite::FlatBufferModel> loaded) : model(std::move(loaded)) {
    resolver.AddCustom("Nothing", &kNothing);
    resolver.AddCustom("Late", &kLate);
    require(model && tflite::InterpreterBuilder(*model, resolver)(&interpreter) == kTfLiteOk &&
                interpreter->AllocateTensors() == kTfLiteOk,
            "loading");
  }

  std::unique_ptr<tflite::FlatBufferModel> model;
  tflite::ops::builtin::BuiltinOpResolver resolver;
  std::unique_ptr<tflite::Interpreter> interpreter;
};

const ModelBuilder::Ints kImage = {1, 4, 4, 16};

int add_sum(ModelBuilder& builder, int a, int b) {
  const int sum = builder.tensor(kTfLiteFloat32, kImage);
  builder.op(tflite::BuiltinOperator_ADD, {a, b}, {sum}, tflite::AddOptionsT());
  return sum;
}

// Residual blocks in one partition. Each has weights of its own.
int residual_layers(ModelBuilder& builder, int value, int nodes) {
  tflite::FullyConnectedOptionsT options;
  options.keep_num_dims = true;
  for (int i = 0; i < nodes / 2; ++i) {
    const int weights = builder.constant({16, 16}, std::vector(256, 1 / static_cast<float>(i + 1)));
    const int product = builder.tensor(kTfLiteFloat32, kImage);
    builder.op(tflite::BuiltinOperator_FULLY_CONNECTED, {value, weights, -1}, {product}, options);
    value = add_sum(builder, value, product);
  }
  return value;
}

// Each could be computed in three ways.
int convolutions(ModelBuilder& builder, int value, int nodes) {
  const int filter = builder.constant({16, 3, 3, 16}, std::vector(16 * 9 * 16, 0.01F));
  const int bias = builder.constant({16}, std::vector(16, 0.0F));
  tflite::Conv2DOptionsT options;
  options.stride_h = options.stride_w = 1;
  for (int i = 0; i < nodes; ++i) {
    const int result = builder.tensor(kTfLiteFloat32, kImage);
    builder.op(tflite::BuiltinOperator_CONV_2D, {value, filter, bias}, {result}, options);
    value = result;
  }
  return value;
}

// Half of all values are alive at once.
int wide_fan(ModelBuilder& builder, int value, int nodes) {
  std::vector<int> branches(nodes / 2);
  for (int& branch : branches) branch = add_sum(builder, value, value);
  for (const int branch : branches) value = add_sum(builder, value, branch);
  return value;
}

// The delegate leaves every other node, and so makes a partition for each of the rest.
int many_partitions(ModelBuilder& builder, int value, int nodes) {
  for (int i = 0; i < nodes / 2; ++i) {
    const int other = builder.tensor(kTfLiteFloat32, kImage);
    builder.custom_op("Nothing", {value}, {other});
    value = add_sum(builder, other, other);
  }
  return value;
}

// Memory is planned in a stage after each dynamic node, and every stage stays alive until the end.
int dynamic_stages(ModelBuilder& builder, int value, int nodes) {
  std::vector<int> kept(nodes / 3);
  for (int& sum : kept) {
    const int late = builder.tensor(kTfLiteFloat32, kImage);
    builder.custom_op("Late", {value}, {late});
    value = sum = add_sum(builder, late, late);
  }
  for (const int sum : kept) value = add_sum(builder, value, sum);
  return value;
}

using Layers = int (*)(ModelBuilder&, int, int);

// From the bytes to the first answer, the best of three.
double load_milliseconds(Layers layers, int nodes) {
  ModelBuilder builder;
  const int result = layers(builder, builder.input(kTfLiteFloat32, kImage), nodes);
  builder.subgraph().outputs = {result};
  const std::string file = builder.bytes();
  double best = 1e30;
  for (int round = 0; round < 3; ++round) {
    const double start = cpu_milliseconds();
    const Loaded loaded(file);
    require(loaded.interpreter->Invoke() == kTfLiteOk, "Invoke");
    best = std::min(best, cpu_milliseconds() - start);
  }
  return best;
}

void measure_growth(const char* name, Layers layers) {
  const double small = load_milliseconds(layers, 10'000);
  const double large = load_milliseconds(layers, 100'000);
  std::printf("%-18s 10,000 nodes %6.1f ms, 100,000 nodes %7.1f ms: %.1fx\n", name, small, large,
              large / small);
}

void measure_invokes(const char* name, const ModelBuilder& builder, void (*feed)(void*, int)) {
  const std::string file = builder.bytes();
  const Loaded loaded(file);
  long settled = 0;
  for (int i = 0; i < 1'000'000; ++i) {
    if (i == 1000) settled = resident_kilobytes();
    feed(loaded.interpreter->input_tensor(0)->data.data, i);
    require(loaded.interpreter->Invoke() == kTfLiteOk, "Invoke");
  }
  std::printf("%-18s a million invokes add %ld KiB\n", name, resident_kilobytes() - settled);
}

// Looks up the last row of a table that lies after the FlatBuffer.
void measure_huge_model(const std::string& folder) {
  constexpr int kRows = 3 << 18;
  constexpr int kWidth = 1024;
  constexpr int64_t kOffset = 1 << 16;
  constexpr int64_t kBytes = int64_t{kRows} * kWidth * sizeof(float);
  ModelBuilder builder;
  const int table = builder.constant(kTfLiteFloat32, {kRows, kWidth}, "?");
  tflite::BufferT& buffer = *builder.model().buffers[builder.tensor_at(table).buffer];
  buffer = {.offset = kOffset, .size = kBytes};
  builder.op(tflite::BuiltinOperator_GATHER, {table, builder.input(kTfLiteInt32, {1})},
             {builder.output(kTfLiteFloat32, {1, kWidth})}, tflite::GatherOptionsT());

  std::string path = folder + "/twite-scale-XXXXXX";
  const int file = mkstemp(path.data());
  const int reader = open(path.c_str(), O_RDONLY);
  require(file >= 0 && reader >= 0 && unlink(path.c_str()) == 0, "making a file");
  const std::string head = builder.bytes();
  const float last = 42;
  require(write(file, head.data(), head.size()) > 0 &&
              pwrite64(file, &last, sizeof(last), kOffset + kBytes - sizeof(last)) > 0,
          "writing the file");
  close(file);  // A file that is open for writing would be copied.

  const long resident = resident_kilobytes();
  const double start = cpu_milliseconds();
  const Loaded loaded(tflite::FlatBufferModel::BuildFromFileDescriptor(reader));
  *loaded.interpreter->typed_input_tensor<int32_t>(0) = kRows - 1;
  require(loaded.interpreter->Invoke() == kTfLiteOk &&
              loaded.interpreter->typed_output_tensor<float>(0)[kWidth - 1] == last,
          "reading the last weight");
  std::printf("%-18s first answer in %.1f ms and %ld KiB\n", "3 GiB of weights",
              cpu_milliseconds() - start, resident_kilobytes() - resident);
  close(reader);
}

}  // namespace

int main(int argc, char** argv) {
  if (sizeof(void*) >= 8) measure_huge_model(argc > 1 ? argv[1] : "/tmp");
  measure_growth("residual layers", residual_layers);
  measure_growth("convolutions", convolutions);
  measure_growth("a wide fan", wide_fan);
  measure_growth("many partitions", many_partitions);
  measure_growth("dynamic stages", dynamic_stages);
  measure_invokes("a classifier", twite::testing::small_classifier(),
                  [](void* input, int i) { *static_cast<float*>(input) = static_cast<float>(i); });
  measure_invokes("a loop", twite::testing::doubling_loop(), [](void* input, int i) {
    *static_cast<float*>(input) = static_cast<float>(100 + i % 900);
  });
  measure_invokes("dynamic strings", twite::testing::repeated_words(),
                  [](void* input, int i) { *static_cast<int32_t*>(input) = i % 20; });
}
