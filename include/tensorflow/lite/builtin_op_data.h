// An old name of c/builtin_op_data.h.
#pragma once

#include "tensorflow/lite/c/builtin_op_data.h"
