#include "twite/cpu_delegate.h"

#include "api/c/boundary.h"
#include "lower/delegates/cpu_delegate.h"

namespace twite {

std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)> create_cpu_delegate(int threads) {
  return {unless_thrown<TfLiteDelegate*>(
              nullptr, [&] { return new lower::CpuDelegate({.threads = threads}); }),
          [](TfLiteDelegate* delegate) { delete static_cast<lower::CpuDelegate*>(delegate); }};
}

}  // namespace twite
