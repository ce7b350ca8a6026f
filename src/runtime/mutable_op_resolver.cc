#include "tensorflow/lite/mutable_op_resolver.h"

#include <algorithm>
#include <cstdint>

#include "runtime/operator.h"
#include "tensorflow/lite/core/api/op_resolver_internal.h"
#include "tensorflow/lite/mutable_op_resolver_utils.h"

namespace tflite {
namespace {

template <class Table, class Op>
const TfLiteRegistration* find(const Table& table, const std::vector<const OpResolver*>& chain,
                               Op op, int version) {
  if (const auto entry = table.find({op, version}); entry != table.end()) return &entry->second;
  for (const OpResolver* other : chain) {
    if (const TfLiteRegistration* registration = other->FindOp(op, version)) return registration;
  }
  return nullptr;
}

}  // namespace

const TfLiteRegistration* MutableOpResolver::FindOp(BuiltinOperator op, int version) const {
  return find(builtins_, chain_, op, version);
}

const TfLiteRegistration* MutableOpResolver::FindOp(const char* op, int version) const {
  return op ? find(customs_, chain_, op, version) : nullptr;
}

void MutableOpResolver::AddBuiltin(BuiltinOperator op, const TfLiteRegistration* registration,
                                   int version) {
  if (registration == nullptr) return;
  TfLiteRegistration& copy = builtins_[{op, version}] = *registration;
  copy.builtin_code = op;
  copy.custom_name = nullptr;
  copy.version = version;
  may_directly_contain_user_defined_ops_ = true;
}

void MutableOpResolver::AddBuiltin(BuiltinOperator op, const TfLiteRegistration* registration,
                                   int min_version, int max_version) {
  for (int64_t version = min_version; version <= max_version; ++version) {
    AddBuiltin(op, registration, static_cast<int>(version));
  }
}

void MutableOpResolver::AddCustom(const char* name, const TfLiteRegistration* registration,
                                  int version) {
  if (name == nullptr || registration == nullptr) return;
  TfLiteRegistration& copy = customs_[{name, version}] = *registration;
  copy.builtin_code = BuiltinOperator_CUSTOM;
  copy.custom_name = name;
  copy.version = version;
  may_directly_contain_user_defined_ops_ = true;
}

void MutableOpResolver::AddCustom(const char* name, const TfLiteRegistration* registration,
                                  int min_version, int max_version) {
  for (int64_t version = min_version; version <= max_version; ++version) {
    AddCustom(name, registration, static_cast<int>(version));
  }
}

void MutableOpResolver::AddAll(const MutableOpResolver& other) {
  if (&other == this) return;
  for (const auto& [key, registration] : other.builtins_) builtins_[key] = registration;
  for (const auto& [key, registration] : other.customs_) customs_[key] = registration;
  chain_.insert(chain_.begin(), other.chain_.begin(), other.chain_.end());
}

void MutableOpResolver::ChainOpResolver(const OpResolver* other) {
  if (other != nullptr && other != this) chain_.push_back(other);
}

bool MutableOpResolver::MayContainUserDefinedOps() const {
  return may_directly_contain_user_defined_ops_ ||
         std::any_of(chain_.begin(), chain_.end(), [](const OpResolver* other) {
           return OpResolverInternal::MayContainUserDefinedOps(*other);
         });
}

void AddOp(MutableOpResolver* resolver, const TfLiteOperator* op) {
  if (op != nullptr) AddOp(resolver, op, op->version, op->version);
}

void AddOp(MutableOpResolver* resolver, const TfLiteOperator* op, int min_version,
           int max_version) {
  if (resolver == nullptr || op == nullptr) return;
  const TfLiteRegistration registration = twite::registration_of(op);
  if (op->builtin_code == BuiltinOperator_CUSTOM) {
    resolver->AddCustom(op->custom_name, &registration, min_version, max_version);
  } else {
    resolver->AddBuiltin(static_cast<BuiltinOperator>(op->builtin_code), &registration, min_version,
                         max_version);
  }
}

}  // namespace tflite
