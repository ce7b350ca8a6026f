// Joins the parsed metadata with the model that carries it.

#include "twite/metadata.h"

#include <algorithm>
#include <cctype>

#include "model/formats/parse_metadata.h"
#include "model/outcome.h"
#include "model/source.h"
#include "tensorflow/lite/model_builder.h"

namespace twite {
namespace {

const tflite::SubGraph* primary_of(const tflite::Model& model) {
  return table_at(model.subgraphs(), 0);
}

// A model that keeps its buffers after the FlatBuffer keeps this one there too.
Result<std::string_view> find_entry(const tflite::FlatBufferModel& file) {
  const tflite::Model& model = *file.GetModel();
  for (uint32_t i = size_of(model.metadata()); i-- > 0;) {
    const tflite::Metadata& entry = *model.metadata()->Get(i);
    if (flatbuffers::GetStringView(entry.name()) != "TFLITE_METADATA") continue;
    if (entry.buffer() >= size_of(model.buffers())) continue;
    return Source(model, file.allocation()).buffer(entry.buffer());
  }
  return std::string_view();
}

template <class T>
Result<T> read_entry(const tflite::FlatBufferModel& model, Result<T> (*parse)(std::string_view)) {
  const Result<std::string_view> bytes = find_entry(model);
  if (!bytes.ok()) return wrap(bytes, "the model's metadata is damaged: {}");
  if (bytes->empty()) return T();
  return parse(*bytes);
}

std::optional<DetectorOutputs> if_complete(const DetectorOutputs& outputs) {
  if (std::min({outputs.boxes, outputs.classes, outputs.scores}) < 0) return std::nullopt;
  return outputs;
}

std::optional<DetectorOutputs> find_by_operator(const tflite::Model& model) {
  const tflite::SubGraph* primary = primary_of(model);
  if (primary == nullptr || primary->operators() == nullptr) return std::nullopt;
  const std::span<const int> outputs = span_of(primary->outputs());
  for (const tflite::Operator* node : *primary->operators()) {
    if (node->opcode_index() >= size_of(model.operator_codes())) continue;
    const auto* name = model.operator_codes()->Get(node->opcode_index())->custom_code();
    if (flatbuffers::GetStringView(name) != "TFLite_Detection_PostProcess") continue;
    if (size_of(node->outputs()) != 4) continue;
    const auto position = [&](int result) {
      const auto found = std::find(outputs.begin(), outputs.end(), node->outputs()->Get(result));
      return found == outputs.end() ? -1 : static_cast<int>(found - outputs.begin());
    };
    return if_complete({position(0), position(1), position(2), position(3)});
  }
  return std::nullopt;
}

// The format has no field for these roles. Its writers agree on the outputs' names instead.
std::optional<DetectorOutputs> find_by_metadata(const Metadata& metadata) {
  DetectorOutputs found;
  for (int i = 0; i < std::ssize(metadata.outputs); ++i) {
    const TensorMetadata& output = metadata.outputs[i];
    const auto is_named = [&](std::string_view word) {
      return std::equal(word.begin(), word.end(), output.name.begin(), output.name.end(),
                        [](char a, unsigned char b) { return a == std::tolower(b); });
    };
    const AssociatedFile* labels = find_labels(output);
    if (output.content == Content::kBoxes || is_named("location") || is_named("locations")) {
      found.boxes = i;
    } else if (is_named("score") || is_named("scores")) {
      found.scores = i;
    } else if (is_named("number of detections")) {
      found.count = i;
    } else if (is_named("category") || is_named("classes") ||
               (labels != nullptr && labels->kind == AssociatedFile::Kind::kValueLabels)) {
      found.classes = i;
    }
  }
  if (found.boxes >= 0) found.layout = metadata.outputs[found.boxes].boxes;
  return if_complete(found);
}

}  // namespace

Outcome<Metadata> metadata_of(const tflite::FlatBufferModel& model) {
  std::string damage;
  Outcome<Metadata> outcome = outcome_of<Metadata>([&]() -> Result<Metadata> {
    Result<Metadata> entry = read_entry(model, parse_metadata);
    damage = entry.message();
    Metadata metadata = entry.ok() ? *std::move(entry) : Metadata();
    const tflite::SubGraph* primary = primary_of(*model.GetModel());
    metadata.inputs.resize(primary != nullptr ? size_of(primary->inputs()) : 0);
    metadata.outputs.resize(primary != nullptr ? size_of(primary->outputs()) : 0);
    return metadata;
  });
  if (outcome.ok()) outcome.error = std::move(damage);
  return outcome;
}

Outcome<MetadataField> metadata_tree_of(const tflite::FlatBufferModel& model) {
  return outcome_of<MetadataField>([&] { return read_entry(model, parse_metadata_tree); });
}

const AssociatedFile* find_labels(const TensorMetadata& tensor, std::string_view locale) {
  using Kind = AssociatedFile::Kind;
  const AssociatedFile* first = nullptr;
  for (const AssociatedFile& file : tensor.files) {
    if (file.kind != Kind::kAxisLabels && file.kind != Kind::kValueLabels) continue;
    if (file.locale == locale) return &file;
    if (first == nullptr) first = &file;
  }
  return first;
}

std::optional<DetectorOutputs> find_detector_outputs(const tflite::FlatBufferModel& model,
                                                     const Metadata& metadata) {
  const std::optional<DetectorOutputs> outputs = find_by_operator(*model.GetModel());
  return outputs ? outputs : find_by_metadata(metadata);
}

}  // namespace twite
