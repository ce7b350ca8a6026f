// What it takes to get from a file to an interpreter.
#pragma once

#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/model_builder.h"
