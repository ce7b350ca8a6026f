#pragma once

#include <exception>

#include "base/memory_budget.h"
#include "base/status.h"
#include "tensorflow/lite/c/common.h"

namespace twite::lower {

// The boundary between functions that give a Status and the runtime's C callbacks.
template <class Function>
TfLiteStatus reporting_to(TfLiteContext* context, Function function) {
  try {
    const Status status = function();
    if (status.ok()) return kTfLiteOk;
    context->ReportError(context, "%s", status.message());
  } catch (const std::exception& exception) {
    context->ReportError(context, "%s", message_of(exception));
  }
  return kTfLiteError;
}

}  // namespace twite::lower
