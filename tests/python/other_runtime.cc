// Stands in for TensorFlow Lite, or for a vendor's plugin with parts of it linked in: it has that
// runtime's names, with other code behind them. Each counts its calls.

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "tensorflow/lite/c/common.h"

namespace {

int calls = 0;

void* count() {
  ++calls;
  return nullptr;
}

}  // namespace

namespace tflite {

void* DefaultErrorReporter() { return count(); }

namespace impl {
struct Interpreter {
  void* AllocateTensors();
  void* Invoke();
};
void* Interpreter::AllocateTensors() { return count(); }
void* Interpreter::Invoke() { return count(); }
}  // namespace impl

namespace ops::builtin {
void* Register_ADD() { return count(); }
}  // namespace ops::builtin

// The members of that runtime's class, in their order.
struct MutableOpResolver {
  virtual ~MutableOpResolver() = default;

  std::shared_ptr<void> cache;
  bool has_user_ops = false;
  std::vector<void*> creators, opaque_creators;
  std::unordered_map<int, TfLiteRegistration> builtins;
  std::unordered_map<std::string, TfLiteRegistration> customs;
  std::vector<void*> chain;
};

}  // namespace tflite

extern "C" {

TfLiteIntArray* TfLiteIntArrayCreate(int /*size*/) { return static_cast<TfLiteIntArray*>(count()); }
void TfLiteIntArrayFree(TfLiteIntArray* /*array*/) { count(); }
void* TfLiteVersion() { return count(); }
void* TfLiteGpuDelegateV2Create(void* /*options*/) { return count(); }
void* TfLiteXNNPackDelegateCreate(void* /*options*/) { return count(); }
void* TfLiteXNNPackDelegateCreateWithThreadpool(void* /*options*/, void* /*context*/) {
  return count();
}
TfLiteStatus TfLiteOpaqueContextGetExecutionPlan(void* /*context*/, TfLiteIntArray** /*plan*/) {
  count();
  return kTfLiteError;
}

int other_calls() { return calls; }

// Makes 4 calls to its own functions.
void other_call_cxx_functions() {
  tflite::DefaultErrorReporter();
  tflite::impl::Interpreter().AllocateTensors();
  tflite::impl::Interpreter().Invoke();
  tflite::ops::builtin::Register_ADD();
}

// Makes 2, as an interpreter does that applies its default delegate.
void other_allocate_tensors() {
  TfLiteContext context{};
  context.ResizeTensor = [](TfLiteContext*, TfLiteTensor*, TfLiteIntArray*) { return kTfLiteOk; };
  TfLiteXNNPackDelegateCreateWithThreadpool(nullptr, &context);
  TfLiteIntArrayCreate(1);
}

void other_register(tflite::MutableOpResolver* resolver) {
  resolver->has_user_ops = true;
  for (char letter = 'a'; letter <= 'z'; ++letter) resolver->customs[{letter}] = {};
}

// Makes 5. The plan can come only from the runtime that owns the context.
TfLiteDelegate* tflite_plugin_create_delegate(char** /*keys*/, char** /*values*/, size_t /*count*/,
                                              void (* /*report*/)(const char*)) {
  static TfLiteDelegate delegate = {.Prepare = [](TfLiteContext* context, TfLiteDelegate*) {
    other_call_cxx_functions();
    TfLiteIntArrayCreate(1);
    TfLiteIntArray* plan = nullptr;
    return TfLiteOpaqueContextGetExecutionPlan(context, &plan);
  }};
  return &delegate;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate* /*delegate*/) {}

}  // extern "C"
