#pragma once

#include <forward_list>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/api/op_resolver.h"

namespace twite {

// Finds a custom operator by its name, or a builtin one by its code if the name is null.
using OperatorLookup = std::function<std::optional<TfLiteRegistration>(
    TfLiteBuiltinOperator code, const char* custom_name, int version)>;

// Asks a program's callbacks in order. It serves one interpreter and must outlive it, because it
// keeps the names of the custom operators.
class CallbackResolver final : public tflite::OpResolver {
 public:
  explicit CallbackResolver(std::vector<OperatorLookup> lookups) : lookups_(std::move(lookups)) {}

  const TfLiteRegistration* FindOp(tflite::BuiltinOperator op, int version) const override;
  const TfLiteRegistration* FindOp(const char* op, int version) const override;

 private:
  const TfLiteRegistration* find(TfLiteBuiltinOperator code, const char* custom_name,
                                 int version) const;

  std::vector<OperatorLookup> lookups_;
  mutable std::forward_list<TfLiteRegistration> found_;
  mutable std::forward_list<std::string> names_;
};

}  // namespace twite
