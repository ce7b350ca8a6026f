#pragma once

#include "tensorflow/lite/c/c_api_types.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

// The operator's code, from whichever of its two fields the writer of the file used.
TFL_CAPI_EXPORT BuiltinOperator GetBuiltinCode(const OperatorCode* op_code);
TFL_CAPI_EXPORT BuiltinOperator GetBuiltinCode(const OperatorCodeT* op_code);

}  // namespace tflite
