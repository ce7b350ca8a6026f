#include "twite/cpu_delegate.h"

#include "base/guard.h"
#include "lower/delegates/cpu_delegate.h"

namespace twite {

std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)> create_cpu_delegate(int threads) {
  return {guarded([&] { return new lower::CpuDelegate({.threads = threads}); }).value_or(nullptr),
          [](TfLiteDelegate* delegate) { delete static_cast<lower::CpuDelegate*>(delegate); }};
}

}  // namespace twite
