// A delegate plugin for a pretend device that has memory of its own and can negate floats.
//
// It takes each NEG node on float32. A result stays on the device, behind a buffer handle, until
// something on the CPU reads it. With the option verbose=1 it prints each copy between the two.

#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/delegates/external/external_delegate_interface.h"

namespace {

using Buffer = std::vector<float>;

struct Device {
  void log(const char* event, const TfLiteOpaqueTensor* tensor) const {
    if (verbose) std::fprintf(stderr, "%s %s\n", event, TfLiteOpaqueTensorName(tensor));
  }

  bool verbose = false;
  std::map<TfLiteBufferHandle, Buffer> buffers;
  TfLiteBufferHandle next_handle = 0;
};

// One group of neighbouring nodes, as the tensor indices that each reads and writes.
struct Kernel {
  struct Negation {
    int from;
    int to;
  };
  std::vector<Negation> steps;
};

// The opaque API has no functions for a tensor's handle, so that needs the plain struct.
TfLiteTensor& plain(TfLiteOpaqueTensor* tensor) { return *reinterpret_cast<TfLiteTensor*>(tensor); }

void* init(void* /*device*/, TfLiteOpaqueContext* context, const char* data, size_t /*size*/) {
  const TfLiteIntArray& nodes =
      *reinterpret_cast<const TfLiteOpaqueDelegateParams*>(data)->nodes_to_replace;
  Kernel kernel;
  for (int i = 0; i < nodes.size; ++i) {
    TfLiteOpaqueNode* node = nullptr;
    TfLiteOperator* op = nullptr;
    if (TfLiteOpaqueContextGetNodeAndRegistration(context, nodes.data[i], &node, &op) !=
        kTfLiteOk) {
      return TfLiteKernelInitFailed();
    }
    kernel.steps.push_back({TfLiteOpaqueNodeGetInputTensorIndex(node, 0),
                            TfLiteOpaqueNodeGetOutputTensorIndex(node, 0)});
  }
  return new Kernel(kernel);
}

// The delegate does not allow dynamic tensors, so the shapes are final and need no `prepare`.
TfLiteStatus invoke(void* data, TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
  Device& device = *static_cast<Device*>(data);
  std::map<int, Buffer> values;
  for (int i = 0; i < TfLiteOpaqueNodeNumberOfInputs(node); ++i) {
    const int index = TfLiteOpaqueNodeGetInputTensorIndex(node, i);
    TfLiteOpaqueTensor* tensor = TfLiteOpaqueContextGetOpaqueTensor(context, index);
    if (plain(tensor).data_is_stale) {
      values[index] = device.buffers[plain(tensor).buffer_handle];
    } else {
      device.log("upload", tensor);
      const auto* floats = static_cast<const float*>(TfLiteOpaqueTensorData(tensor));
      values[index].assign(floats, floats + TfLiteOpaqueTensorByteSize(tensor) / sizeof(float));
    }
  }

  for (const auto& step : static_cast<Kernel*>(TfLiteOpaqueNodeGetUserData(node))->steps) {
    for (const float value : values[step.from]) values[step.to].push_back(-value);
  }

  for (int i = 0; i < TfLiteOpaqueNodeNumberOfOutputs(node); ++i) {
    TfLiteTensor& tensor = plain(TfLiteOpaqueNodeGetOutput(context, node, i));
    if (tensor.buffer_handle == kTfLiteNullBufferHandle)
      tensor.buffer_handle = device.next_handle++;
    device.buffers[tensor.buffer_handle] = values[TfLiteOpaqueNodeGetOutputTensorIndex(node, i)];
    tensor.data_is_stale = true;
  }
  return kTfLiteOk;
}

TfLiteStatus claim_nodes(TfLiteOpaqueContext* context, TfLiteOpaqueDelegate* delegate,
                         void* device) {
  TfLiteIntArray* plan = nullptr;
  TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetExecutionPlan(context, &plan));
  TfLiteIntArray* claimed = TfLiteIntArrayCreate(plan->size);
  TF_LITE_OPAQUE_ENSURE(context, claimed != nullptr);
  claimed->size = 0;
  for (int i = 0; i < plan->size; ++i) {
    TfLiteOpaqueNode* node = nullptr;
    TfLiteOperator* op = nullptr;
    if (TfLiteOpaqueContextGetNodeAndRegistration(context, plan->data[i], &node, &op) ==
            kTfLiteOk &&
        TfLiteOperatorGetBuiltInCode(op) == kTfLiteBuiltinNeg &&
        TfLiteOpaqueTensorType(TfLiteOpaqueNodeGetInput(context, node, 0)) == kTfLiteFloat32) {
      claimed->data[claimed->size++] = plan->data[i];
    }
  }

  // The interpreter takes this over.
  TfLiteOperator* kernel = TfLiteOperatorCreate(kTfLiteBuiltinDelegate, "NegateDevice", 1, device);
  TfLiteOperatorSetInitWithData(kernel, init);
  TfLiteOperatorSetInvokeWithData(kernel, invoke);
  TfLiteOperatorSetFree(
      kernel, [](TfLiteOpaqueContext*, void* data) { delete static_cast<Kernel*>(data); });
  const TfLiteStatus status =
      TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(context, kernel, claimed, delegate);
  TfLiteIntArrayFree(claimed);
  return status;
}

TfLiteStatus download(TfLiteOpaqueContext* /*context*/, TfLiteOpaqueDelegate* /*delegate*/,
                      void* data, TfLiteBufferHandle handle, TfLiteOpaqueTensor* tensor) {
  Device& device = *static_cast<Device*>(data);
  device.log("download", tensor);
  const Buffer& buffer = device.buffers[handle];
  return TfLiteOpaqueTensorCopyFromBuffer(tensor, buffer.data(), buffer.size() * sizeof(float));
}

void free_buffer(TfLiteOpaqueContext* /*context*/, TfLiteOpaqueDelegate* /*delegate*/, void* device,
                 TfLiteBufferHandle* handle) {
  static_cast<Device*>(device)->buffers.erase(*handle);
  *handle = kTfLiteNullBufferHandle;
}

}  // namespace

TfLiteDelegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                              size_t count, void (*report_error)(const char*)) {
  bool verbose = false;
  for (size_t i = 0; i < count; ++i) {
    if (std::strcmp(keys[i], "verbose") != 0) {
      if (report_error != nullptr) report_error("The only option is \"verbose\".");
      return nullptr;
    }
    verbose = std::strcmp(values[i], "1") == 0;
  }
  TfLiteOpaqueDelegateBuilder builder = {};
  builder.data = new Device{verbose};
  builder.Prepare = claim_nodes;
  builder.CopyFromBufferHandle = download;
  builder.FreeBufferHandle = free_buffer;
  return TfLiteOpaqueDelegateCreate(&builder);
}

void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) {
  delete static_cast<Device*>(TfLiteOpaqueDelegateGetData(delegate));
  TfLiteOpaqueDelegateDelete(delegate);
}
