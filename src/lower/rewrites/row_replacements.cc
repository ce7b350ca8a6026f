// TensorFlow's converter has no operator for `list[i] = row`, which each step of a recurrent layer
// does. It writes
//
//   CONCATENATION(SLICE(list, begin = [0, 0, 0],     size = [i, -1, -1]),
//                 row,
//                 SLICE(list, begin = [i + 1, 0, 0], size = [-1, -1, -1]))
//
// whose slices have new shapes at each step, and which copies the whole list twice. As one operator
// it has a fixed shape, and can write the row in place.

#include <algorithm>

#include "lower/named_operators.h"
#include "lower/rewrites/rewrites.h"

namespace twite::lower {
namespace {

class RowMatcher {
 public:
  explicit RowMatcher(const Region& region) : region_(region), producers_(region.producers()) {}

  // The inputs of kReplaceRow, or nothing.
  std::vector<TensorId> match(const RegionNode& node) const {
    if (!joins_rows(node) || node.inputs.size() != 3) return {};
    const RegionNode* head = made_by(ops::kSlice, node.inputs[0]);
    const RegionNode* tail = made_by(ops::kSlice, node.inputs[2]);
    if (!head || !tail || head->inputs[0] != tail->inputs[0]) return {};
    const TensorId list = head->inputs[0];
    const size_t rank = region_.integers_in(head->inputs[1]).size();
    if (rank == 0 || !is_filled(head->inputs[1], rank, 0) || !is_filled(tail->inputs[2], rank, -1))
      return {};
    const TensorId index = first_entry(head->inputs[2], rank, -1);
    const TensorId next = first_entry(tail->inputs[1], rank, 0);
    if (index == kNone || next == kNone || !is_one_more(next, index)) return {};
    const bool is_plain_data = std::none_of(node.inputs.begin(), node.inputs.end(),
                                            [&](TensorId id) { return is_coded(id); });
    if (!is_plain_data || is_coded(list) || is_coded(node.outputs[0])) return {};
    return {list, node.inputs[1], index};
  }

 private:
  const RegionNode* made_by(const ops::Operator& op, TensorId id) const {
    const int position = producers_[id];
    return position != kNone && region_.nodes[position].is(op) ? &region_.nodes[position] : nullptr;
  }

  // Whether copying its bytes could change its meaning.
  bool is_coded(TensorId id) const {
    const RegionTensor& tensor = region_.tensors[id];
    return !kWholeByteTypes.contains(tensor.type) || tensor.origin.tensor().is_variable ||
           tensor.origin.tensor().quantization.type != kTfLiteNoQuantization;
  }

  static bool joins_rows(const RegionNode& node) {
    if (!node.is(ops::kConcatenation)) return false;
    const auto& params = node.params<TfLiteConcatenationParams>();
    return params.axis == 0 && params.activation == kTfLiteActNone;
  }

  bool is_filled(TensorId id, size_t count, int64_t value) const {
    return region_.integers_in(id) == std::vector<int64_t>(count, value);
  }

  TensorId unreshaped(TensorId id) const {
    const RegionNode* reshape = made_by(ops::kReshape, id);
    if (reshape == nullptr) reshape = made_by(ops::kExpandDims, id);
    return reshape ? reshape->inputs[0] : id;
  }

  // The `i` of a list [i, rest, rest, ...] of `count` entries, or kNone.
  TensorId first_entry(TensorId list, size_t count, int64_t rest) const {
    if (count == 1) return unreshaped(list);
    const RegionNode* join = made_by(ops::kConcatenation, list);
    const bool matches = join && joins_rows(*join) && join->inputs.size() == 2 &&
                         is_filled(join->inputs[1], count - 1, rest);
    return matches ? unreshaped(join->inputs[0]) : kNone;
  }

  bool is_one_more(TensorId next, TensorId index) const {
    const RegionNode* add = made_by(ops::kAdd, next);
    if (!add || add->params<TfLiteAddParams>().activation != kTfLiteActNone) return false;
    return (add->inputs[0] == index && is_filled(add->inputs[1], 1, 1)) ||
           (add->inputs[1] == index && is_filled(add->inputs[0], 1, 1));
  }

  const Region& region_;
  std::vector<int> producers_;
};

}  // namespace

void recognize_row_replacements(Region& region) {
  const RowMatcher matcher(region);
  for (RegionNode& node : region.nodes) {
    std::vector<TensorId> inputs = matcher.match(node);
    if (inputs.empty()) continue;
    node.op = &ops::kReplaceRow;
    node.lowering = plain;
    node.inputs = std::move(inputs);
  }
}

}  // namespace twite::lower
