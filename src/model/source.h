// What the parts of the reader share: access to the model that is safe at any alignment.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/reader.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace twite {

// An absent vector reads as an empty one.
template <class T>
uint32_t size_of(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? vector->size() : 0;
}

// Only vectors of elements up to 4 bytes wide are sure to be aligned.
template <class T>
std::span<const T> span_of(const flatbuffers::Vector<T>* vector) {
  static_assert(sizeof(T) <= 4);
  return {vector != nullptr ? vector->data() : nullptr, size_of(vector)};
}

inline std::vector<int> vector_of(const flatbuffers::Vector<int32_t>* values) {
  const std::span<const int> span = span_of(values);
  return {span.begin(), span.end()};
}

// Null for an index that is out of range.
template <class Table>
const Table* table_at(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables,
                      uint32_t index) {
  return index < size_of(tables) ? tables->Get(index) : nullptr;
}

inline std::string_view text_of(const flatbuffers::Vector<uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline const char* text_of(const flatbuffers::String* text, const char* absent = "") {
  return text != nullptr ? text->c_str() : absent;
}

// An element of any width, at any alignment.
template <class T>
T element_at(const flatbuffers::Vector<T>& vector, size_t index) {
  T value = 0;
  std::memcpy(&value, vector.Data() + index * sizeof(T), sizeof(T));
  return value;
}

// A 64-bit field whose default is zero, at any alignment. `slot` is one of the table's VT_ names.
template <class Table>
int64_t wide_field(const Table& table, flatbuffers::voffset_t slot) {
  int64_t value = 0;
  const uint8_t* field = reinterpret_cast<const flatbuffers::Table&>(table).GetAddressOf(slot);
  if (field != nullptr) std::memcpy(&value, field, sizeof(value));
  return value;
}

// Calls `visit` with the values of a sparse level's segments or indices, if it has any.
template <class Visit>
void visit_indices(tflite::SparseIndexVector kind, const void* table, Visit visit) {
  if (table == nullptr) return;
  if (kind == tflite::SparseIndexVector_Int32Vector) {
    visit(static_cast<const tflite::Int32Vector*>(table)->values());
  } else if (kind == tflite::SparseIndexVector_Uint16Vector) {
    visit(static_cast<const tflite::Uint16Vector*>(table)->values());
  } else if (kind == tflite::SparseIndexVector_Uint8Vector) {
    visit(static_cast<const tflite::Uint8Vector*>(table)->values());
  }
}

// Finds the bytes that a model keeps either inside its FlatBuffer or after it. The data() of a
// result is null if there are none.
class Source {
 public:
  Source(const tflite::Model& model, const tflite::Allocation* allocation);

  Result<std::string_view> buffer(uint32_t index) const;
  Result<std::string_view> custom_options(const tflite::Operator& op) const;

 private:
  Result<std::string_view> data(const flatbuffers::Vector<uint8_t>* embedded, uint64_t offset,
                                uint64_t size) const;

  const tflite::Model& model_;
  std::string_view file_;
};

// Fails for a number that the format does not define.
Result<TfLiteType> read_type(tflite::TensorType type);

// `tensor_count` is that of the tensor's subgraph.
Result<TensorDescription> read_tensor(const tflite::Tensor& tensor, int tensor_count,
                                      const Source& source);

Result<OwnedQuantization> read_quantization(const tflite::QuantizationParameters& parameters,
                                            std::span<const int> shape, int tensor_count);

struct SparseLayout {
  OwnedSparsity sparsity;
  int64_t stored_values = 0;
};

// Every walk of the result stays inside its arrays and inside `shape`.
Result<SparseLayout> read_sparsity(const tflite::SparsityParameters& parameters,
                                   std::span<const int> shape);

// The struct for TfLiteNode::builtin_data, or null if the operator has none.
Result<Malloced<void>> read_options(const tflite::Operator& op, TfLiteBuiltinOperator code);

// The format of weights that a FULLY_CONNECTED node's `quant_spec` stands for.
Result<TfLiteFullyConnectedWeightsFormat> read_quant_spec(std::span<const uint8_t> stored);

// For a model whose subgraphs have been read.
Result<std::vector<SignatureDescription>> read_signatures(
    const tflite::Model& model, const std::vector<SubgraphDescription>& subgraphs);

// Checks the subgraph indices of control-flow operators: their range, recursion and depth.
Status check_subgraph_calls(const ModelDescription& model, int max_depth);

// Checks the counts and the ranks of a model that has subgraphs.
Status check_limits(const tflite::Model& model, const Limits& limits);

// Gives each subgraph its edges, if the metadata has them and they are well formed.
void read_control_edges(ModelDescription& model);

// A copy that TfLiteIntArrayFree releases.
template <class T>
TfLiteIntArray* new_int_array(const flatbuffers::Vector<T>* values) {
  TfLiteIntArray* array = must_allocate(TfLiteIntArrayCreate(static_cast<int>(size_of(values))));
  for (int i = 0; i < array->size; ++i) array->data[i] = static_cast<int>(element_at(*values, i));
  return array;
}

}  // namespace twite
