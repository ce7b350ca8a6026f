#pragma once

#include "base/guard.h"
#include "base/status.h"
#include "tensorflow/lite/c/common.h"

namespace twite::lower {

// The boundary between functions that give a Status and the runtime's C callbacks.
template <class Function>
TfLiteStatus reporting_to(TfLiteContext* context, Function function) {
  const Status status = guarded(function);
  if (status.ok()) return kTfLiteOk;
  context->ReportError(context, "%s", status.message());
  return kTfLiteError;
}

}  // namespace twite::lower
