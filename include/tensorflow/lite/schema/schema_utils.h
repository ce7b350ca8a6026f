#pragma once

#include "tensorflow/lite/c/c_api_types.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

// The operator's code, from whichever of its two fields the writer of the file used.
TWITE_API BuiltinOperator GetBuiltinCode(const OperatorCode* op_code);
TWITE_API BuiltinOperator GetBuiltinCode(const OperatorCodeT* op_code);

}  // namespace tflite
