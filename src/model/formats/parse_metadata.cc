#include "model/formats/parse_metadata.h"

#include <algorithm>
#include <string>

#include "model/formats/metadata_source.h"

namespace twite {
namespace {

namespace stored = metadata_format;

template <class T>
using List = flatbuffers::Vector<flatbuffers::Offset<T>>;

// Our enums count as the format's do. A value from a newer format becomes the first.
template <class Ours, class Stored>
Ours enumerator(Stored value, Ours last) {
  const int number = static_cast<int>(value);
  return static_cast<Ours>(number >= 0 && number <= static_cast<int>(last) ? number : 0);
}

// Copies verified tables into our structs. After a fault it copies nothing more.
class Parser {
 public:
  explicit Parser(MetadataSource& source) : source_(source) {}

  Metadata read(const stored::ModelMetadata& model) {
    Metadata metadata = {.present = true,
                         .name = read(model.name()),
                         .description = read(model.description()),
                         .version = read(model.version()),
                         .author = read(model.author()),
                         .license = read(model.license())};
    append(model.associated_files(), metadata.files);
    if (flatbuffers::VectorLength(model.subgraph_metadata()) == 0) return metadata;
    const stored::SubGraphMetadata& primary = *model.subgraph_metadata()->Get(0);
    append(primary.input_tensor_metadata(), metadata.inputs);
    append(primary.output_tensor_metadata(), metadata.outputs);
    append(primary.associated_files(), metadata.files);
    metadata.input_processing = read(primary.input_process_units());
    metadata.output_processing = read(primary.output_process_units());
    return metadata;
  }

 private:
  template <class T, class Ours>
  void append(const List<T>* list, std::vector<Ours>& to) {
    if (list == nullptr || !source_.spend(uint64_t{list->size()} * sizeof(Ours))) return;
    for (const T* element : *list) to.push_back(read(element));
  }

  std::string read(const flatbuffers::String* text) {
    return text != nullptr && source_.spend(text->size()) ? text->str() : "";
  }

  std::vector<float> read(const flatbuffers::Vector<float>* values) {
    if (values == nullptr || !source_.spend(values->size() * sizeof(float))) return {};
    return {values->data(), values->data() + values->size()};
  }

  AssociatedFile read(const stored::AssociatedFile* file) {
    return {read(file->name()), read(file->description()),
            enumerator(file->type(), AssociatedFile::Kind::kScannIndex), read(file->locale())};
  }

  BoxLayout read(const stored::BoundingBoxProperties* boxes) {
    constexpr std::array kInOrder = {0, 1, 2, 3};
    BoxLayout layout = {enumerator(boxes->type(), BoxLayout::Form::kCenterAndSize), kInOrder,
                        boxes->coordinate_type() == stored::CoordinateType_PIXEL};
    const flatbuffers::Vector<uint32_t>* order = boxes->index();
    if (flatbuffers::VectorLength(order) == 0) return layout;
    if (std::is_permutation(kInOrder.begin(), kInOrder.end(), order->data(),
                            order->data() + order->size(), std::equal_to<int64_t>())) {
      std::copy_n(order->data(), kInOrder.size(), layout.positions.begin());
    } else {
      source_.fail("the order of a box's numbers is not a permutation of 0 to 3");
    }
    return layout;
  }

  void read_content(const stored::Content& content, TensorMetadata& tensor) {
    tensor.content = enumerator(content.content_properties_type(), Content::kAudio);
    if (const auto* image = content.content_properties_as_ImageProperties()) {
      tensor.color_space = enumerator(image->color_space(), ColorSpace::kGray);
    } else if (const auto* boxes = content.content_properties_as_BoundingBoxProperties()) {
      tensor.boxes = read(boxes);
    } else if (const auto* audio = content.content_properties_as_AudioProperties()) {
      tensor.sample_rate = audio->sample_rate();
      tensor.channels = audio->channels();
    }
  }

  std::optional<Tokenizer> read_tokenizer(const stored::ProcessUnit& unit) {
    Tokenizer tokenizer;
    if (const auto* bert = unit.options_as_BertTokenizerOptions()) {
      append(bert->vocab_file(), tokenizer.files);
    } else if (const auto* pieces = unit.options_as_SentencePieceTokenizerOptions()) {
      tokenizer.kind = Tokenizer::Kind::kSentencePiece;
      append(pieces->sentencePiece_model(), tokenizer.files);
      append(pieces->vocab_file(), tokenizer.files);
    } else if (const auto* regex = unit.options_as_RegexTokenizerOptions()) {
      tokenizer.kind = Tokenizer::Kind::kRegex;
      tokenizer.delimiter_pattern = read(regex->delim_regex_pattern());
      append(regex->vocab_file(), tokenizer.files);
    } else {
      return std::nullopt;
    }
    return tokenizer;
  }

  Processing read(const List<stored::ProcessUnit>* units) {
    Processing processing;
    if (units == nullptr || !source_.spend(units->size())) return processing;
    for (const stored::ProcessUnit* unit : *units) {
      if (const auto* scaling = unit->options_as_NormalizationOptions()) {
        processing.normalization = {read(scaling->mean()), read(scaling->std())};
      } else if (const auto* calibration = unit->options_as_ScoreCalibrationOptions()) {
        processing.calibration = {enumerator(calibration->score_transformation(),
                                             ScoreCalibration::Transform::kInverseLogistic),
                                  calibration->default_score()};
      } else if (const auto* threshold = unit->options_as_ScoreThresholdingOptions()) {
        processing.score_threshold = threshold->global_score_threshold();
      } else if (std::optional<Tokenizer> tokenizer = read_tokenizer(*unit)) {
        processing.tokenizer = std::move(tokenizer);
      }
    }
    return processing;
  }

  TensorMetadata read(const stored::TensorMetadata* stored) {
    TensorMetadata tensor = {.name = read(stored->name()),
                             .description = read(stored->description()),
                             .processing = read(stored->process_units())};
    append(stored->dimension_names(), tensor.dimension_names);
    append(stored->associated_files(), tensor.files);
    if (stored->content() != nullptr) read_content(*stored->content(), tensor);
    if (stored->stats() != nullptr) {
      tensor.min = read(stored->stats()->min());
      tensor.max = read(stored->stats()->max());
    }
    return tensor;
  }

  MetadataSource& source_;
};

}  // namespace

Result<Metadata> parse_metadata(std::string_view bytes) {
  TWITE_ASSIGN(MetadataSource source, MetadataSource::verify(bytes));
  Metadata metadata = Parser(source).read(source.root());
  TWITE_TRY(source.status());
  return metadata;
}

}  // namespace twite
