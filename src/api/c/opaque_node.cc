// The node functions of c_api_opaque.h.

#include <algorithm>

#include "api/c/boundary.h"
#include "api/c/opaque.h"

using twite::plain;

namespace {

using List = TfLiteIntArray* TfLiteNode::*;

int size_of(const TfLiteOpaqueNode* node, List list) {
  return node && plain(node)->*list ? (plain(node)->*list)->size : 0;
}

int index_at(const TfLiteOpaqueNode* node, List list, int position) {
  const bool exists = position >= 0 && position < size_of(node, list);
  return exists ? (plain(node)->*list)->data[position] : -1;
}

TfLiteStatus get_list(const TfLiteOpaqueNode* node, List list, const int** indices, int* count) {
  if (node == nullptr) return kTfLiteError;
  const TfLiteIntArray* array = plain(node)->*list;
  return twite::hand_out(array ? array->data : nullptr, size_of(node, list), indices, count);
}

}  // namespace

int TfLiteOpaqueNodeNumberOfInputs(const TfLiteOpaqueNode* node) {
  return size_of(node, &TfLiteNode::inputs);
}

int TfLiteOpaqueNodeNumberOfOutputs(const TfLiteOpaqueNode* node) {
  return size_of(node, &TfLiteNode::outputs);
}

int TfLiteOpaqueNodeGetInputTensorIndex(const TfLiteOpaqueNode* node, int index_of_input) {
  return index_at(node, &TfLiteNode::inputs, index_of_input);
}

int TfLiteOpaqueNodeGetOutputTensorIndex(const TfLiteOpaqueNode* node, int index_of_output) {
  return index_at(node, &TfLiteNode::outputs, index_of_output);
}

const TfLiteOpaqueTensor* TfLiteOpaqueNodeGetInput(const TfLiteOpaqueContext* context,
                                                   const TfLiteOpaqueNode* node, int index) {
  return TfLiteOpaqueContextGetOpaqueTensor(context, index_at(node, &TfLiteNode::inputs, index));
}

TfLiteOpaqueTensor* TfLiteOpaqueNodeGetOutput(TfLiteOpaqueContext* context,
                                              const TfLiteOpaqueNode* node, int index) {
  return TfLiteOpaqueContextGetOpaqueTensor(context, index_at(node, &TfLiteNode::outputs, index));
}

TfLiteStatus TfLiteOpaqueNodeInputs(const TfLiteOpaqueNode* node, const int** inputs,
                                    int* num_inputs) {
  return get_list(node, &TfLiteNode::inputs, inputs, num_inputs);
}

TfLiteStatus TfLiteOpaqueNodeOutputs(const TfLiteOpaqueNode* node, const int** outputs,
                                     int* num_outputs) {
  return get_list(node, &TfLiteNode::outputs, outputs, num_outputs);
}

TfLiteStatus TfLiteOpaqueNodeTemporaries(const TfLiteOpaqueNode* node, const int** temporaries,
                                         int* num_temporaries) {
  return get_list(node, &TfLiteNode::temporaries, temporaries, num_temporaries);
}

TfLiteStatus TfLiteOpaqueNodeSetTemporaries(TfLiteOpaqueNode* node, const int* temporaries,
                                            int num_temporaries) {
  if (node == nullptr || !twite::is_array(temporaries, num_temporaries)) return kTfLiteError;
  TfLiteIntArray* copy = TfLiteIntArrayCreate(num_temporaries);
  if (copy == nullptr) return kTfLiteError;
  std::copy_n(temporaries, num_temporaries, copy->data);
  TfLiteIntArrayFree(plain(node)->temporaries);
  plain(node)->temporaries = copy;
  return kTfLiteOk;
}

void* TfLiteOpaqueNodeGetUserData(const TfLiteOpaqueNode* node) {
  return node ? plain(node)->user_data : nullptr;
}

void* TfLiteOpaqueNodeGetBuiltinData(const TfLiteOpaqueNode* node) {
  return node ? plain(node)->builtin_data : nullptr;
}

TfLiteStatus TfLiteOpaqueNodeGetCustomInitialData(const TfLiteOpaqueNode* node,
                                                  const void** init_data, int* size) {
  if (node == nullptr || init_data == nullptr || size == nullptr) return kTfLiteError;
  *init_data = plain(node)->custom_initial_data;
  *size = plain(node)->custom_initial_data_size;
  return kTfLiteOk;
}
