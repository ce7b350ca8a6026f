// The delegate that interpreters apply by default, for a program that fills its own resolver:
//
//   const auto delegate = twite::create_cpu_delegate();
//   builder.AddDelegate(delegate.get());
//
// TfLiteXNNPackDelegateCreate gives the same delegate, and takes more options.
#pragma once

#include <memory>

#include "tensorflow/lite/c/common.h"

namespace twite {

// It must outlive the interpreters that it is applied to. Null if there is not enough memory.
TFL_CAPI_EXPORT std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)> create_cpu_delegate(
    int threads = 1);

}  // namespace twite
