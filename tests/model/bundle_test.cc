// Bundles, packed files and metadata. tests/cli checks them against archives that Python writes.

#include "twite/bundle.h"

#include <random>

#include "model/archives.h"
#include "model/formats/parse_metadata.h"
#include "model/reading.h"
#include "private/metadata_generated.h"
#include "support/temporary_folder.h"
#include "twite/metadata.h"

namespace twite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
namespace stored = metadata_format;

std::string model_with_entry(std::string_view entry, const std::string& description = "") {
  ModelBuilder builder;
  builder.op(tflite::BuiltinOperator_NEG, {builder.input(kTfLiteFloat32, {2})},
             {builder.output(kTfLiteFloat32, {2})});
  builder.model().description = description;
  if (!entry.empty()) builder.metadata("TFLITE_METADATA", entry);
  return builder.bytes();
}

std::string model_called(const std::string& description) {
  return model_with_entry("", description);
}

// It lists one tensor as `copies` outputs.
std::string entry_with_boxes(const std::vector<uint32_t>& order,
                             const std::string& description = "", size_t copies = 1) {
  flatbuffers::FlatBufferBuilder out;
  const auto boxes =
      stored::CreateBoundingBoxPropertiesDirect(out, &order, stored::BoundingBoxType_CENTER);
  const auto content =
      stored::CreateContent(out, stored::ContentProperties_BoundingBoxProperties, boxes.Union());
  const std::vector<float> mean = {1, 2, 3};
  const std::vector units = {stored::CreateProcessUnit(
      out, stored::ProcessUnitOptions_NormalizationOptions,
      stored::CreateNormalizationOptionsDirect(out, &mean, &mean).Union())};
  const auto labels = [&](const char* name, const char* locale) {
    return stored::CreateAssociatedFileDirect(
        out, name, nullptr, stored::AssociatedFileType_TENSOR_VALUE_LABELS, locale);
  };
  const std::vector files = {stored::CreateAssociatedFileDirect(out, "readme.txt"),
                             labels("de.txt", "de"), labels("en.txt", "en")};
  const std::vector outputs(
      copies, stored::CreateTensorMetadataDirect(out, "where", description.c_str(), nullptr,
                                                 content, &units, 0, &files));
  const std::vector graphs = {
      stored::CreateSubGraphMetadataDirect(out, nullptr, nullptr, nullptr, &outputs)};
  stored::FinishModelMetadataBuffer(
      out, stored::CreateModelMetadataDirect(out, "finder", nullptr, nullptr, &graphs));
  return {reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()};
}

// Calls `read` on seeded corruptions of `bytes`, and counts those that it refuses.
template <class Read>
int count_refused_corruptions(const std::string& bytes, int rounds, const Read& read) {
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string damaged = bytes;
    for (int i = 0; i <= round % 3; ++i) {
      damaged[random() % damaged.size()] =
          static_cast<char>(round % 2 == 0 ? random() : random() % 5);
    }
    refused += !read(damaged);
  }
  return refused;
}

class Bundles : public ::testing::Test {
 protected:
  // The description of the model, or else the report.
  std::string open(std::string_view bytes, std::string_view name,
                   const Inflate& inflate = nullptr) {
    const auto model = load_model_from_bytes(bytes, name, inflate, &reporter);
    return model ? (*model)->description()->str() : reporter.take();
  }

  const std::string inner = zip_of({{"b.tflite", model_called("b")}, {"c", model_called("c")}});
  const std::string outer =
      zip_of({{"a.tflite", model_called("a")}, {"notes.txt", "text"}, {"inner.task", inner}},
             std::string(2, '\0'));
  RecordingReporter reporter;
};

TEST_F(Bundles, ModelsAreKnownByTheirBytesAtAnyDepth) {
  EXPECT_THAT(list_models(outer).value,
              ElementsAre("a.tflite", "inner.task/b.tflite", "inner.task/c"));
  EXPECT_EQ(open(outer, "a.tflite"), "a");
  EXPECT_EQ(open(outer, "inner.task/c"), "c");
  EXPECT_EQ(open(model_called("alone"), ""), "alone");
  EXPECT_THAT(open(outer, "inner.task"), HasSubstr("a bundle of 2 models"));
  EXPECT_THAT(open(outer, "notes.txt"), HasSubstr("no model 'notes.txt', only 'a.tflite', "));
  EXPECT_THAT(list_models(model_called("alone")).error, HasSubstr("not a zip archive"));
}

TEST_F(Bundles, E_TheCompatibleLoaderListsTheModels) {
  EXPECT_EQ(tflite::FlatBufferModel::BuildFromBuffer(outer.data(), outer.size(), &reporter),
            nullptr);
  EXPECT_THAT(reporter.take(),
              AllOf(HasSubstr("The model is not a valid Flatbuffer buffer"),
                    HasSubstr("'a.tflite', 'inner.task/b.tflite', 'inner.task/c'")));
}

TEST_F(Bundles, CompressedEntriesNeedTheCallersHelp) {
  const std::string bundle = zip_of({{"a.tflite", model_called("a"), true}});
  EXPECT_THAT(list_models(bundle).value, ElementsAre("a.tflite"));
  EXPECT_THAT(open(bundle, ""), HasSubstr("'a.tflite' is compressed; unzip it first"));
  EXPECT_EQ(open(bundle, "", unreverse), "a");
  EXPECT_THAT(open(bundle, "", [](std::string_view, char*, size_t) { return false; }),
              HasSubstr("does not expand"));
  EXPECT_THAT(open(bundle, "", [](std::string_view, char*, size_t) { return true; }),
              HasSubstr("checksum"));

  const std::string nested = zip_of({{"a", model_called("a")}, {"inner.task", inner, true}});
  EXPECT_THAT(list_models(nested).value, ElementsAre("a"));
  EXPECT_EQ(open(nested, "inner.task/c", unreverse), "c");
  EXPECT_THAT(open(zip_of({{"inner.task", inner, true}}), ""), HasSubstr("is compressed"));
}

TEST_F(Bundles, AModelOutlivesItsFile) {
  const TemporaryFolder folder;
  const auto bundled = load_model(folder.write("x.task", outer) + "/inner.task/c");
  const auto alone = load_model(folder.write("x.tflite", model_called("alone")));
  folder.write("x.task", "");
  folder.write("x.tflite", "");
  EXPECT_EQ((*bundled)->description()->str(), "c");
  EXPECT_EQ((*alone)->description()->str(), "alone");
}

TEST_F(Bundles, NestingIsLimited) {
  std::string bundle = model_called("deep");
  for (int depth = 0; depth < 4; ++depth) bundle = zip_of({{"x", bundle}});
  EXPECT_EQ(open(bundle, ""), "deep");
  EXPECT_THAT(list_models(zip_of({{"x", bundle}})).error, HasSubstr("nest more than 4 deep"));
}

TEST_F(Bundles, EntriesMayNotShareTheirBytes) {
  std::string bundle = zip_of({{"a", model_called("a")}});
  const size_t directory = bundle.find("PK\1\2");
  const size_t record = bundle.rfind("PK\5\6") - directory;
  bundle.insert(directory, bundle.substr(directory, record));
  bundle.replace(bundle.rfind("PK\5\6") + 12, 4, little_endian(2 * record, 4));
  EXPECT_THAT(list_models(bundle).error, HasSubstr("damaged"));
}

TEST_F(Bundles, DamageGivesTheRightModelOrAReason) {
  const int refused = count_refused_corruptions(outer, 3000, [&](const std::string& damaged) {
    const std::string result = open(damaged, "inner.task/c");
    EXPECT_TRUE(result == "c" || result.starts_with("Could not open 'inner.task/c'. ")) << result;
    return result == "c";
  });
  EXPECT_GT(refused, 300);
  for (size_t size = 8; size < outer.size(); ++size) {
    ASSERT_THAT(open(outer.substr(0, size), ""), HasSubstr("not a valid Flatbuffer")) << size;
  }
}

TEST(PackedFiles, CountFromTheModelOrFromTheirArchive) {
  const std::vector<ArchivedFile> files = {{"labels.txt", "cat\ndog\n"}, {"small", "abc", true}};
  for (const std::string& bytes :
       {zip_of(files, model_called("")), model_called("") + zip_of(files)}) {
    const auto model = load_model_from_bytes(bytes);
    EXPECT_EQ(list_packed_files(*model).value.size(), 2);
    EXPECT_EQ(read_packed_file(*model, "labels.txt").value, "cat\ndog\n");
    EXPECT_EQ(read_packed_file(*model, "small", unreverse).value, "abc");
    EXPECT_EQ(read_packed_file(*model, "other").error, "the model has no packed file 'other'");
  }
}

TEST(ModelsMetadata, GivesEachTensorAnEntry) {
  const std::string bytes = model_with_entry(entry_with_boxes({1, 0, 3, 2}));
  const Metadata metadata = metadata_of(*load_model_from_bytes(bytes)).value;
  EXPECT_EQ(metadata.name, "finder");
  EXPECT_EQ(find_labels(metadata.inputs.at(0)), nullptr);
  const TensorMetadata& output = metadata.outputs.at(0);
  EXPECT_EQ(output.content, Content::kBoxes);
  EXPECT_EQ(output.boxes.form, BoxLayout::Form::kCenterAndSize);
  EXPECT_THAT(output.boxes.positions, ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(output.processing.normalization->mean, ElementsAre(1, 2, 3));
  EXPECT_EQ(find_labels(output)->name, "en.txt");
  EXPECT_EQ(find_labels(output, "fr")->name, "de.txt");
}

TEST(ModelsMetadata, DamageLeavesThatOfAModelWithoutAny) {
  const std::pair<std::string, const char*> cases[] = {
      {"no FlatBuffer", "not a FlatBuffer"},
      {entry_with_boxes({0, 1, 2, 7}), "permutation"},
      {entry_with_boxes({0, 1, 2}), "permutation"},
      {entry_with_boxes({}, std::string(100'000, 'x'), 1000), "far beyond its own size"}};
  for (const auto& [entry, cause] : cases) {
    const std::string bytes = model_with_entry(entry);
    const Outcome<Metadata> metadata = metadata_of(*load_model_from_bytes(bytes));
    EXPECT_THAT(metadata.error, HasSubstr(cause));
    EXPECT_FALSE(metadata.value.present);
    EXPECT_THAT(metadata.value.outputs.at(0).name, IsEmpty());
  }
  EXPECT_THAT(parse_metadata_tree(cases[3].first).message(), HasSubstr("far beyond its own size"));
}

TEST(ModelsMetadata, BothReadersSurviveCorruption) {
  const int refused = count_refused_corruptions(
      entry_with_boxes({1, 0, 3, 2}), 20'000, [](const std::string& damaged) {
        const bool is_sound = parse_metadata(damaged).ok();
        EXPECT_TRUE(parse_metadata_tree(damaged).ok() || !is_sound);
        return is_sound;
      });
  EXPECT_GT(refused, 2000);
  EXPECT_LT(refused, 19'000);
}

}  // namespace
}  // namespace twite::testing
