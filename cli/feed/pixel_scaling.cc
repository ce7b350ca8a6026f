#include "feed/pixel_scaling.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "common/error.h"
#include "common/text.h"

namespace twite::cli {
namespace {

bool is_8_bit(TfLiteType type) { return type == kTfLiteInt8 || type == kTfLiteUInt8; }

PixelScaling scaling_onto(Range range) {
  const double deviation = 255 / (range.high - range.low);
  return {{static_cast<float>(-range.low * deviation)}, {static_cast<float>(deviation)}};
}

// Gives both lists a value for each channel. The names are for messages.
PixelScaling completed(PixelScaling scaling, int channels, const std::string& mean_name,
                       const std::string& deviation_name) {
  const auto complete = [&](std::vector<float>& values, float absent, const std::string& name) {
    if (values.size() > 1 && values.size() != channels) {
      throw Error(name + " has " + counted(values.size(), "value") + ", but the input has " +
                  counted(channels, "channel"));
    }
    values.resize(channels, values.empty() ? absent : values[0]);
  };
  complete(scaling.mean, 0, mean_name);
  complete(scaling.deviation, 1, deviation_name);
  bool is_usable = true;
  for (int c = 0; c < channels; ++c) {
    is_usable &= std::isfinite(scaling.mean[c]) && std::isnormal(scaling.deviation[c]);
  }
  if (!is_usable) {
    throw Error(mean_name + " and " + deviation_name + " must be finite, and " + deviation_name +
                " not zero");
  }
  return scaling;
}

enum class Fit : uint8_t { kContradicts, kKeepsPixels, kChangesPixels };

// What a scaling comes to once it is quantized to 8 bits.
Fit fit_to_8_bits(const PixelScaling& scaling, const InputSpec& input) {
  // In steps of the type, counted from its lowest value.
  constexpr double kRounding = 2;
  constexpr double kMostOverflow = 64;
  constexpr double kNarrowestSpan = 32;
  const double zero = input.quantization.zero_point + (input.type == kTfLiteInt8 ? 128.0 : 0);
  bool changes_pixels = false;
  for (size_t c = 0; c < scaling.mean.size(); ++c) {
    const double step = 1.0 / scaling.deviation[c] / input.quantization.scale;
    const double black = zero - scaling.mean[c] * step;
    const double white = black + 255 * step;
    if (black < -kMostOverflow || white > 255 + kMostOverflow) return Fit::kContradicts;
    if (white - black < kNarrowestSpan) return Fit::kContradicts;
    changes_pixels |= std::abs(black) > kRounding || std::abs(white - 255) > kRounding;
  }
  return changes_pixels ? Fit::kChangesPixels : Fit::kKeepsPixels;
}

// Whether the input's type leaves no doubt: it holds plain bytes, or is quantized for exactly one
// of the ranges that pixels are usually given.
bool is_made_for_pixels(const InputSpec& input) {
  if (!input.is_quantized()) return input.type == kTfLiteUInt8;
  constexpr Range kUsual[] = {{0, 1}, {-1, 1}, {0, 255}};
  const auto is_its_range = [&](Range range) {
    return fit_to_8_bits(scaling_onto(range), input) == Fit::kKeepsPixels;
  };
  return is_8_bit(input.type) && std::any_of(std::begin(kUsual), std::end(kUsual), is_its_range);
}

// An 8-bit model was calibrated so that the pixels span its type, whatever they stand for.
Conversion conversion_by_type(const InputSpec& input, int channels, bool is_confirmed) {
  const bool holds_reals = input.is_float() || (input.is_quantized() && !is_8_bit(input.type));
  const Range range = holds_reals                 ? Range{-1, 1}
                      : input.type == kTfLiteInt8 ? Range{-128, 127}
                                                  : Range{0, 255};
  Conversion conversion = {completed(scaling_onto(range), channels, "", "")};
  if (holds_reals) conversion.quantization = input.quantization;
  if (is_confirmed || is_made_for_pixels(input)) return conversion;
  if (!input.description_fault.empty()) {
    throw Error(input.description_fault + "; give the pixels' scaling with --mean and --std");
  }
  conversion.assumed = "pixels from " + rounded(range.low, 3) + " to " + rounded(range.high, 3) +
                       ", since the model does not say; --mean and --std set the scaling";
  return conversion;
}

// Without a normalization, the range of the input's values says the same.
std::optional<PixelScaling> scaling_in_metadata(const InputSpec& input) {
  const TensorMetadata& about = input.metadata;
  if (const std::optional<Normalization>& stated = about.processing.normalization) {
    return PixelScaling{stated->mean, stated->deviation};
  }
  const bool has_range = about.min.size() == 1 && about.max.size() == 1 &&
                         about.min[0] < about.max[0] && std::isfinite(about.max[0] - about.min[0]);
  if (!has_range || !input.is_float()) return std::nullopt;
  return scaling_onto({about.min[0], about.max[0]});
}

}  // namespace

Conversion choose_conversion(const InputSpec& input, int channels, const PixelScaling& given) {
  if (!given.mean.empty() || !given.deviation.empty()) {
    return {completed(given, channels, "--mean", "--std"), input.quantization};
  }
  if (!input.is_float() && !input.is_quantized()) return conversion_by_type(input, channels, false);
  if (const std::optional<PixelScaling> stated = scaling_in_metadata(input)) {
    const PixelScaling scaling =
        completed(*stated, channels, "the metadata's mean", "the metadata's std");
    // The metadata of 8-bit models is often that of the float original, and may not suit them.
    const Fit fit = is_8_bit(input.type) ? fit_to_8_bits(scaling, input) : Fit::kChangesPixels;
    if (fit == Fit::kChangesPixels) return {scaling, input.quantization};
    return conversion_by_type(input, channels, fit == Fit::kKeepsPixels);
  }
  if (input.pixel_divisor) {
    return {completed({.deviation = {*input.pixel_divisor}}, channels, "", ""), input.quantization};
  }
  return conversion_by_type(input, channels, false);
}

}  // namespace twite::cli
