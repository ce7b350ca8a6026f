#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/limits.h"
#include "base/memory_budget.h"
#include "base/platform/fork.h"
#include "model/reader.h"
#include "runtime/cancellation.h"
#include "runtime/heap.h"
#include "runtime/operator_store.h"
#include "runtime/profilers.h"
#include "runtime/reporter.h"
#include "runtime/services.h"
#include "runtime/signature_table.h"
#include "tensorflow/lite/core/subgraph.h"
#include "tensorflow/lite/interpreter_options.h"

namespace twite {

// Makes a default delegate, or null.
using DelegateFactory = std::function<std::shared_ptr<TfLiteDelegate>(TfLiteContext*)>;

// The thread count that `requested` stands for: -1 or at least 1.
Result<int> resolve_thread_count(int requested);

// One interpreter: its subgraphs, and all that they share. Members are destroyed from the bottom
// up, and each may use those above it.
struct Environment {
  explicit Environment(tflite::ErrorReporter* error_reporter);
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment();

  Graph& add_graph();
  int graph_count() const { return static_cast<int>(subgraphs.size()); }
  Graph& graph(int index) const { return subgraphs[index]->graph(); }
  Status check_graph_index(int index) const;

  // Fails if the model's bytes are no longer those that were loaded.
  Status check_model_intact() const;

  // Takes the options, unless their limits are not valid.
  Status set_options(const tflite::InterpreterOptions& chosen);

  // Copies the thread count, the precision and the profiler into the context of every subgraph.
  void publish_settings();

  std::shared_ptr<const void> shared_model;  // Null if the model is only borrowed.
  Reporter reporter;
  tflite::InterpreterOptions options;
  Limits limits = kDefaultLimits;  // Those of `options`, with the defaults filled in.
  const std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>();
  int thread_count = -1;
  // Rises when the application defines a tensor or adds a node, which outdates compiled regions.
  uint64_t revision = 0;
  bool allows_fp16 = false;
  const tflite::Allocation* allocation = nullptr;
  const void* leased_model = nullptr;  // Null unless it needs `check_mapping_intact`.
  ModelMetadata metadata;
  std::array<TfLiteExternalContext*, kTfLiteMaxExternalContexts> external_contexts = {};
  Cancellation cancellation;
  Heap heap;
  ProfilerSet profilers;
  OperatorStore operators;

  ForkSafeMutex states_mutex;
  std::map<const StateType*, std::unique_ptr<void, void (*)(void*)>> states;

  std::vector<DelegateFactory> default_delegates;  // Those not yet made.
  std::vector<std::shared_ptr<void>> owned_delegates;

  std::vector<std::unique_ptr<tflite::Subgraph>> subgraphs;
  SignatureTable signatures;
};

}  // namespace twite
