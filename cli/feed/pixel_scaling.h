// Chooses the numbers that a picture's pixels become.
#pragma once

#include <string>

#include "feed/input_spec.h"
#include "feed/job.h"

namespace twite::cli {

// How pixels become elements.
struct Conversion {
  PixelScaling scaling;  // With a value for each channel.
  TfLiteQuantizationParams quantization;
  std::string assumed;  // As in Input.
};

// From the options, or else from what the model says, or else from the input's type.
Conversion choose_conversion(const InputSpec& input, int channels, const PixelScaling& given);

}  // namespace twite::cli
