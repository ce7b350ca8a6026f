#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "cpu/memory.h"
#include "ir/lowering.h"
#include "twite/profiling.h"

namespace twite::cpu {

// What a program runs on.
struct Machine {
  const Kernels& kernels;
  ThreadPool* pool;           // Null for one thread.
  WeightCache* weight_cache;  // Null without one.
  WeightObserver weight_observer;
  // A node that runs by itself finds the workers awake, so even a little work is worth sharing.
  bool shares_small_work = true;
};

// Some nodes of a subgraph, compiled for their present shapes.
class Program {
 public:
  // `nodes` and `external_tensors` are as for ir::lower. `weights` is the same for each compilation
  // of the nodes.
  static Result<std::unique_ptr<Program>> compile(TfLiteContext* context,
                                                  std::span<const ir::SourceNode> nodes,
                                                  std::span<const int> external_tensors,
                                                  const Machine& machine, WeightKeeper& weights);

  // In a partition, each pass is an event for the context's profiler, and a chance to cancel.
  // Otherwise only a plain kernel can fail. `failed_node` says where the program stopped.
  Status run(TfLiteContext* context, bool is_partition);
  int failed_node() const { return failed_node_; }

  // The tensors that its plain kernels read. It has copies of all other constants.
  std::vector<int> plain_inputs() const;

 private:
  // A plain kernel, and the tensors that are pointed at the program's memory while it runs.
  struct PlainCall {
    struct Binding {
      int tensor;
      ir::ValueId value;
      void* own_data;
    };
    ir::Plain op;
    std::vector<Binding> bindings;
  };
  struct CompiledPass {
    std::vector<Call> calls;
    std::vector<int> parts;
    std::unique_ptr<PlainCall> plain;
    std::string name;
    StepInfo info;
    Charge charge;
  };

  Program(Memory memory, ThreadPool* pool) : memory_(std::move(memory)), pool_(pool) {}

  void add_pass(const ir::Graph& graph, Pass& pass);
  Status run_pass(TfLiteContext* context, const CompiledPass& pass);
  Status run_plain(TfLiteContext* context, PlainCall& call);

  Memory memory_;
  ThreadPool* pool_;
  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<CompiledPass> passes_;
  int failed_node_ = ir::kNone;
};

}  // namespace twite::cpu
