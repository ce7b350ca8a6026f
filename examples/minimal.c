// Runs a model with the C API, from raw tensors on standard input to raw ones on standard output.

#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"

static int run(TfLiteInterpreter* interpreter) {
  if (TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk) return 1;

  for (int i = 0; i < TfLiteInterpreterGetInputTensorCount(interpreter); ++i) {
    TfLiteTensor* input = TfLiteInterpreterGetInputTensor(interpreter, i);
    if (fread(TfLiteTensorData(input), TfLiteTensorByteSize(input), 1, stdin) != 1) {
      fprintf(stderr, "Input %d needs %zu bytes.\n", i, TfLiteTensorByteSize(input));
      return 1;
    }
  }

  if (TfLiteInterpreterInvoke(interpreter) != kTfLiteOk) return 1;

  for (int i = 0; i < TfLiteInterpreterGetOutputTensorCount(interpreter); ++i) {
    const TfLiteTensor* output = TfLiteInterpreterGetOutputTensor(interpreter, i);
    fwrite(TfLiteTensorData(output), 1, TfLiteTensorByteSize(output), stdout);
  }
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "Usage: %s MODEL <INPUTS >OUTPUTS\n", argv[0]);
    return 2;
  }
  // Each call that fails prints the reason.
  TfLiteModel* model = TfLiteModelCreateFromFile(argv[1]);
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsSetNumThreads(options, 2);
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  TfLiteInterpreterOptionsDelete(options);
  TfLiteModelDelete(model);

  const int status = interpreter != NULL ? run(interpreter) : 1;
  TfLiteInterpreterDelete(interpreter);
  return status;
}
