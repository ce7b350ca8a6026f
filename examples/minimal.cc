// Draws a stroke and asks the digit classifier what it is, with the C++ API.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>

#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "Usage: %s examples/digits/digits.tflite\n", argv[0]);
    return 2;
  }
  // Each call that fails prints the reason.
  const auto model = tflite::FlatBufferModel::BuildFromFile(argv[1]);
  if (!model) return 1;
  const tflite::ops::builtin::BuiltinOpResolver resolver;
  std::unique_ptr<tflite::Interpreter> interpreter;
  if (tflite::InterpreterBuilder(*model, resolver)(&interpreter) != kTfLiteOk) return 1;
  if (interpreter->AllocateTensors() != kTfLiteOk) return 1;

  constexpr int kSide = 16;
  constexpr int kClasses = 10;
  int8_t* pixels = interpreter->typed_input_tensor<int8_t>(0);
  const int8_t* scores = interpreter->typed_output_tensor<int8_t>(0);
  if (!pixels || !scores || interpreter->input_tensor(0)->bytes != kSide * kSide ||
      interpreter->output_tensor(0)->bytes != kClasses) {
    std::fputs("This is not the digit classifier.\n", stderr);
    return 1;
  }

  std::fill_n(pixels, kSide * kSide, INT8_MAX);
  for (int row = 0; row < kSide; ++row) std::fill_n(pixels + row * kSide + 6, 4, INT8_MIN);
  if (interpreter->Invoke() != kTfLiteOk) return 1;
  std::printf("A stroke looks like a %td.\n", std::max_element(scores, scores + kClasses) - scores);
  return 0;
}
