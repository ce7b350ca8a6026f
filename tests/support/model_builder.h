// Builds .tflite models for tests:
//
//   ModelBuilder builder;
//   const int x = builder.input(kTfLiteFloat32, {1, 4});
//   const int bias = builder.constant<float>({4}, {1, 2, 3, 4});
//   const int y = builder.output(kTfLiteFloat32, {1, 4});
//   builder.op(tflite::BuiltinOperator_ADD, {x, bias}, {y}, tflite::AddOptionsT());
//   const std::string bytes = builder.bytes();
//
// For anything else, such as a fault, edit the schema's objects through `model` and `tensor_at`.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/c_api_types.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/type_to_tflitetype.h"

namespace twite::testing {

class ModelBuilder {
 public:
  using Ints = std::vector<int>;
  using Names = std::map<std::string, int>;

  ModelBuilder();
  ModelBuilder(ModelBuilder&&) noexcept;
  ModelBuilder& operator=(ModelBuilder&&) noexcept;
  ~ModelBuilder();

  // Each adds a tensor to the current subgraph and returns its index. A -1 in `shape` goes into the
  // signature and leaves a 1.
  int tensor(TfLiteType type, const Ints& shape, const std::string& name = "");
  int input(TfLiteType type, const Ints& shape, const std::string& name = "");
  int output(TfLiteType type, const Ints& shape, const std::string& name = "");
  int variable(TfLiteType type, const Ints& shape, const std::string& name = "");
  int constant(TfLiteType type, const Ints& shape, std::string_view bytes);
  int strings(const Ints& shape, const std::vector<std::string>& values);
  template <class T>
  int constant(const Ints& shape, const std::vector<T>& values) {
    return constant(tflite::typeToTfLiteType<T>(), shape,
                    {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }

  // Both return `tensor`, so that they can wrap the call that made it.
  int quantize(int tensor, float scale, int zero_point = 0);
  int quantize_channels(int tensor, const std::vector<float>& scales, int axis);

  // Each appends an operator to the current subgraph and returns its index.
  int op(tflite::BuiltinOperator code, const Ints& inputs, const Ints& outputs, int version = 1);
  int custom_op(const std::string& name, const Ints& inputs, const Ints& outputs,
                std::string_view options = {}, int version = 1);
  template <class Options, class Table = typename Options::TableType>
  int op(tflite::BuiltinOperator code, const Ints& inputs, const Ints& outputs, Options options,
         int version = 1) {
    const int index = op(code, inputs, outputs, version);
    if constexpr (tflite::BuiltinOptionsTraits<Table>::enum_value != tflite::BuiltinOptions_NONE) {
      operator_at(index).builtin_options.Set(std::move(options));
    } else {
      operator_at(index).builtin_options_2.Set(std::move(options));
    }
    return index;
  }

  // Adds a subgraph, makes it the current one and returns its index. Subgraph 0 exists at the
  // start.
  int begin_subgraph(const std::string& name = "");
  // Names tensors of the current subgraph.
  void signature(const std::string& key, const Names& inputs, const Names& outputs);
  void metadata(const std::string& name, std::string_view bytes);

  tflite::ModelT& model() { return *model_; }
  tflite::SubGraphT& subgraph() { return *model_->subgraphs.back(); }
  tflite::TensorT& tensor_at(int index) { return *subgraph().tensors.at(index); }
  tflite::OperatorT& operator_at(int index) { return *subgraph().operators.at(index); }

  // The file. Keep the string alive for as long as a FlatBufferModel borrows it.
  std::string bytes() const;

 private:
  uint32_t add_buffer(std::string_view bytes);
  int add_operator(const tflite::OperatorCodeT& code, const Ints& inputs, const Ints& outputs);

  std::unique_ptr<tflite::ModelT> model_;
};

}  // namespace twite::testing
