#include "graph_edits.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "model/source.h"
#include "model/tensor_type.h"

namespace twite::fuzz {
namespace {

constexpr int64_t kMaxConstantBytes = 2048;

float telling_float(Random& random) {
  using Float = std::numeric_limits<float>;
  if (random.one_in(2)) return random.real(-4, 4);
  return random.pick({0.0F, 1.0F, -1.0F, 1 / 128.0F, 1 / 256.0F, 1 / 32768.0F, 1e-20F, 1e20F, 3e9F,
                      Float::denorm_min(), Float::max(), Float::infinity(), Float::quiet_NaN()});
}

template <class Container>
auto& any_of(Random& random, Container& items) {
  return items[random.bits() % items.size()];
}

// Replaces, inserts or erases one entry.
void edit_list(Random& random, std::vector<int32_t>& list, int32_t value) {
  const auto at = list.begin() + random.between(0, static_cast<int>(list.size()));
  if (at == list.end() || random.one_in(6)) {
    list.insert(at, value);
  } else if (random.one_in(5)) {
    list.erase(at);
  } else {
    *at = value;
  }
}

// Each edit concerns one subgraph, and most of them one of its tensors.
class Editor {
 public:
  Editor(Random& random, tflite::ModelT& model, tflite::SubGraphT& graph)
      : random_(random),
        model_(model),
        graph_(graph),
        index_(any_tensor()),
        tensor_(*graph.tensors[index_]) {}

  void edit() {
    const auto change =
        random_.pick({&Editor::shape, &Editor::shape, &Editor::length_everywhere,
                      &Editor::length_everywhere, &Editor::type, &Editor::type_everywhere,
                      &Editor::quantization, &Editor::value, &Editor::value, &Editor::role,
                      &Editor::ends, &Editor::wiring, &Editor::opcode, &Editor::repeat_node});
    (this->*change)();
  }

 private:
  int any_tensor() { return random_.between(0, static_cast<int>(graph_.tensors.size()) - 1); }

  tflite::TensorType any_type() {
    return static_cast<tflite::TensorType>(random_.between(0, tflite::TensorType_MAX));
  }

  int32_t any_length() { return telling_integer(random_) & INT32_MAX; }

  std::vector<uint8_t>* data_of(const tflite::TensorT& tensor) {
    const bool has_buffer = tensor.buffer > 0 && tensor.buffer < model_.buffers.size();
    return has_buffer ? &model_.buffers[tensor.buffer]->data : nullptr;
  }

  // Repeats or cuts a constant's bytes and its scales to suit a new shape or type.
  void refit(tflite::TensorT& tensor) {
    if (tensor.quantization && tensor.quantization->scale.size() > 1) refit_scales(tensor);
    std::vector<uint8_t>* data = data_of(tensor);
    const Result<TfLiteType> type = read_type(tensor.type);
    if (!data || data->empty() || !type.ok() || *type == kTfLiteString || tensor.sparsity) return;
    int64_t bits = type_bits(*type);
    for (const int length : tensor.shape) bits = std::clamp<int64_t>(bits * length, 0, INT32_MAX);
    const size_t old_size = data->size();
    data->resize(std::min((bits + 7) / 8, kMaxConstantBytes));
    for (size_t i = old_size; i < data->size(); ++i) (*data)[i] = (*data)[i - old_size];
  }

  static void refit_scales(tflite::TensorT& tensor) {
    tflite::QuantizationParametersT& levels = *tensor.quantization;
    if (static_cast<size_t>(levels.quantized_dimension) >= tensor.shape.size()) return;
    const int count = std::clamp(tensor.shape[levels.quantized_dimension], 1, 128);
    levels.scale.resize(count, float{levels.scale[0]});
    levels.zero_point.resize(count);
  }

  void shape() {
    edit_list(random_, random_.one_in(12) ? tensor_.shape_signature : tensor_.shape,
              random_.one_in(12) ? -1 : any_length());
    refit(tensor_);
  }

  // Lengths that were equal stay so, which gets an extreme one past an operator's checks.
  void length_everywhere() {
    if (tensor_.shape.empty()) return;
    const int32_t from = any_of(random_, tensor_.shape);
    const int32_t to = any_length();
    for (const auto& tensor : graph_.tensors) {
      std::replace(tensor->shape.begin(), tensor->shape.end(), from, to);
      refit(*tensor);
    }
  }

  void type() {
    tensor_.type = any_type();
    refit(tensor_);
  }

  void type_everywhere() {
    const tflite::TensorType from = tensor_.type;
    const tflite::TensorType to = any_type();
    const bool quantizes = random_.one_in(2);
    for (const auto& tensor : graph_.tensors) {
      if (tensor->type != from) continue;
      tensor->type = to;
      if (quantizes) levels_of(*tensor);
      refit(*tensor);
    }
  }

  static tflite::QuantizationParametersT& levels_of(tflite::TensorT& tensor) {
    auto& levels = tensor.quantization;
    if (!levels) levels = std::make_unique<tflite::QuantizationParametersT>();
    if (levels->scale.empty()) levels->scale = {1 / 128.0F};
    levels->zero_point.resize(levels->scale.size());
    return *levels;
  }

  void quantization() {
    tflite::QuantizationParametersT& levels = levels_of(tensor_);
    switch (random_.between(0, 5)) {
      case 0:
        return tensor_.quantization.reset();
      case 1:
        levels.quantized_dimension = random_.between(0, 4);
        return refit_scales(tensor_);
      case 2:
      case 3:
        any_of(random_, levels.zero_point) = telling_integer(random_);
        return;
      default:
        any_of(random_, levels.scale) = telling_float(random_);
    }
  }

  void value() {
    std::vector<uint8_t>* data = data_of(tensor_);
    for (int tries = 0; tries < 4 && !data; ++tries) data = data_of(*graph_.tensors[any_tensor()]);
    if (data) poke(random_, data->data(), data->size());
  }

  // Among constant, input and variable.
  void role() {
    std::erase(graph_.inputs, index_);
    const bool was_constant = data_of(tensor_) != nullptr;
    tensor_.buffer = 0;
    tensor_.is_variable = random_.one_in(5);
    if (tensor_.is_variable) return;
    if (was_constant) return graph_.inputs.push_back(index_);
    tensor_.buffer = model_.buffers.size();
    model_.buffers.push_back(std::make_unique<tflite::BufferT>());
    model_.buffers.back()->data = {static_cast<uint8_t>(random_.between(0, 3)), 0, 0, 0};
    refit(tensor_);
  }

  void ends() { edit_list(random_, random_.one_in(2) ? graph_.inputs : graph_.outputs, index_); }

  void wiring() {
    if (graph_.operators.empty()) return;
    tflite::OperatorT& op = *any_of(random_, graph_.operators);
    edit_list(random_, *random_.pick({&op.inputs, &op.inputs, &op.outputs, &op.intermediates}),
              random_.one_in(4) ? -1 : index_);
  }

  void opcode() {
    if (model_.operator_codes.empty()) return;
    tflite::OperatorCodeT& code = *any_of(random_, model_.operator_codes);
    code.deprecated_builtin_code = 0;
    code.version = 1;
    code.builtin_code =
        static_cast<tflite::BuiltinOperator>(random_.between(0, tflite::BuiltinOperator_MAX));
  }

  // The copy writes new tensors, and may read what the original wrote.
  void repeat_node() {
    if (graph_.operators.empty()) return;
    auto op = std::make_unique<tflite::OperatorT>(*any_of(random_, graph_.operators));
    if (!op->inputs.empty() && !op->outputs.empty() && !random_.one_in(3)) {
      op->inputs[0] = op->outputs[0];
      if (random_.one_in(2)) std::erase(graph_.outputs, op->outputs[0]);
    }
    for (int32_t& output : op->outputs) {
      if (static_cast<size_t>(output) >= graph_.tensors.size()) continue;
      graph_.tensors.push_back(std::make_unique<tflite::TensorT>(*graph_.tensors[output]));
      output = static_cast<int32_t>(graph_.tensors.size()) - 1;
      graph_.outputs.push_back(output);
    }
    graph_.operators.push_back(std::move(op));
  }

  Random& random_;
  tflite::ModelT& model_;
  tflite::SubGraphT& graph_;
  const int index_;
  tflite::TensorT& tensor_;
};

template <class T>
void move_to_end(std::vector<T>& to, std::vector<T>& from) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
}

// Without the schema's help, a field is known only by its place. What looks like the offset of a
// short vector is followed.
void edit_field(Random& random, uint8_t* field, const uint8_t* end) {
  const auto word_at = [&](const uint8_t* at) {
    uint32_t word = 0;
    if (end - at >= 4 && reinterpret_cast<uintptr_t>(at) % 4 == 0) std::memcpy(&word, at, 4);
    return word;
  };
  if (const uint32_t offset = word_at(field); offset >= 4 && offset < end - field) {
    uint8_t* vector = field + offset;
    const size_t length = word_at(vector);
    if (length > 0 && length <= 16) {
      return poke(random, vector + 4, std::min<size_t>(8 * length, end - vector - 4));
    }
  }
  if (reinterpret_cast<uintptr_t>(field) % 4 == 0 && end - field >= 4) {
    poke(random, field, 4);
  } else {
    *field = random.between(0, 6);
  }
}

}  // namespace

int32_t telling_integer(Random& random) {
  if (!random.one_in(3)) return random.between(0, 9);
  return random.pick(
      {-1,       -1,   -2,  -3,   15,    16,     17,    32,    33,      64,        65,
       127,      -128, 255, 1000, 32767, -32768, 46341, 65536, 1 << 30, INT32_MAX, INT32_MAX - 1,
       INT32_MIN});
}

void poke(Random& random, uint8_t* bytes, size_t size) {
  const size_t width = random.pick({1, 4, 4, 4, 4, 8});
  if (size < width) return;
  int64_t value = telling_integer(random);
  if (width == 8 && random.one_in(3)) value = random.pick({INT64_MIN, INT64_MAX, int64_t{1} << 32});
  if (width == 4 && random.one_in(4)) {
    const float real = telling_float(random);
    std::memcpy(&value, &real, sizeof(real));
  }
  std::memcpy(bytes + random.bits() % (size / width) * width, &value, width);
}

void edit_graph(Random& random, tflite::ModelT& model) {
  if (model.subgraphs.empty() || model.buffers.empty()) return;
  tflite::SubGraphT& graph = *any_of(random, model.subgraphs);
  if (!graph.tensors.empty()) Editor(random, model, graph).edit();
}

void append_graph(tflite::ModelT& model, tflite::ModelT other) {
  if (model.subgraphs.empty() || other.subgraphs.empty()) return;
  tflite::SubGraphT& graph = *model.subgraphs[0];
  tflite::SubGraphT& tail = *other.subgraphs[0];
  if (graph.outputs.empty() || tail.inputs.empty()) return;
  const auto renumber = [&, joint = tail.inputs[0]](std::vector<int32_t>& tensors) {
    for (int32_t& tensor : tensors) {
      if (tensor < 0) continue;
      tensor = tensor == joint ? graph.outputs[0] : tensor + graph.tensors.size();
    }
  };
  for (const auto& op : tail.operators) {
    op->opcode_index += model.operator_codes.size();
    for (auto* tensors : {&op->inputs, &op->outputs, &op->intermediates}) renumber(*tensors);
  }
  tail.inputs.erase(tail.inputs.begin());
  renumber(tail.inputs);
  renumber(tail.outputs);
  for (const auto& tensor : tail.tensors) {
    if (tensor->buffer != 0) tensor->buffer += model.buffers.size();
  }
  graph.outputs = tail.outputs;
  move_to_end(graph.inputs, tail.inputs);
  move_to_end(graph.tensors, tail.tensors);
  move_to_end(graph.operators, tail.operators);
  move_to_end(model.buffers, other.buffers);
  move_to_end(model.operator_codes, other.operator_codes);
}

void edit_option(Random& random, std::string& file) {
  const auto* graphs = tflite::GetModel(file.data())->subgraphs();
  if (size_of(graphs) == 0) return;
  const auto* ops = graphs->Get(random.bits() % graphs->size())->operators();
  if (size_of(ops) == 0) return;
  const tflite::Operator& op = *ops->Get(random.bits() % ops->size());
  if (const auto* custom = op.custom_options(); size_of(custom) > 0) {
    const_cast<uint8_t*>(custom->data())[random.bits() % custom->size()] = telling_integer(random);
    return;
  }
  const auto* table = static_cast<const flatbuffers::Table*>(
      op.builtin_options() ? op.builtin_options() : op.builtin_options_2());
  if (table == nullptr) return;
  const int fields = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table->GetVTable()) / 2 - 2;
  if (fields <= 0) return;
  const uint8_t* field =
      table->GetAddressOf(flatbuffers::FieldIndexToOffset(random.between(0, fields - 1)));
  const auto* end = reinterpret_cast<const uint8_t*>(file.data() + file.size());
  if (field != nullptr) edit_field(random, const_cast<uint8_t*>(field), end);
}

}  // namespace twite::fuzz
