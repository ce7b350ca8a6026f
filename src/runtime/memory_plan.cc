#include "runtime/memory_plan.h"

#include <algorithm>
#include <memory>

#include "runtime/graph.h"
#include "runtime/kernel_calls.h"

namespace twite {

void MemoryPlan::restart() {
  rewind(0);
  unbind(placed_inputs_);
  inputs_are_placed_ = false;

  lives_.assign(graph_.tensors.size(), Life());
  const bool preserves = graph_.environment.options.GetPreserveAllTensors();
  for (int position = 0; position < graph_.plan.size(); ++position) {
    const TfLiteNode& node = graph_.step(position).first;
    const auto use = [&](int tensor) { lives_[tensor].last = preserves ? kForever : position; };
    for_each_tensor(ints_of(node.inputs), use);
    for_each_tensor(ints_of(node.outputs), [&](int tensor) {
      if (lives_[tensor].first < 0) lives_[tensor].first = position;
      use(tensor);
    });
  }
  for (const auto* kept : {&graph_.inputs, &graph_.outputs, &graph_.variables}) {
    for_each_tensor(*kept, [&](int tensor) { lives_[tensor].last = kForever; });
  }
}

Status MemoryPlan::place(int first, int end) {
  lives_.resize(graph_.tensors.size());  // Kernels add temporaries as they are prepared.
  if (!inputs_are_placed_) TWITE_TRY(place_inputs());
  Batch batch;
  // The next Invoke may try again, so neither a failure nor an exception may leave a trace.
  const auto withdraw = [this](Batch* unplaced) { unbind(unplaced->tensors); };
  const std::unique_ptr<Batch, decltype(withdraw)> guard(&batch, withdraw);
  for (int position = first; position < end; ++position) TWITE_TRY(collect(position, batch));
  if (!batch.tensors.empty()) TWITE_TRY(place_batch(first, batch));
  batch.tensors.clear();
  return {};
}

void MemoryPlan::rewind(int position) {
  for (; !stages_.empty() && stages_.back().first >= position; stages_.pop_back()) {
    unbind(stages_.back().tensors);
    blocks_[stages_.back().block].busy_until = stages_.back().block_was_busy_until;
  }
}

void MemoryPlan::release_activations() {
  rewind(0);
  blocks_.clear();
}

void MemoryPlan::release_inputs() {
  unbind(placed_inputs_);
  inputs_are_placed_ = false;
  input_block_ = Block();
}

// With the inputs go the variables, and outputs that no node writes.
Status MemoryPlan::place_inputs() {
  Batch batch;
  for_each_tensor(graph_.inputs, [&](int tensor) { add(tensor, 0, batch); });
  for (const auto* kept : {&graph_.outputs, &graph_.variables}) {
    for_each_tensor(*kept, [&](int tensor) {
      if (producer(tensor) < 0) add(tensor, 0, batch);
    });
  }
  placed_inputs_ = batch.tensors;
  TWITE_ASSIGN(const ArenaLayout layout, lay_out_arena(batch.buffers));
  TWITE_TRY(bind(batch, layout, input_block_));
  for (int tensor = 0; tensor < graph_.tensors.size(); ++tensor) {
    const TfLiteTensor& candidate = graph_.tensors[tensor];
    if (candidate.allocation_type == kTfLiteArenaRwPersistent &&
        (candidate.is_variable || last_use(tensor) == kForever)) {
      TWITE_TRY(graph_.tensors.give_own_memory(tensor));
    }
  }
  inputs_are_placed_ = true;
  return {};
}

Status MemoryPlan::collect(int position, Batch& batch) {
  const TfLiteNode& node = graph_.step(position).first;
  for (const TfLiteIntArray* tensors : {node.inputs, node.outputs, node.temporaries}) {
    for (const int tensor : ints_of(tensors)) {
      if (tensor == kTfLiteOptionalTensor) continue;
      TWITE_TRY(graph_.tensors.check_index(tensor));
      const TfLiteAllocationType type = graph_.tensors[tensor].allocation_type;
      // A temporary that an earlier stage has too would outlive its place there.
      const bool spans_stages = tensors == node.temporaries && type == kTfLiteArenaRw &&
                                lives_[tensor].buffer == kPlaced && last_use(tensor) < position;
      if (type == kTfLiteArenaRwPersistent || spans_stages) {
        TWITE_TRY(graph_.tensors.give_own_memory(tensor));
      }
    }
  }
  share_input(position, batch);
  const auto add_here = [&](int tensor) { add(tensor, position, batch); };
  for_each_tensor(ints_of(node.outputs), add_here);
  for_each_tensor(ints_of(node.temporaries), add_here);
  return {};
}

void MemoryPlan::add(int tensor, int position, Batch& batch) {
  Life& life = lives_[tensor];
  const TfLiteTensor& added = graph_.tensors[tensor];
  if (added.allocation_type != kTfLiteArenaRw) return;
  // SetInputs may name a node's output, which loses its place when a later stage resizes it.
  if (life.buffer == kPlaced && added.data.data == nullptr && added.bytes > 0) {
    life.buffer = kUnplaced;
  }
  if (life.buffer == kPlaced) return;
  if (life.buffer == kUnplaced) {
    batch.tensors.push_back(tensor);
    batch.buffers.push_back({added.bytes, position, position});
    life.buffer = static_cast<int>(batch.buffers.size()) - 1;
  }
  int& last = batch.buffers[life.buffer].last;
  last = std::max({last, life.last, position});
}

// Lets output 0 take the buffer of an input, where the kernel allows it and nobody can notice.
void MemoryPlan::share_input(int position, Batch& batch) {
  const NodeTable::Entry& step = graph_.step(position);
  const uint64_t hints = in_place_hints(step.second);
  const Ints inputs = ints_of(step.first.inputs);
  const Ints outputs = ints_of(step.first.outputs);
  if (hints == kTfLiteInplaceOpNone || outputs.empty() || outputs[0] < 0) return;
  const TfLiteTensor& output = graph_.tensors[outputs[0]];
  if (output.allocation_type != kTfLiteArenaRw || lives_[outputs[0]].buffer != kUnplaced) return;

  const auto buffer_of = [&](int tensor) { return tensor < 0 ? kUnplaced : lives_[tensor].buffer; };
  for (int i = 0; i < inputs.size() && i < kTfLiteMaxSharableOpInputs; ++i) {
    const int buffer = buffer_of(inputs[i]);
    if ((hints & kTfLiteInplaceOpInput0Shared << i) == 0 || buffer < 0) continue;
    const auto reads_buffer = [&](int tensor) { return buffer_of(tensor) == buffer; };
    const bool may_overwrite = batch.buffers[buffer].last == position &&
                               std::count_if(inputs.begin(), inputs.end(), reads_buffer) == 1;
    if (batch.buffers[buffer].bytes == output.bytes &&
        (may_overwrite || (hints & kTfLiteInplaceOpDataUnmodified) != 0)) {
      batch.tensors.push_back(outputs[0]);
      lives_[outputs[0]].buffer = buffer;
      return;
    }
  }
}

Status MemoryPlan::place_batch(int first, const Batch& batch) {
  TWITE_ASSIGN(const ArenaLayout layout, lay_out_arena(batch.buffers));
  const int chosen = choose_block(first, layout.bytes);
  SharedBlock& block = blocks_[chosen];
  stages_.push_back({first, batch.tensors, chosen, block.busy_until});
  for (const ArenaBuffer& buffer : batch.buffers) {
    block.busy_until = std::max(block.busy_until, buffer.last);
  }
  return bind(batch, layout, block.memory);
}

// Only an idle block may grow: earlier stages keep their pointers for the next Invoke. Idle blocks
// come last, and the search stays near the first of them so that many stages take linear time.
int MemoryPlan::choose_block(int first, size_t bytes) {
  constexpr int kReach = 64;
  const auto is_used = [](const SharedBlock& block) { return block.busy_until != kIdle; };
  const int idle = static_cast<int>(std::partition_point(blocks_.begin(), blocks_.end(), is_used) -
                                    blocks_.begin());
  int tightest = -1;
  for (int i = std::max(idle - kReach, 0); i < idle + kReach && i < blocks_.size(); ++i) {
    const SharedBlock& block = blocks_[i];
    if (block.busy_until < first && block.memory.holds(bytes) &&
        (tightest < 0 || block.memory.size() < blocks_[tightest].memory.size())) {
      tightest = i;
    }
  }
  if (tightest >= 0 && tightest < idle) return tightest;
  if (tightest > idle) std::swap(blocks_[idle], blocks_[tightest]);
  if (idle == blocks_.size()) blocks_.emplace_back();
  return idle;
}

Status MemoryPlan::bind(const Batch& batch, const ArenaLayout& layout, Block& block) {
  if (!block.holds(layout.bytes)) TWITE_TRY(graph_.environment.heap.allocate(layout.bytes, block));
  for (const int tensor : batch.tensors) {
    graph_.tensors[tensor].data.data = block.data() + layout.offsets[lives_[tensor].buffer];
    lives_[tensor].buffer = kPlaced;
  }
  return {};
}

void MemoryPlan::unbind(const std::vector<int>& tensors) {
  for (const int tensor : tensors) {
    TfLiteTensor& placed = graph_.tensors[tensor];
    if (placed.allocation_type == kTfLiteArenaRw) placed.data.data = nullptr;
    lives_[tensor].buffer = kUnplaced;
  }
}

}  // namespace twite
