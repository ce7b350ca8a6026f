// TfLiteOperator.

#include "runtime/operator.h"

#include <new>

#include "tensorflow/lite/core/c/operator.h"

namespace {

template <class Field>
TfLiteStatus set(TfLiteOperator* op, Field TfLiteOperator::*field, Field value) {
  if (op == nullptr) return kTfLiteError;
  op->*field = value;
  return kTfLiteOk;
}

}  // namespace

TfLiteOperator* TfLiteOperatorCreate(TfLiteBuiltinOperator builtin_code, const char* custom_name,
                                     int version, void* user_data) {
  return new (std::nothrow) TfLiteOperator{builtin_code, custom_name, version, user_data};
}

void TfLiteOperatorDelete(TfLiteOperator* op) { delete op; }

TfLiteBuiltinOperator TfLiteOperatorGetBuiltInCode(const TfLiteOperator* op) {
  return op ? static_cast<TfLiteBuiltinOperator>(op->builtin_code) : kTfLiteBuiltinCustom;
}

const char* TfLiteOperatorGetCustomName(const TfLiteOperator* op) {
  return op ? op->custom_name : nullptr;
}

int TfLiteOperatorGetVersion(const TfLiteOperator* op) { return op ? op->version : -1; }

void* TfLiteOperatorGetUserData(const TfLiteOperator* op) { return op ? op->user_data : nullptr; }

void TfLiteOperatorSetInit(TfLiteOperator* op, decltype(TfLiteOperator::init) init) {
  set(op, &TfLiteOperator::init, init);
}

TfLiteStatus TfLiteOperatorSetInitWithData(TfLiteOperator* op,
                                           decltype(TfLiteOperator::init_with_data) init) {
  return set(op, &TfLiteOperator::init_with_data, init);
}

void TfLiteOperatorSetFree(TfLiteOperator* op, decltype(TfLiteOperator::free) free) {
  set(op, &TfLiteOperator::free, free);
}

TfLiteStatus TfLiteOperatorSetFreeWithData(TfLiteOperator* op,
                                           decltype(TfLiteOperator::free_with_data) free) {
  return set(op, &TfLiteOperator::free_with_data, free);
}

void TfLiteOperatorSetPrepare(TfLiteOperator* op, decltype(TfLiteOperator::prepare) prepare) {
  set(op, &TfLiteOperator::prepare, prepare);
}

TfLiteStatus TfLiteOperatorSetPrepareWithData(TfLiteOperator* op,
                                              decltype(TfLiteOperator::prepare_with_data) prepare) {
  return set(op, &TfLiteOperator::prepare_with_data, prepare);
}

void TfLiteOperatorSetInvoke(TfLiteOperator* op, decltype(TfLiteOperator::invoke) invoke) {
  set(op, &TfLiteOperator::invoke, invoke);
}

TfLiteStatus TfLiteOperatorSetInvokeWithData(TfLiteOperator* op,
                                             decltype(TfLiteOperator::invoke_with_data) invoke) {
  return set(op, &TfLiteOperator::invoke_with_data, invoke);
}

void TfLiteOperatorSetAsyncKernel(TfLiteOperator* op,
                                  decltype(TfLiteOperator::async_kernel) async_kernel) {
  set(op, &TfLiteOperator::async_kernel, async_kernel);
}

TfLiteStatus TfLiteOperatorSetAsyncKernelWithData(
    TfLiteOperator* op, decltype(TfLiteOperator::async_kernel_with_data) async_kernel) {
  return set(op, &TfLiteOperator::async_kernel_with_data, async_kernel);
}

void TfLiteOperatorSetInplaceOperator(TfLiteOperator* op, uint64_t inplace_operator) {
  set(op, &TfLiteOperator::inplace_operator, inplace_operator);
}
