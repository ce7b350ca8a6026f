// The name under which many custom operators include tensor_ctypes.h.
#pragma once

#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/string_util.h"
