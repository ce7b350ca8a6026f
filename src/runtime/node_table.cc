#include "runtime/node_table.h"

#include <cstdlib>

#include "runtime/kernel_calls.h"
#include "runtime/services.h"
#include "tensorflow/lite/builtin_ops.h"

namespace twite {

void NodeTable::FreeEntry::operator()(Entry* entry) const {
  const TfLiteNode& node = entry->first;
  for (TfLiteIntArray* array : {node.inputs, node.outputs, node.intermediates, node.temporaries}) {
    TfLiteIntArrayFree(array);
  }
  std::free(node.builtin_data);
  delete entry;
}

Result<int> NodeTable::add(NodeDefinition definition, const TfLiteRegistration& registration) {
  std::unique_ptr<Entry, FreeEntry> entry(new Entry({}, registration));
  TfLiteNode& node = entry->first;
  node.builtin_data = definition.builtin_data.release();
  node.inputs = copy_ints(definition.inputs).release();
  node.outputs = copy_ints(definition.outputs).release();
  node.intermediates = copy_ints(definition.intermediates).release();
  node.temporaries = copy_ints({}).release();
  node.might_have_side_effect = definition.has_side_effect;
  const std::string_view options = definition.custom_options;
  if (registration.builtin_code == kTfLiteBuiltinCustom) {
    node.custom_initial_data = options.data();
    node.custom_initial_data_size = static_cast<int>(options.size());
  }

  // Nothing may fail between `init` and the table taking over its result.
  const int index = size();
  entries_.push_back(std::move(entry));
  const char* data = options.data() ? options.data() : static_cast<const char*>(node.builtin_data);
  void* user_data = init_kernel(&context_, registration, data, options.data() ? options.size() : 0);
  if (user_data == TfLiteKernelInitFailed()) {
    entries_.pop_back();
    return invalid("Node number {} ({}) failed to initialize.", index, operator_name(registration));
  }
  node.user_data = user_data;
  return index;
}

void NodeTable::remove_delegate_nodes() {
  for (int index = size() - 1; index >= 0; --index) {
    if (entries_[index]->first.delegate == nullptr) continue;
    free_kernel_of(*entries_[index]);
    if (index == size() - 1) entries_.pop_back();
  }
}

void NodeTable::free_kernels() {
  for (int index = size() - 1; index >= 0; --index) free_kernel_of(*entries_[index]);
}

void NodeTable::free_kernel_of(Entry& entry) {
  if (void* user_data = std::exchange(entry.first.user_data, nullptr)) {
    free_kernel(&context_, entry.second, user_data);
  }
}

}  // namespace twite
