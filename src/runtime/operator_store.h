#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "runtime/operator.h"

namespace twite {

// The TfLiteOperators that an interpreter owns.
class OperatorStore {
 public:
  // Takes over an opaque delegate's kernel, and returns the one to use: an earlier one of the
  // subgraph with the same name pointer and version replaces it.
  TfLiteOperator* adopt(int subgraph, TfLiteOperator* op);

  // An operator with the code, name and version of a classic registration.
  TfLiteOperator* describe(const TfLiteRegistration& registration);

 private:
  using Key = std::tuple<int, const void*, int>;  // A subgraph or a code, a name and a version.

  std::map<const TfLiteOperator*, std::unique_ptr<TfLiteOperator>> adopted_;
  std::map<Key, TfLiteOperator*> delegate_kernels_;
  std::map<Key, TfLiteOperator> descriptions_;
};

}  // namespace twite
