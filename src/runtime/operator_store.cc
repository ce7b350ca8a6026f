#include "runtime/operator_store.h"

#include <utility>

namespace twite {

TfLiteOperator* OperatorStore::adopt(int subgraph, TfLiteOperator* op) {
  // A delegate may hand over one operator several times.
  std::unique_ptr<TfLiteOperator> owner(adopted_.contains(op) ? nullptr : op);
  const Key key(subgraph, op->custom_name, op->version);
  if (const auto earlier = delegate_kernels_.find(key); earlier != delegate_kernels_.end()) {
    return earlier->second;
  }
  if (owner) adopted_.emplace(op, std::move(owner));
  delegate_kernels_.emplace(key, op);
  return op;
}

TfLiteOperator* OperatorStore::describe(const TfLiteRegistration& registration) {
  const Key key(registration.builtin_code, registration.custom_name, registration.version);
  const TfLiteOperator op = {registration.builtin_code, registration.custom_name,
                             registration.version};
  return &descriptions_.try_emplace(key, op).first->second;
}

}  // namespace twite
