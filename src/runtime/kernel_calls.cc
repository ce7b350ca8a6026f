#include "runtime/kernel_calls.h"

#include "runtime/operator.h"

namespace twite {
namespace {

TfLiteOpaqueContext* opaque(TfLiteContext* context) {
  return reinterpret_cast<TfLiteOpaqueContext*>(context);
}

TfLiteOpaqueNode* opaque(TfLiteNode* node) { return reinterpret_cast<TfLiteOpaqueNode*>(node); }

}  // namespace

void* init_kernel(TfLiteContext* context, const TfLiteRegistration& registration, const char* data,
                  size_t bytes) {
  if (const TfLiteOperator* op = registration.registration_external) {
    if (op->init_with_data) return op->init_with_data(op->user_data, opaque(context), data, bytes);
    if (op->init) return op->init(opaque(context), data, bytes);
  }
  return registration.init ? registration.init(context, data, bytes) : nullptr;
}

void free_kernel(TfLiteContext* context, const TfLiteRegistration& registration, void* user_data) {
  if (const TfLiteOperator* op = registration.registration_external) {
    if (op->free_with_data) return op->free_with_data(op->user_data, opaque(context), user_data);
    if (op->free) return op->free(opaque(context), user_data);
  }
  if (registration.free) registration.free(context, user_data);
}

TfLiteStatus prepare_kernel(TfLiteContext* context, const TfLiteRegistration& registration,
                            TfLiteNode* node) {
  if (const TfLiteOperator* op = registration.registration_external) {
    if (op->prepare_with_data) {
      return op->prepare_with_data(op->user_data, opaque(context), opaque(node));
    }
    if (op->prepare) return op->prepare(opaque(context), opaque(node));
  }
  return registration.prepare ? registration.prepare(context, node) : kTfLiteOk;
}

TfLiteStatus invoke_kernel(TfLiteContext* context, const TfLiteRegistration& registration,
                           TfLiteNode* node) {
  if (const TfLiteOperator* op = registration.registration_external) {
    if (op->invoke_with_data) {
      return op->invoke_with_data(op->user_data, opaque(context), opaque(node));
    }
    if (op->invoke) return op->invoke(opaque(context), opaque(node));
  }
  if (registration.invoke) return registration.invoke(context, node);
  context->ReportError(context, "The kernel has no invoke function.");
  return kTfLiteError;
}

uint64_t in_place_hints(const TfLiteRegistration& registration) {
  const TfLiteOperator* op = registration.registration_external;
  return op && op->inplace_operator ? op->inplace_operator : registration.inplace_operator;
}

TfLiteRegistration registration_of(const TfLiteOperator* op) {
  TfLiteRegistration registration = {};
  if (op == nullptr) return registration;
  registration.builtin_code = op->builtin_code;
  registration.custom_name = op->custom_name;
  registration.version = op->version;
  registration.registration_external = const_cast<TfLiteOperator*>(op);
  return registration;
}

}  // namespace twite
