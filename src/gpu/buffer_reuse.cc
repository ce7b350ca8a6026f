#include "gpu/buffer_reuse.h"

#include <algorithm>
#include <map>
#include <utility>

namespace twite::gpu {
namespace {

constexpr BufferId kUnassigned = -1;

class Reuser {
 public:
  explicit Reuser(std::vector<PlannedBuffer> wanted)
      : wanted_(std::move(wanted)), assigned_(wanted_.size(), kUnassigned) {}

  // The buffer that stands for `id` until it is released.
  BufferId acquire(BufferId id) {
    if (assigned_[id] == kUnassigned) assigned_[id] = place(std::move(wanted_[id]));
    return assigned_[id];
  }

  void release(BufferId id) {
    const PlannedBuffer& buffer = buffers_[assigned_[id]];
    if (buffer.contents.empty()) idle_.emplace(buffer.bytes, assigned_[id]);
  }

  std::vector<PlannedBuffer> take_buffers() { return std::move(buffers_); }

 private:
  // Takes the smallest idle buffer that is large enough, or else enlarges the largest.
  BufferId place(PlannedBuffer wanted) {
    if (idle_.empty() || !wanted.contents.empty()) {
      buffers_.push_back(std::move(wanted));
      return static_cast<BufferId>(buffers_.size()) - 1;
    }
    auto idle = idle_.lower_bound(wanted.bytes);
    if (idle == idle_.end()) --idle;
    const BufferId id = idle->second;
    idle_.erase(idle);
    buffers_[id].bytes = std::max(buffers_[id].bytes, wanted.bytes);
    return id;
  }

  std::vector<PlannedBuffer> wanted_;
  std::vector<BufferId> assigned_;
  std::vector<PlannedBuffer> buffers_;
  std::multimap<size_t, BufferId> idle_;  // By size.
};

// For each kernel, the buffers that nothing needs after it.
std::vector<std::vector<BufferId>> last_uses(const Plan& plan) {
  std::vector<bool> is_needed_later(plan.buffers.size());
  for (const Edge& output : plan.outputs) is_needed_later[output.buffer] = true;
  std::vector<std::vector<BufferId>> dying(plan.kernels.size());
  for (size_t i = plan.kernels.size(); i-- > 0;) {
    for (const Binding& binding : plan.kernels[i].bindings) {
      const BufferId id = binding.storage.buffer;
      if (!is_needed_later[id]) dying[i].push_back(id);
      is_needed_later[id] = true;
    }
  }
  return dying;
}

}  // namespace

void reuse_buffers(Plan& plan) {
  const std::vector<std::vector<BufferId>> dying = last_uses(plan);
  Reuser reuser(std::move(plan.buffers));
  for (Edge& input : plan.inputs) input.buffer = reuser.acquire(input.buffer);
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    for (Binding& binding : plan.kernels[i].bindings) {
      binding.storage.buffer = reuser.acquire(binding.storage.buffer);
    }
    for (const BufferId id : dying[i]) reuser.release(id);
  }
  for (Edge& output : plan.outputs) output.buffer = reuser.acquire(output.buffer);
  plan.buffers = reuser.take_buffers();
}

}  // namespace twite::gpu
