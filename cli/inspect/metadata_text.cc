#include "inspect/metadata_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"

namespace twite::cli {
namespace {

// Empty if the value is.
std::string labelled(const char* label, const std::string& value) {
  return value.empty() ? "" : label + value;
}

// Descriptions are often wrapped.
std::string on_one_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return text;
}

// "127.5" or "[1, 2, 3]".
std::string numbers(const std::vector<float>& values) {
  std::vector<std::string> parts(values.size());
  std::transform(values.begin(), values.end(), parts.begin(),
                 [](float x) { return rounded(x, 6); });
  return values.size() <= 1 ? joined(parts) : "[" + joined(parts) + "]";
}

std::string describe_boxes(const BoxLayout& layout) {
  constexpr std::array<const char*, 4> kParts[] = {{},
                                                   {"left", "top", "right", "bottom"},
                                                   {"left", "top", "width", "height"},
                                                   {"centre x", "centre y", "width", "height"}};
  if (layout.form == BoxLayout::Form::kUnknown) return "boxes";
  std::vector<std::string> parts(layout.positions.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[layout.positions[i]] = kParts[static_cast<int>(layout.form)][i];
  }
  return "boxes of " + joined(parts) + (layout.in_pixels ? " in pixels" : " from 0 to 1");
}

std::string describe_content(const TensorMetadata& tensor) {
  constexpr const char* kPictures[] = {"picture", "RGB picture", "grey picture"};
  if (tensor.content == Content::kImage) return kPictures[static_cast<int>(tensor.color_space)];
  if (tensor.content == Content::kBoxes) return describe_boxes(tensor.boxes);
  if (tensor.content != Content::kAudio) return "";
  return fmt::format("sound at {} Hz, channels {}", tensor.sample_rate, tensor.channels);
}

std::string describe_files(const std::vector<AssociatedFile>& files) {
  constexpr const char* kKinds[] = {
      "file", "descriptions", "labels", "labels", "score calibration", "vocabulary", "ScaNN index"};
  std::vector<std::string> parts;
  parts.reserve(files.size());
  for (const AssociatedFile& file : files) {
    parts.push_back(joined({kKinds[static_cast<int>(file.kind)], file.name,
                            file.locale.empty() ? "" : "(" + file.locale + ")"},
                           " "));
  }
  return joined(parts);
}

std::string describe_processing(const Processing& processing) {
  constexpr const char* kTokenizers[] = {"BERT tokenizer", "SentencePiece tokenizer",
                                         "tokenizer that splits at"};
  std::vector<std::string> parts;
  if (const auto& scaling = processing.normalization) {
    parts.push_back("normalized as (x - " + numbers(scaling->mean) + ") / " +
                    numbers(scaling->deviation));
  }
  if (processing.calibration) parts.emplace_back("scores to be calibrated");
  if (processing.score_threshold) {
    parts.push_back("score threshold " + rounded(*processing.score_threshold, 6));
  }
  if (const auto& tokenizer = processing.tokenizer) {
    parts.push_back(
        joined({kTokenizers[static_cast<int>(tokenizer->kind)], tokenizer->delimiter_pattern,
                labelled("with ", describe_files(tokenizer->files))},
               " "));
  }
  return joined(parts, "; ");
}

}  // namespace

std::vector<std::string> describe_metadata(const TensorMetadata& tensor) {
  const std::string range =
      joined({labelled("from ", numbers(tensor.min)), labelled("to ", numbers(tensor.max))}, " ");
  return {on_one_line(joined({tensor.name, tensor.description}, ": ")),
          joined({describe_content(tensor), labelled("axes ", joined(tensor.dimension_names)),
                  describe_processing(tensor.processing), labelled("values ", range),
                  describe_files(tensor.files)},
                 "; ")};
}

std::vector<std::string> describe_metadata(const Metadata& model) {
  return {joined({model.name, labelled("version ", model.version), labelled("by ", model.author)}),
          on_one_line(model.description),
          labelled("licence: ", on_one_line(model.license)),
          labelled("inputs: ", describe_processing(model.input_processing)),
          labelled("outputs: ", describe_processing(model.output_processing)),
          describe_files(model.files)};
}

}  // namespace twite::cli
