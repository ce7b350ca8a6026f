// The members of Interpreter that concern signatures.
#include "runtime/delegation.h"
#include "runtime/graph.h"
#include "tensorflow/lite/interpreter.h"

namespace tflite::impl {
namespace {

using twite::SignatureDescription;
using TensorsByName = std::map<std::string, uint32_t>;
using Side = TensorsByName SignatureDescription::*;

const TensorsByName& tensors_of(const twite::Environment& environment, const char* key, Side side) {
  static const TensorsByName kNone;
  const SignatureDescription* signature = environment.signatures.find(key);
  return signature ? signature->*side : kNone;
}

TfLiteTensor* find_tensor(const twite::Environment& environment, const char* key, Side side,
                          const char* name) {
  const SignatureDescription* signature = environment.signatures.find(key);
  if (signature == nullptr) return nullptr;
  return environment.subgraphs[signature->subgraph]->tensor(
      twite::find_signature_tensor(signature->*side, name));
}

}  // namespace

std::vector<const std::string*> Interpreter::signature_keys() const {
  std::vector<const std::string*> keys;
  environment_->reporter.attempt([&] {
    for (const SignatureDescription& signature : environment_->signatures.all()) {
      keys.push_back(&signature.key);
    }
  });
  return keys;
}

SignatureRunner* Interpreter::GetSignatureRunner(const char* signature_key) {
  SignatureRunner* runner = nullptr;
  environment_->reporter.guard([&] {
    twite::SignatureTable& signatures = environment_->signatures;
    const SignatureDescription* signature = signature_key
                                                ? signatures.find(signature_key)
                                                : signatures.find_default(primary_subgraph());
    if (signature == nullptr) return kTfLiteError;
    TF_LITE_ENSURE_STATUS(twite::apply_default_delegates(*environment_));
    runner = &signatures.runner(*signature, *subgraph(signature->subgraph));
    return kTfLiteOk;
  });
  return runner;
}

int Interpreter::GetSubgraphIndexFromSignature(const char* signature_key) const {
  const SignatureDescription* signature = environment_->signatures.find(signature_key);
  return signature ? signature->subgraph : -1;
}

const TensorsByName& Interpreter::signature_inputs(const char* signature_key) const {
  return tensors_of(*environment_, signature_key, &SignatureDescription::inputs);
}

const TensorsByName& Interpreter::signature_outputs(const char* signature_key) const {
  return tensors_of(*environment_, signature_key, &SignatureDescription::outputs);
}

TfLiteTensor* Interpreter::input_tensor_by_signature(const char* input_name,
                                                     const char* signature_key) {
  return find_tensor(*environment_, signature_key, &SignatureDescription::inputs, input_name);
}

const TfLiteTensor* Interpreter::input_tensor_by_signature(const char* input_name,
                                                           const char* signature_key) const {
  return find_tensor(*environment_, signature_key, &SignatureDescription::inputs, input_name);
}

const TfLiteTensor* Interpreter::output_tensor_by_signature(const char* output_name,
                                                            const char* signature_key) const {
  return find_tensor(*environment_, signature_key, &SignatureDescription::outputs, output_name);
}

}  // namespace tflite::impl
