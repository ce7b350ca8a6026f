// Prints what the model in its argument makes of the number 2.
#include <stdio.h>

#include "tensorflow/lite/c/c_api.h"

int main(int argc, char** argv) {
  TfLiteModel* model = argc == 2 ? TfLiteModelCreateFromFile(argv[1]) : NULL;
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, NULL);
  if (interpreter == NULL || TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk) return 1;
  *(float*)TfLiteTensorData(TfLiteInterpreterGetInputTensor(interpreter, 0)) = 2;
  if (TfLiteInterpreterInvoke(interpreter) != kTfLiteOk) return 1;
  printf("%g\n", *(float*)TfLiteTensorData(TfLiteInterpreterGetOutputTensor(interpreter, 0)));
  TfLiteInterpreterDelete(interpreter);
  TfLiteModelDelete(model);
  return 0;
}
