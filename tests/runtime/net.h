// A hand-built graph of toy kernels that record what happens to them.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/recording_reporter.h"
#include "tensorflow/lite/interpreter.h"

#define ASSERT_OK(call) ASSERT_EQ(call, kTfLiteOk)
#define EXPECT_OK(call) EXPECT_EQ(call, kTfLiteOk)

namespace twite::testing {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using List = std::vector<int>;
using Log = std::vector<std::string>;
using Step = std::function<TfLiteStatus(TfLiteContext*, TfLiteNode*)>;

List list_of(const TfLiteIntArray* array);
std::shared_ptr<TfLiteIntArray> array_of(const List& values);
TfLiteTensor& input_of(TfLiteContext* context, TfLiteNode* node, int position = 0);
TfLiteTensor& output_of(TfLiteContext* context, TfLiteNode* node, int position = 0);
TfLiteStatus resize(TfLiteContext* context, TfLiteTensor& tensor, const List& dims);
void fill(TfLiteTensor& tensor, float value);
std::vector<float> values_of(const TfLiteTensor& tensor);

// Gives each output the shape of the first input.
TfLiteStatus copy_shape(TfLiteContext* context, TfLiteNode* node);
// Fills each output with one more than the sum of the inputs' last elements.
TfLiteStatus add_one(TfLiteContext* context, TfLiteNode* node);
Step returning(TfLiteStatus status);
// Runs `action`, then `next`.
Step before(const std::function<void(TfLiteContext*, TfLiteNode*)>& action, const Step& next);

struct Kernel {
  // The output becomes dynamic, with as many elements as the input's first value says.
  void make_dynamic();

  Step prepare = copy_shape;
  Step invoke = add_one;
  int prepares = 0;
  int invokes = 0;
  std::string name;
  Log* log = nullptr;
};

// All tensors start as float32 of shape [2].
class Net {
 public:
  Net(int tensors, const List& inputs, const List& outputs);
  // Node i reads tensor i and writes tensor i + 1.
  explicit Net(int length);

  // Returns the index of a new subgraph, to which later nodes go.
  int add_subgraph(int tensors, const List& inputs, const List& outputs);
  // The kernel is named "n" and its number among all of the net's.
  Kernel& add_node(const List& inputs, const List& outputs, int code = kCustom,
                   uint64_t in_place_hints = 0);
  void define(int tensor, TfLiteType type, const List& dims, bool is_variable = false);
  void make_constant(int tensor);

  // Fills the first input, invokes, and gives the first output. Empty if Invoke fails.
  std::vector<float> run(float input);

  tflite::Interpreter* operator->() { return interpreter.get(); }
  Kernel& operator[](int index) { return kernels_.at(index); }
  List dims(int tensor) { return list_of(interpreter->tensor(tensor)->dims); }
  void* data(int tensor) { return interpreter->tensor(tensor)->data.data; }
  std::string errors() { return reporter_.take(); }

  // "prepare n0", "invoke n0", "free n0", in the order they happened.
  Log log;

 private:
  static constexpr int kCustom = 32;

  tflite::Subgraph& current() { return *interpreter->subgraph(interpreter->subgraphs_size() - 1); }
  void add_tensors(int tensors, const List& inputs, const List& outputs);

  RecordingReporter reporter_;
  std::deque<Kernel> kernels_;

 public:
  // Last, so that it is destroyed before what its kernels use.
  std::unique_ptr<tflite::Interpreter> interpreter;
};

}  // namespace twite::testing
