// Makes a TfLiteDelegate of two classes: one that chooses nodes and one that runs a partition.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "tensorflow/lite/c/common.h"

namespace tflite {

using TfLiteDelegateUniquePtr = std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)>;

// Runs one partition.
class TWITE_API SimpleDelegateKernelInterface {
 public:
  virtual ~SimpleDelegateKernelInterface() = default;

  // Called once, with the partition's nodes, inputs and outputs.
  virtual TfLiteStatus Init(TfLiteContext* context, const TfLiteDelegateParams* params) = 0;
  // Called again whenever shapes change.
  virtual TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) = 0;
  virtual TfLiteStatus Eval(TfLiteContext* context, TfLiteNode* node) = 0;
};

class TWITE_API SimpleDelegateInterface {
 public:
  struct Options {
    int max_delegated_partitions = 0;  // The largest are taken. Zero means all.
    int min_nodes_per_partition = 0;
  };

  virtual ~SimpleDelegateInterface() = default;

  // Called for each subgraph, before its nodes are offered.
  virtual TfLiteStatus Initialize(TfLiteContext* context) = 0;
  virtual bool IsNodeSupportedByDelegate(const TfLiteRegistration* registration,
                                         const TfLiteNode* node, TfLiteContext* context) const = 0;
  virtual std::unique_ptr<SimpleDelegateKernelInterface> CreateDelegateKernelInterface() = 0;
  // The name of the delegate's nodes. It lasts as long as the delegate.
  virtual const char* Name() const = 0;
  virtual Options DelegateOptions() const = 0;

  // Only a delegate that uses buffer handles overrides these.
  virtual TfLiteStatus CopyFromBufferHandle(TfLiteContext* /*context*/,
                                            TfLiteBufferHandle /*handle*/,
                                            TfLiteTensor* /*tensor*/) {
    return kTfLiteError;
  }
  virtual TfLiteStatus CopyToBufferHandle(TfLiteContext* /*context*/, TfLiteBufferHandle /*handle*/,
                                          const TfLiteTensor* /*tensor*/) {
    return kTfLiteError;
  }
  virtual void FreeBufferHandle(TfLiteContext* /*context*/, TfLiteBufferHandle* /*handle*/) {}
};

class TWITE_API TfLiteDelegateFactory {
 public:
  // Null gives null. `flags` are TfLiteDelegateFlags bits.
  static TfLiteDelegate* CreateSimpleDelegate(
      std::unique_ptr<SimpleDelegateInterface> simple_delegate,
      int64_t flags = kTfLiteDelegateFlagsNone);
  static void DeleteSimpleDelegate(TfLiteDelegate* delegate);

  static TfLiteDelegateUniquePtr Create(std::unique_ptr<SimpleDelegateInterface> simple_delegate) {
    return {CreateSimpleDelegate(std::move(simple_delegate)), DeleteSimpleDelegate};
  }
};

}  // namespace tflite
