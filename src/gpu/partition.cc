#include "gpu/partition.h"

#include <algorithm>

#include "cpu/reporting.h"
#include "gpu/delegate.h"
#include "ir/rewrites.h"
#include "runtime/int_array.h"
#include "runtime/services.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/subgraph.h"

namespace twite::gpu {
namespace {

// A resize undoes the delegate, so the shapes that a partition is built for are final.
class Partition {
 public:
  explicit Partition(const TfLiteDelegateParams& params)
      : delegate_(Delegate::of(params.delegate)) {}

  Status build(TfLiteContext* context, const TfLiteDelegateParams& params) {
    std::vector<ir::SourceNode> sources;
    for (const int index : ints_of(params.nodes_to_replace)) {
      TWITE_ASSIGN(const ir::SourceNode source, source_node(context, index));
      sources.push_back(source);
    }
    std::vector<int> external;
    for (const TfLiteIntArray* tensors : {params.input_tensors, params.output_tensors}) {
      external.insert(external.end(), ints_of(tensors).begin(), ints_of(tensors).end());
    }
    ir::Graph graph = ir::lower(sources, external);
    ir::simplify(graph);
    TWITE_ASSIGN(executable_, delegate_.build(graph));
    inputs_.resize(executable_->inputs().size());
    outputs_.resize(executable_->outputs().size());
    return {};
  }

  Status invoke(TfLiteContext* context) {
    const tflite::Subgraph& subgraph = subgraph_of(context);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const Edge& edge = executable_->inputs()[i];
      // Any other tensor that is not stale has just been written, or read back, by the CPU.
      const bool prefers_handle =
          context->tensors[edge.tensor].data_is_stale ||
          std::count(subgraph.inputs().begin(), subgraph.inputs().end(), edge.tensor) > 0;
      TWITE_ASSIGN(inputs_[i], place_of(context->tensors[edge.tensor], edge, prefers_handle));
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Edge& edge = executable_->outputs()[i];
      TWITE_ASSIGN(outputs_[i], place_of(context->tensors[edge.tensor], edge, true));
    }
    TWITE_TRY(executable_->run(inputs_, outputs_, static_cast<tflite::Profiler*>(context->profiler),
                               subgraph.GetSubgraphIndex()));
    for (size_t i = 0; i < outputs_.size(); ++i) {
      context->tensors[executable_->outputs()[i].tensor].data_is_stale =
          outputs_[i].device != nullptr;
    }
    return {};
  }

 private:
  Result<Place> place_of(const TfLiteTensor& tensor, const Edge& edge, bool prefers_handle) const {
    TWITE_REQUIRE(tensor.bytes == edge.bytes, "tensor {} has changed its size", edge.tensor);
    const bool has_handle = tensor.buffer_handle != kTfLiteNullBufferHandle &&
                            tensor.delegate != nullptr && tensor.delegate->data_ == &delegate_;
    if (has_handle && prefers_handle) {
      TWITE_ASSIGN(std::shared_ptr<Buffer> buffer,
                   delegate_.handles().find(tensor.buffer_handle, edge.bytes));
      return Place{.device = std::move(buffer)};
    }
    TWITE_REQUIRE(tensor.data.data != nullptr, "tensor {} has no memory", edge.tensor);
    return Place{.host = tensor.data.data};
  }

  Delegate& delegate_;
  std::unique_ptr<Executable> executable_;
  std::vector<Place> inputs_;
  std::vector<Place> outputs_;
};

void* create_partition(TfLiteContext* context, const char* buffer, size_t /*length*/) {
  const auto& params = *reinterpret_cast<const TfLiteDelegateParams*>(buffer);
  std::unique_ptr<Partition> partition;
  const TfLiteStatus status = cpu::reporting_to(context, [&] {
    partition = std::make_unique<Partition>(params);
    return partition->build(context, params);
  });
  return status == kTfLiteOk ? partition.release() : TfLiteKernelInitFailed();
}

TfLiteStatus invoke_partition(TfLiteContext* context, TfLiteNode* node) {
  return cpu::reporting_to(
      context, [&] { return static_cast<Partition*>(node->user_data)->invoke(context); });
}

}  // namespace

TfLiteRegistration partition_kernel() {
  return {
      .init = create_partition,
      .free = [](TfLiteContext*, void* partition) { delete static_cast<Partition*>(partition); },
      .invoke = invoke_partition,
      .builtin_code = kTfLiteBuiltinDelegate,
      .custom_name = "TfLiteGpuDelegateV2",
      .version = 1};
}

}  // namespace twite::gpu
