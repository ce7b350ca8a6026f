// SPACE_TO_BATCH_ND and its inverse. Both relate a "space" array [batch, spatial..., rest...] to a
// "batch" array in which each position within a block has batch items of its own.

#include <algorithm>
#include <vector>

#include "base/checked.h"
#include "ops/layout/copy_kernel.h"
#include "ops/layout/margins.h"
#include "ops/real_valued.h"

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

// Consecutive positions of a spatial axis that take the same `phases` positions of each of `blocks`
// blocks.
struct Stretch {
  int64_t first;
  int64_t blocks;
  int64_t phases;
};

// At most three: the end of one block, whole blocks, and the start of another.
std::vector<Stretch> stretches_of(int64_t length, int64_t block, int64_t margin) {
  std::vector<Stretch> stretches;
  for (int64_t first = 0; first < length;) {
    const int64_t phases = std::min(block - (first + margin) % block, length - first);
    const int64_t blocks = phases == block ? (length - first) / block : 1;
    stretches.push_back({first, blocks, phases});
    first += blocks * phases;
  }
  return stretches;
}

// Calls `function(in_space, in_batch)` with views that together cover the space array: one pair for
// each choice of a stretch along every spatial axis. So a huge block costs nothing to plan.
template <class Function>
void for_each_piece(const Blocks& blocks, const Shape& space, const Shape& batch,
                    Function function) {
  if (space.size() == 0) return;
  const int axes = blocks.sizes.rank();
  std::vector<std::vector<Stretch>> stretches;
  Shape counts;
  for (int i = 0; i < axes; ++i) {
    stretches.push_back(stretches_of(space[i + 1], blocks.sizes[i], blocks.margins.before[i]));
    counts.push_back(std::ssize(stretches.back()));
  }
  const Shape phase_steps = blocks.sizes.strides();
  const int64_t phase_size = space[0] * batch.size(1, batch.rank());
  Shape choice = Shape::filled(axes, 0);
  do {
    View in_space = View::dense(space);
    View in_batch = View::dense(batch).narrow(0, 0, space[0]);
    // The phases go in front, so that the inner loops are the long ones over blocks.
    for (int i = 0; i < axes; ++i) {
      const int axis = 2 * i + 1;
      const Stretch stretch = stretches[i][choice[i]];
      const int64_t size = blocks.sizes[i];
      const int64_t padded = stretch.first + blocks.margins.before[i];
      const int64_t stride = in_space.strides[axis];
      in_space.narrow(axis, stretch.first, stretch.blocks, size);
      in_space.extents.insert(i, stretch.phases);
      in_space.strides.insert(i, stride);
      in_batch.narrow(axis, padded / size, stretch.blocks);
      in_batch.extents.insert(i, size);
      in_batch.strides.insert(i, phase_steps[i] * phase_size);
      in_batch.narrow(i, padded % size, stretch.phases);
    }
    function(in_space, in_batch);
  } while (advance(choice, counts));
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
    for_each_piece(blocks, space, batch, [&](const View& in_space, const View& in_batch) {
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
    for_each_piece(blocks, space, batch, [&](const View& in_space, const View& in_batch) {
      add_copy(0, in_batch, in_space);
    });
    return {};
  }
};

template <class K>
constexpr Operator kBlockwise = {.create = real_valued<kMovesLevels<0>, K>,
                                 .inputs = 3,
                                 .elements = Elements::kCopied,
                                 .types = kCellTypes,
                                 .shape_inputs = {1, 2},
                                 .note = "Any number of spatial axes."};

}  // namespace

extern const Operator kSpaceToBatchNd = kBlockwise<SpaceToBatch>;
extern const Operator kBatchToSpaceNd = kBlockwise<BatchToSpace>;

}  // namespace twite::ops
