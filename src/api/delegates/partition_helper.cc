#include <algorithm>
#include <span>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/delegates/utils.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/util.h"

namespace tflite::delegates {
namespace {

std::span<int> values_of(TfLiteIntArray* array) { return {array->data, array->data + array->size}; }

bool dequantizes_float16_constant(const TfLiteContext* context, const TfLiteNode* node,
                                  const TfLiteRegistration* registration) {
  if (registration->builtin_code != kTfLiteBuiltinDequantize || NumOutputs(node) != 1) return false;
  const TfLiteTensor* input = GetInput(context, node, 0);
  return input != nullptr && input->type == kTfLiteFloat16 && IsConstantTensor(input);
}

}  // namespace

TfLiteStatus GraphPartitionHelper::Partition(std::set<std::string>* unsupported_nodes_info,
                                             int start_node_index, int end_node_index) {
  TfLiteIntArray* plan = nullptr;
  TF_LITE_ENSURE_STATUS(context_->GetExecutionPlan(context_, &plan));
  // The predicate may ask for the plan again, which would free this array.
  plan_.assign(plan->data, plan->data + plan->size);

  std::vector<int> supported;
  for (const int index : plan_) {
    TfLiteNode* node = nullptr;
    TfLiteRegistration* registration = nullptr;
    TF_LITE_ENSURE_STATUS(context_->GetNodeAndRegistration(context_, index, &node, &registration));
    std::string reason;
    if (IsNodeSupported(context_, node, registration, index, &reason)) {
      if (index >= start_node_index && index <= end_node_index) supported.push_back(index);
    } else if (unsupported_nodes_info != nullptr) {
      unsupported_nodes_info->insert(GetOpNameByRegistration(*registration) + ": " + reason);
    }
  }
  num_supported_nodes_ = static_cast<int>(supported.size());

  TfLiteDelegateParams* partitions = nullptr;
  int count = 0;
  partitions_.clear();
  TF_LITE_ENSURE_STATUS(context_->PreviewDelegatePartitioning(
      context_, BuildTfLiteArray(supported).get(), &partitions, &count));
  for (int i = 0; i < count; ++i) partitions_.push_back(&partitions[i]);
  return kTfLiteOk;
}

std::vector<TfLiteDelegateParams*> GraphPartitionHelper::GetFirstNLargestPartitions(
    int n, int min_nodes_per_partition) const {
  const auto size = [](const TfLiteDelegateParams* p) { return p->nodes_to_replace->size; };
  std::vector<TfLiteDelegateParams*> largest = partitions_;
  std::erase_if(largest, [&](const auto* p) { return size(p) < min_nodes_per_partition; });
  // The partitions lie in one array, in plan order.
  std::sort(largest.begin(), largest.end(), [&](const auto* a, const auto* b) {
    return size(a) != size(b) ? size(a) > size(b) : a < b;
  });
  largest.resize(std::min<size_t>(largest.size(), std::max(n, 0)));
  return largest;
}

std::vector<int> GraphPartitionHelper::GetNodesOfFirstNLargestPartitions(
    int n, int min_nodes_per_partition) {
  std::vector<int> nodes;
  for (const auto* partition : GetFirstNLargestPartitions(n, min_nodes_per_partition)) {
    for (const int node : values_of(partition->nodes_to_replace)) nodes.push_back(node);
  }
  return nodes;
}

bool GraphPartitionHelper::IsNodeSupported(TfLiteContext* context, TfLiteNode* node,
                                           TfLiteRegistration* registration, int /*node_id*/,
                                           std::string* unsupported_details) {
  return is_node_supported_(context, node, registration, unsupported_details);
}

std::vector<int> FP16GraphPartitionHelper::GetNodesOfFirstNLargestPartitions(
    int n, int min_nodes_per_partition) {
  const bool takes_all = n > 0 && num_supported_nodes() > 0 &&
                         num_total_nodes() >= min_nodes_per_partition &&
                         num_supported_nodes() + std::ssize(float16_sources_) == num_total_nodes();
  std::vector<int> nodes = takes_all ? plan()
                                     : GraphPartitionHelper::GetNodesOfFirstNLargestPartitions(
                                           n, min_nodes_per_partition);
  for (const int index : nodes) {
    TfLiteNode* node = nullptr;
    TfLiteRegistration* registration = nullptr;
    if (context_->GetNodeAndRegistration(context_, index, &node, &registration) != kTfLiteOk)
      return {};
    ReadFloat16Sources(node);
  }
  return nodes;
}

bool FP16GraphPartitionHelper::IsNodeSupported(TfLiteContext* context, TfLiteNode* node,
                                               TfLiteRegistration* registration, int node_id,
                                               std::string* unsupported_details) {
  if (dequantizes_float16_constant(context, node, registration)) {
    float16_sources_[node->outputs->data[0]] = node->inputs->data[0];
    *unsupported_details = "it stays for any reader that is not delegated";
    return false;
  }
  const std::span<int> inputs = values_of(node->inputs);
  const std::vector<int> original(inputs.begin(), inputs.end());
  ReadFloat16Sources(node);
  const bool supported = GraphPartitionHelper::IsNodeSupported(context, node, registration, node_id,
                                                               unsupported_details);
  std::copy(original.begin(), original.end(), inputs.begin());
  return supported;
}

void FP16GraphPartitionHelper::ReadFloat16Sources(TfLiteNode* node) const {
  for (int& input : values_of(node->inputs)) {
    const auto source = float16_sources_.find(input);
    if (source != float16_sources_.end()) input = source->second;
  }
}

}  // namespace tflite::delegates
