#include "cpu/registration.h"

#include <new>

#include "ops/instance.h"

namespace twite::cpu {
namespace {

template <Status (ops::Instance::*Step)(const ops::Node&)>
TfLiteStatus run(TfLiteContext* context, TfLiteNode* node) {
  try {
    const Status status = (static_cast<ops::Instance*>(node->user_data)->*Step)({context, node});
    if (status.ok()) return kTfLiteOk;
    context->ReportError(context, "%s", status.message());
  } catch (const std::exception&) {
    context->ReportError(context, "out of memory");
  }
  return kTfLiteError;
}

}  // namespace

void* create_node(const ops::Operator& op, ir::Lowering /*lowering*/) {
  return new ops::Instance(op);
}

TfLiteRegistration registration_with(InitFunction init) {
  return {.init = init,
          .free = [](TfLiteContext*, void* node) { delete static_cast<ops::Instance*>(node); },
          .prepare = run<&ops::Instance::prepare>,
          .invoke = run<&ops::Instance::invoke>};
}

TfLiteRegistration without_tuning(const TfLiteRegistration& registration) { return registration; }

}  // namespace twite::cpu
