#pragma once

// The memory planner: where each value of a program lies.
//
// Values that are not alive at the same time can share their bytes. Time is counted in passes,
// since within one the threads are at different places. Each root of the placement lives from the
// first pass that touches any value in it to the last, and base/arrays/arena_layout.h packs those
// spans. A value inside a pipeline takes no part in that: each thread has a ring for it.
//
//   | the arena | rings of thread 0 | its scratch | rings of thread 1 | its scratch |
//
// Rings and scratch memory last for one pass, so each area has the size that the hungriest pass
// needs. Every buffer is followed by kOverread spare bytes, one AVX-512 vector, so that a kernel
// may load a whole vector at the end of a row. The graph's inputs and outputs lie wherever a run
// binds them. The plan holds only offsets, so all plans of a back end can use one workspace.

#include <span>
#include <vector>

#include "base/aligned_buffer.h"
#include "base/workspace.h"
#include "cpu/plan/pass.h"
#include "ir/backend.h"

namespace twite::cpu {

// What the programs of one back end have in common. Only one of them runs at a time.
struct SharedMemory {
  Workspace& workspace;
  std::vector<AlignedBuffer> padded_copies;  // By binding: a copy of one that lacks spare bytes.
};

class Memory {
 public:
  // Settles the strides, which steps are planned with.
  Memory(const ir::Graph& graph, const Placement& placement, SharedMemory& shared);
  // Settles the rest.
  Status plan(const ir::Graph& graph, const Placement& placement, std::span<const Pass> passes,
              int threads);

  std::span<const Buffer> buffers() const { return buffers_; }
  Frame& frame(int thread) { return frames_[thread]; }

  void reserve() { shared_.workspace.reserve(workspace_bytes_); }
  // These surround a run. They follow bindings that have moved, and copy those that lack the spare
  // bytes that the kernels read past their end.
  void enter(std::span<const ir::Binding> bindings);
  void leave(std::span<const ir::Binding> bindings);

 private:
  // A value that owns memory, with those that lie inside it.
  struct Root {
    struct Member {
      ir::ValueId value;
      int64_t offset;
    };
    std::vector<Member> members;
    int64_t bytes = 0;
    int first_pass = ir::kNone;
    int last_pass = ir::kNone;
    bool is_overread = false;  // Whether a kernel may read past its end.
    int64_t workspace_offset = 0;
  };
  struct External {
    Root root;
    int binding;
    bool is_output;
    std::byte* data = nullptr;
  };

  static std::vector<Root> find_roots(const ir::Graph& graph, const Placement& placement,
                                      std::span<const Pass> passes);
  void plan_threads(const ir::Graph& graph, std::span<const Pass> passes);
  void point(const Root& root, std::byte* data);
  void follow_workspace(std::byte* base);

  SharedMemory& shared_;
  std::vector<Buffer> buffers_;
  std::vector<Root> internals_;
  std::vector<External> externals_;
  std::vector<ir::Bytes> constants_;
  int64_t arena_bytes_ = 0;
  int64_t ring_bytes_ = 0;
  int64_t scratch_bytes_ = 0;
  int64_t workspace_bytes_ = 0;
  int threads_ = 1;
  std::byte* base_ = nullptr;
  std::vector<Frame> frames_;
};

}  // namespace twite::cpu
