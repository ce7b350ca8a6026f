#pragma once

#include "tensorflow/lite/c/common.h"

namespace twite::gpu {

// The kernel of one group of claimed nodes.
TfLiteRegistration partition_kernel();

}  // namespace twite::gpu
