// simple_delegate.h for opaque types. It is all inline and calls only the C API, so a plugin built
// with it depends on no C++ symbol of the runtime.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tensorflow/lite/array.h"
#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/c_api_opaque.h"

namespace tflite {

using TfLiteOpaqueDelegateUniquePtr =
    std::unique_ptr<TfLiteOpaqueDelegate, void (*)(TfLiteOpaqueDelegate*)>;

// Runs one partition.
class TWITE_API SimpleOpaqueDelegateKernelInterface {
 public:
  virtual ~SimpleOpaqueDelegateKernelInterface() = default;

  // Called once, with the partition's nodes, inputs and outputs.
  virtual TfLiteStatus Init(TfLiteOpaqueContext* context,
                            const TfLiteOpaqueDelegateParams* params) = 0;
  // Called again whenever shapes change.
  virtual TfLiteStatus Prepare(TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) = 0;
  virtual TfLiteStatus Eval(TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) = 0;
};

class TWITE_API SimpleOpaqueDelegateInterface {
 public:
  virtual ~SimpleOpaqueDelegateInterface() = default;

  // Called for each subgraph, before its nodes are offered.
  virtual TfLiteStatus Initialize(TfLiteOpaqueContext* context) = 0;
  virtual bool IsNodeSupportedByDelegate(const TfLiteOperator* registration,
                                         const TfLiteOpaqueNode* node,
                                         TfLiteOpaqueContext* context) const = 0;
  virtual std::unique_ptr<SimpleOpaqueDelegateKernelInterface> CreateDelegateKernelInterface() = 0;
  // The name of the delegate's nodes. It lasts as long as the delegate.
  virtual const char* Name() const = 0;

  // Only a delegate that uses buffer handles overrides these.
  virtual TfLiteStatus CopyFromBufferHandle(TfLiteOpaqueContext* /*context*/,
                                            TfLiteBufferHandle /*handle*/,
                                            TfLiteOpaqueTensor* /*tensor*/) {
    return kTfLiteError;
  }
  virtual TfLiteStatus CopyToBufferHandle(TfLiteOpaqueContext* /*context*/,
                                          TfLiteBufferHandle /*handle*/,
                                          const TfLiteOpaqueTensor* /*tensor*/) {
    return kTfLiteError;
  }
  virtual void FreeBufferHandle(TfLiteOpaqueContext* /*context*/, TfLiteBufferHandle* /*handle*/) {}
};

class TWITE_API TfLiteOpaqueDelegateFactory {
 public:
  // Null gives null. `flags` are TfLiteDelegateFlags bits.
  static TfLiteOpaqueDelegate* CreateSimpleDelegate(
      std::unique_ptr<SimpleOpaqueDelegateInterface> simple_delegate,
      int64_t flags = kTfLiteDelegateFlagsNone) {
    if (simple_delegate == nullptr) return nullptr;
    TfLiteOpaqueDelegateBuilder builder = {};
    builder.data = simple_delegate.release();
    builder.Prepare = ClaimNodes;
    builder.CopyFromBufferHandle = Forward<&Simple::CopyFromBufferHandle>;
    builder.CopyToBufferHandle = Forward<&Simple::CopyToBufferHandle>;
    builder.FreeBufferHandle = Forward<&Simple::FreeBufferHandle>;
    builder.flags = flags;
    return TfLiteOpaqueDelegateCreate(&builder);
  }

  static void DeleteSimpleDelegate(TfLiteOpaqueDelegate* delegate) {
    delete static_cast<Simple*>(TfLiteOpaqueDelegateGetData(delegate));
    TfLiteOpaqueDelegateDelete(delegate);
  }

  static TfLiteOpaqueDelegateUniquePtr Create(
      std::unique_ptr<SimpleOpaqueDelegateInterface> simple_delegate) {
    return {CreateSimpleDelegate(std::move(simple_delegate)), DeleteSimpleDelegate};
  }

 private:
  using Simple = SimpleOpaqueDelegateInterface;
  using Kernel = SimpleOpaqueDelegateKernelInterface;

  template <auto kMethod, class Result, class... Arguments>
  static Result Forward(TfLiteOpaqueContext* context, TfLiteOpaqueDelegate* /*delegate*/,
                        void* data, Arguments... arguments) {
    return (static_cast<Simple*>(data)->*kMethod)(context, arguments...);
  }

  static void* InitKernel(TfLiteOpaqueContext* context, const char* buffer, size_t /*length*/) {
    const auto* params = reinterpret_cast<const TfLiteOpaqueDelegateParams*>(buffer);
    auto kernel = static_cast<Simple*>(params->delegate_data)->CreateDelegateKernelInterface();
    const bool ready = kernel != nullptr && kernel->Init(context, params) == kTfLiteOk;
    return ready ? kernel.release() : TfLiteKernelInitFailed();
  }

  static void FreeKernel(TfLiteOpaqueContext* /*context*/, void* kernel) {
    delete static_cast<Kernel*>(kernel);
  }

  template <auto kStep>
  static TfLiteStatus RunKernel(TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
    return (static_cast<Kernel*>(TfLiteOpaqueNodeGetUserData(node))->*kStep)(context, node);
  }

  static TfLiteStatus ClaimNodes(TfLiteOpaqueContext* context, TfLiteOpaqueDelegate* base,
                                 void* data) {
    Simple& delegate = *static_cast<Simple*>(data);
    TF_LITE_ENSURE_STATUS(delegate.Initialize(context));
    TfLiteIntArray* plan = nullptr;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetExecutionPlan(context, &plan));
    std::vector<int> supported;
    // A copy, since the delegate may ask for the plan again.
    for (const int index : std::vector<int>(plan->data, plan->data + plan->size)) {
      TfLiteOpaqueNode* node = nullptr;
      TfLiteOperator* op = nullptr;
      TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetNodeAndRegistration(context, index, &node, &op));
      if (delegate.IsNodeSupportedByDelegate(op, node, context)) supported.push_back(index);
    }

    TfLiteOperator* kernel =
        TfLiteOperatorCreate(kTfLiteBuiltinDelegate, delegate.Name(), 1, nullptr);
    if (kernel == nullptr) return kTfLiteError;
    TfLiteOperatorSetInit(kernel, InitKernel);
    TfLiteOperatorSetFree(kernel, FreeKernel);
    TfLiteOperatorSetPrepare(kernel, RunKernel<&Kernel::Prepare>);
    TfLiteOperatorSetInvoke(kernel, RunKernel<&Kernel::Eval>);
    return TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(
        context, kernel, BuildTfLiteArray(supported).get(), base);
  }
};

}  // namespace tflite
