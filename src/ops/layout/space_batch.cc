// SPACE_TO_BATCH_ND and its inverse. Both relate a "space" array [batch, spatial..., rest...] to a
// "batch" array in which each position within a block has batch items of its own.

#include <algorithm>

#include "base/checked.h"
#include "ops/layout/copy_kernel.h"
#include "ops/layout/margins.h"

namespace twite::ops {
namespace {

struct Blocks {
  Shape sizes;      // For each spatial axis.
  Margins margins;  // Around the space array, for each spatial axis.
};

Result<Blocks> read_blocks(const Node& node, const char* margins_role) {
  TWITE_ASSIGN(const Shape sizes, node.input(1).to_list("the block shape"));
  TWITE_REQUIRE(sizes.rank() < node.input(0).rank(),
                "block shape {} has more axes than follow the batch in {}", sizes,
                node.input(0).shape());
  TWITE_TRY(sizes.validate());
  TWITE_REQUIRE(sizes.size() > 0, "block shape {} is empty", sizes);
  TWITE_ASSIGN(const Margins margins, read_margins(node.input(2), sizes.rank(), margins_role));
  return Blocks{sizes, margins};
}

// Calls `function(in_space, in_batch)` with the views of the elements that share each position in a
// block. Positions that hold only margin are passed over, so a huge block costs nothing.
template <class Function>
void for_each_phase(const Blocks& blocks, const Shape& space, const Shape& batch,
                    Function function) {
  if (space.size() == 0) return;
  Shape starts = blocks.sizes;
  for (int i = 0; i < starts.rank(); ++i) starts[i] = std::min(starts[i], space[i + 1]);
  Shape start = Shape::filled(starts.rank(), 0);
  do {
    View in_space = View::dense(space);
    View in_batch = View::dense(batch);
    int64_t phase = 0;
    for (int i = 0; i < starts.rank(); ++i) {
      const int64_t size = blocks.sizes[i];
      const int64_t count = divide_up(space[i + 1] - start[i], size);
      const int64_t padded = start[i] + blocks.margins.before[i];
      in_space.narrow(i + 1, start[i], count, size);
      in_batch.narrow(i + 1, padded / size, count);
      phase = phase * size + padded % size;
    }
    function(in_space, in_batch.narrow(0, phase * space[0], space[0]));
  } while (advance(start, starts));
}

class SpaceToBatch final : public CopyKernel {
  Status plan(const Node& node) override {
    TWITE_ASSIGN(const Blocks blocks, read_blocks(node, "the paddings"));
    const Shape space = node.input(0).shape();
    const Shape padded = blocks.margins.around(space.slice(1, blocks.sizes.rank() + 1));
    Shape batch = space;
    batch[0] = (Checked(space[0]) * blocks.sizes.size()).value();
    for (int i = 0; i < padded.rank(); ++i) {
      TWITE_REQUIRE(padded[i] % blocks.sizes[i] == 0,
                    "block shape {} does not divide the padded size {}", blocks.sizes, padded);
      batch[i + 1] = padded[i] / blocks.sizes[i];
    }
    TWITE_TRY(add_output(node, node.input(0).type(), batch));
    if (batch.size() > space.size()) add_fill(kZero, View::dense(batch));
    for_each_phase(blocks, space, batch, [&](const View& in_space, const View& in_batch) {
      add_copy(0, in_space, in_batch);
    });
    return {};
  }
};

class BatchToSpace final : public CopyKernel {
  Status plan(const Node& node) override {
    TWITE_ASSIGN(const Blocks blocks, read_blocks(node, "the crops"));
    const Shape batch = node.input(0).shape();
    TWITE_REQUIRE(batch[0] % blocks.sizes.size() == 0,
                  "blocks of shape {} do not divide a batch of {}", blocks.sizes, batch[0]);
    Shape space = batch;
    space[0] /= blocks.sizes.size();
    for (int i = 0; i < blocks.sizes.rank(); ++i) {
      const int64_t cropped = blocks.margins.before[i] + blocks.margins.after[i];
      space[i + 1] = batch[i + 1] * blocks.sizes[i] - cropped;
      TWITE_REQUIRE(space[i + 1] >= 0, "the crops of axis {} exceed its size", i + 1);
    }
    TWITE_TRY(add_output(node, node.input(0).type(), space));
    for_each_phase(blocks, space, batch, [&](const View& in_space, const View& in_batch) {
      add_copy(0, in_batch, in_space);
    });
    return {};
  }
};

template <class K>
constexpr Operator kBlockwise = {.create = make<K>,
                                 .inputs = 3,
                                 .types = kCellTypes,
                                 .shape_inputs = {1, 2},
                                 .note = "Any number of spatial axes."};

}  // namespace

extern const Operator kSpaceToBatchNd = kBlockwise<SpaceToBatch>;
extern const Operator kBatchToSpaceNd = kBlockwise<BatchToSpace>;

}  // namespace twite::ops
