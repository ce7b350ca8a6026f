#pragma once

#include <string>

namespace tflite {

using std::string;  // NOLINT(misc-unused-using-decls): programs spell it tflite::string.

}  // namespace tflite
