// `list[index] = row`. No file has this operator: lower/rewrites/row_replacements.cc makes it.

#include <cstring>

#include "ops/operator.h"

namespace twite::ops {
namespace {

class ReplaceRow final : public Kernel {
  Status prepare(const Node& node) override {
    const Tensor list = node.input(0);
    TWITE_REQUIRE(list.rank() > 0, "the list has no rows");
    Shape row = list.shape();
    row[0] = 1;
    TWITE_TRY(node.input(1).expect_type({list.type()}, "the row"));
    TWITE_TRY(node.input(1).expect_shape(row, "the row"));
    TWITE_TRY(node.input(2).expect_type(kIndexTypes, "the index"));
    TWITE_REQUIRE(node.input(2).size() == 1, "the index must be one number");
    row_bytes_ = row.size() * type_bytes(list.type());
    return node.set_output(0, list.type(), list.shape());
  }

  Status eval(const Node& node) override {
    const Tensor list = node.input(0);
    const int64_t index = node.input(2).index_at(0);
    TWITE_REQUIRE(index >= 0 && index < list.dim(0), "row {} does not fit in {}", index,
                  list.shape());
    std::byte* rows = node.output().bytes();
    if (rows != list.bytes()) std::memcpy(rows, list.bytes(), list.dim(0) * row_bytes_);
    std::memmove(rows + index * row_bytes_, node.input(1).bytes(), row_bytes_);
    return {};
  }

  size_t row_bytes_ = 0;
};

}  // namespace

extern const Operator kReplaceRow = {.create = make<ReplaceRow>,
                                     .inputs = 3,
                                     .elements = Elements::kCopied,
                                     .types = kWholeByteTypes,
                                     .updates_first_input = true};

}  // namespace twite::ops
