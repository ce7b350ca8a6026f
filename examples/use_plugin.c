// Loads a delegate plugin and runs a model with it, on an input of 1, 2, 3 and so on.

#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"

static int run(TfLiteInterpreter* interpreter) {
  if (TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk) return 1;
  TfLiteTensor* input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  float* x = TfLiteTensorData(input);
  for (size_t i = 0; i < TfLiteTensorByteSize(input) / sizeof(float); ++i) x[i] = (float)i + 1;
  if (TfLiteInterpreterInvoke(interpreter) != kTfLiteOk) return 1;

  const TfLiteTensor* output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  const float* y = TfLiteTensorData(output);
  for (size_t i = 0; i < TfLiteTensorByteSize(output) / sizeof(float); ++i) printf("%g\n", y[i]);
  return 0;
}

int main(int argc, char** argv) {
  if (argc < 3 || argc % 2 == 0) {
    fprintf(stderr, "Usage: %s FLOAT_MODEL PLUGIN [KEY VALUE]...\n", argv[0]);
    return 2;
  }
  TfLiteExternalDelegateOptions settings = TfLiteExternalDelegateOptionsDefault(argv[2]);
  for (int i = 3; i < argc; i += 2) {
    if (TfLiteExternalDelegateOptionsInsert(&settings, argv[i], argv[i + 1]) != kTfLiteOk) return 1;
  }
  TfLiteDelegate* delegate = TfLiteExternalDelegateCreate(&settings);
  if (delegate == NULL) return 1;

  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsAddDelegate(options, delegate);
  TfLiteModel* model = TfLiteModelCreateFromFile(argv[1]);
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  const int status = interpreter != NULL ? run(interpreter) : 1;

  TfLiteInterpreterDelete(interpreter);
  TfLiteModelDelete(model);
  TfLiteInterpreterOptionsDelete(options);
  TfLiteExternalDelegateDelete(delegate);  // Last: it must outlive the interpreter.
  return status;
}
