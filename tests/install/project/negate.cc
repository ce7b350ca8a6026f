// The same in C++, registering only the one operator that it needs.
#include <cstdio>

#include "flatbuffers/flexbuffers.h"  // Custom operators expect it, with no library of its own.
#include "tensorflow/lite/kernels/builtin_op_kernels.h"
#include "tflite/core/model.h"

int main(int argc, char** argv) {
  const auto model = argc == 2 ? tflite::FlatBufferModel::BuildFromFile(argv[1]) : nullptr;
  if (model == nullptr) return 1;
  tflite::MutableOpResolver resolver;
  resolver.AddBuiltin(tflite::BuiltinOperator_NEG, tflite::ops::builtin::Register_NEG());
  std::unique_ptr<tflite::Interpreter> interpreter;
  TF_LITE_ENSURE_STATUS(tflite::InterpreterBuilder(*model, resolver)(&interpreter));
  TF_LITE_ENSURE_STATUS(interpreter->AllocateTensors());
  flexbuffers::Builder options;
  options.Map([&] { options.Float("input", 2); });
  options.Finish();
  *interpreter->typed_input_tensor<float>(0) =
      flexbuffers::GetRoot(options.GetBuffer()).AsMap()["input"].AsFloat();
  TF_LITE_ENSURE_STATUS(interpreter->Invoke());
  std::printf("%g\n", *interpreter->typed_output_tensor<float>(0));
  return 0;
}
