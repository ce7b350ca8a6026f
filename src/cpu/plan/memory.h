#pragma once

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
  std::vector<AlignedBuffer> staging;  // By binding: a copy of one that lacks spare bytes.
};

// Where each value of a program lies: in the workspace, in a ring, in a binding, or in a constant.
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
  // The workspace holds the internal roots, then for each thread its rings and its scratch memory.
  int64_t arena_bytes_ = 0;
  int64_t ring_bytes_ = 0;
  int64_t scratch_bytes_ = 0;
  int64_t workspace_bytes_ = 0;
  int threads_ = 1;
  std::byte* base_ = nullptr;
  std::vector<Frame> frames_;
};

}  // namespace twite::cpu
