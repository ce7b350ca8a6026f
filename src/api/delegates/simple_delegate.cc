#include "tensorflow/lite/delegates/utils/simple_delegate.h"

#include <climits>

#include "tensorflow/lite/array.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/delegates/utils.h"

namespace tflite {
namespace {

using Kernel = SimpleDelegateKernelInterface;

SimpleDelegateInterface& simple(TfLiteDelegate* delegate) {
  return *static_cast<SimpleDelegateInterface*>(delegate->data_);
}

void* init_kernel(TfLiteContext* context, const char* buffer, size_t /*length*/) {
  const auto* params = reinterpret_cast<const TfLiteDelegateParams*>(buffer);
  std::unique_ptr<Kernel> kernel = simple(params->delegate).CreateDelegateKernelInterface();
  if (kernel == nullptr || kernel->Init(context, params) != kTfLiteOk) {
    return TfLiteKernelInitFailed();
  }
  return kernel.release();
}

void free_kernel(TfLiteContext* /*context*/, void* kernel) { delete static_cast<Kernel*>(kernel); }

template <TfLiteStatus (Kernel::*kStep)(TfLiteContext*, TfLiteNode*)>
TfLiteStatus run_kernel(TfLiteContext* context, TfLiteNode* node) {
  return (static_cast<Kernel*>(node->user_data)->*kStep)(context, node);
}

TfLiteStatus claim_nodes(TfLiteContext* context, TfLiteDelegate* base) {
  SimpleDelegateInterface& delegate = simple(base);
  TF_LITE_ENSURE_STATUS(delegate.Initialize(context));
  delegates::GraphPartitionHelper helper(
      context, [&](TfLiteContext*, TfLiteNode* node, TfLiteRegistration* kernel, std::string*) {
        return delegate.IsNodeSupportedByDelegate(kernel, node, context);
      });
  TF_LITE_ENSURE_STATUS(helper.Partition(nullptr));
  const SimpleDelegateInterface::Options options = delegate.DelegateOptions();
  const std::vector<int> nodes = helper.GetNodesOfFirstNLargestPartitions(
      options.max_delegated_partitions > 0 ? options.max_delegated_partitions : INT_MAX,
      options.min_nodes_per_partition);

  const TfLiteRegistration kernel = {.init = init_kernel,
                                     .free = free_kernel,
                                     .prepare = run_kernel<&Kernel::Prepare>,
                                     .invoke = run_kernel<&Kernel::Eval>,
                                     .builtin_code = kTfLiteBuiltinDelegate,
                                     .custom_name = delegate.Name(),
                                     .version = 1};
  return context->ReplaceNodeSubsetsWithDelegateKernels(context, kernel,
                                                        BuildTfLiteArray(nodes).get(), base);
}

template <auto kMethod, class Result, class... Arguments>
Result forward(TfLiteContext* context, TfLiteDelegate* delegate, Arguments... arguments) {
  return (simple(delegate).*kMethod)(context, arguments...);
}

}  // namespace

TfLiteDelegate* TfLiteDelegateFactory::CreateSimpleDelegate(
    std::unique_ptr<SimpleDelegateInterface> simple_delegate, int64_t flags) {
  if (simple_delegate == nullptr) return nullptr;
  using Simple = SimpleDelegateInterface;
  return new TfLiteDelegate{.data_ = simple_delegate.release(),
                            .Prepare = claim_nodes,
                            .CopyFromBufferHandle = forward<&Simple::CopyFromBufferHandle>,
                            .CopyToBufferHandle = forward<&Simple::CopyToBufferHandle>,
                            .FreeBufferHandle = forward<&Simple::FreeBufferHandle>,
                            .flags = flags};
}

void TfLiteDelegateFactory::DeleteSimpleDelegate(TfLiteDelegate* delegate) {
  if (delegate != nullptr) delete &simple(delegate);
  delete delegate;
}

}  // namespace tflite
