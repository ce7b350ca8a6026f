// An old name of c/common.h.
#pragma once

#include "tensorflow/lite/c/common.h"
