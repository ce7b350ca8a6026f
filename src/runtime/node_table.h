#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "model/owned.h"
#include "runtime/int_array.h"
#include "tensorflow/lite/c/common.h"

namespace twite {

struct NodeDefinition {
  Ints inputs;
  Ints outputs;
  Ints intermediates;
  Malloced<void> builtin_data;
  std::string_view custom_options;  // Borrowed. Its data() is null if there are none.
  bool has_side_effect = false;
};

// The nodes of one subgraph, with their kernels' state. A node never moves.
class NodeTable {
 public:
  using Entry = std::pair<TfLiteNode, TfLiteRegistration>;

  explicit NodeTable(TfLiteContext& context) : context_(context) {}

  int size() const { return static_cast<int>(entries_.size()); }
  bool contains(int index) const { return index >= 0 && index < size(); }
  Entry& operator[](int index) { return *entries_[index]; }
  const Entry& operator[](int index) const { return *entries_[index]; }

  // Runs the kernel's `init`, and returns the node's index. On failure no node is added.
  Result<int> add(NodeDefinition definition, const TfLiteRegistration& registration);

  // Frees the kernels of delegates. Their nodes go too, unless an ordinary node has come after.
  void remove_delegate_nodes();
  // Frees all kernels, the newest first, because a delegate's may refer to those it replaced.
  void free_kernels();

 private:
  struct FreeEntry {
    void operator()(Entry* entry) const;
  };

  void free_kernel_of(Entry& entry);

  TfLiteContext& context_;
  std::vector<std::unique_ptr<Entry, FreeEntry>> entries_;
};

}  // namespace twite
