#include <fcntl.h>
#include <unistd.h>

#include "model/reading.h"
#include "support/temporary_folder.h"
#include "tensorflow/lite/minimal_logging.h"

namespace twite::testing {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::StartsWith;
using ::testing::internal::CaptureStderr;
using ::testing::internal::GetCapturedStderr;
using tflite::FlatBufferModel;

class Loading : public ::testing::Test {
 protected:
  Loading() {
    const int x = builder.input(kTfLiteFloat32, {2});
    builder.op(tflite::BuiltinOperator_ADD, {x, builder.constant<float>({2}, {1, 2})},
               {builder.output(kTfLiteFloat32, {2})});
    bytes = builder.bytes();
  }

  std::unique_ptr<FlatBufferModel> load(const std::string& from) {
    return FlatBufferModel::BuildFromBuffer(from.data(), from.size(), &reporter);
  }

  ModelBuilder builder;
  std::string bytes;
  RecordingReporter reporter;
  TemporaryFolder folder;
};

TEST_F(Loading, M1_E_MissingFileIsNamed) {
  const std::string path = folder.path() + "/100%s.tflite";
  EXPECT_EQ(FlatBufferModel::BuildFromFile(path.c_str(), &reporter), nullptr);
  EXPECT_EQ(reporter.take(), "Could not open '" + path + "'. No such file or directory.\n");
}

TEST_F(Loading, M1_EveryFailureIsReported) {
  EXPECT_EQ(FlatBufferModel::BuildFromFile(folder.path().c_str(), &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("is a folder"));
  folder.write("saved_model.pb", "");
  EXPECT_EQ(FlatBufferModel::BuildFromFile(folder.path().c_str(), &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("from_saved_model"));
  EXPECT_EQ(FlatBufferModel::BuildFromFile(folder.write("empty", "").c_str(), &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("is empty"));
  EXPECT_EQ(FlatBufferModel::BuildFromFile(nullptr, &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("Could not open ''."));
  EXPECT_EQ(FlatBufferModel::BuildFromFileDescriptor(-1, &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("descriptor -1"));
  EXPECT_EQ(FlatBufferModel::BuildFromBuffer(nullptr, 8, &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("buffer is null"));
  EXPECT_EQ(FlatBufferModel::BuildFromAllocation(nullptr, &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("allocation is null"));
  EXPECT_EQ(FlatBufferModel::BuildFromModel(nullptr, &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("model is null"));
}

TEST_F(Loading, M1_NullReporterWritesToStandardError) {
  CaptureStderr();
  EXPECT_EQ(FlatBufferModel::BuildFromBuffer("", 0, nullptr), nullptr);
  EXPECT_THAT(GetCapturedStderr(), StartsWith("ERROR: The model is not"));
  EXPECT_EQ(FlatBufferModel::BuildFromBuffer(bytes.data(), bytes.size(), nullptr)->error_reporter(),
            tflite::DefaultErrorReporter());
}

TEST_F(Loading, M2_E_EveryCutIsRefusedEvenWithoutAskingToVerify) {
  // The last few bytes may be padding.
  for (size_t size = 8; size + 16 < bytes.size(); ++size) {
    ASSERT_EQ(load(bytes.substr(0, size)), nullptr) << size;
    ASSERT_THAT(reporter.take(), AllOf(StartsWith("The model is not a valid Flatbuffer buffer"),
                                       HasSubstr("cut off")));
  }
}

TEST_F(Loading, M2_ExtraVerifierSeesOnlyVerifiedBytesAndMayRefuse) {
  struct Verifier : tflite::TfLiteVerifier {
    bool Verify(const char* data, int length, tflite::ErrorReporter* /*reporter*/) override {
      seen.assign(data, length);
      return accepts;
    }
    std::string seen;
    bool accepts = false;
  } verifier;
  EXPECT_EQ(FlatBufferModel::VerifyAndBuildFromBuffer(bytes.data(), 40, &verifier, &reporter),
            nullptr);
  EXPECT_EQ(verifier.seen, "");
  const std::string path = folder.write("model", bytes);
  EXPECT_EQ(FlatBufferModel::VerifyAndBuildFromFile(path.c_str(), &verifier), nullptr);
  EXPECT_EQ(verifier.seen, bytes);
  verifier.accepts = true;
  EXPECT_NE(FlatBufferModel::VerifyAndBuildFromFile(path.c_str(), &verifier), nullptr);
}

TEST_F(Loading, M3_BufferIsBorrowed) {
  const auto model = load(bytes);
  ASSERT_NE(model, nullptr);
  EXPECT_EQ(model->allocation()->base(), bytes.data());
  EXPECT_TRUE(model->initialized());
  EXPECT_TRUE(model->CheckModelIdentifier());
}

TEST_F(Loading, M3_FileIsMappedReadOnlyAndOutlivesItsDescriptor) {
  const int file = open(folder.write("model", bytes).c_str(), O_RDWR);
  const auto model = FlatBufferModel::BuildFromFileDescriptor(file);
  close(file);
  ASSERT_NE(model, nullptr);
  EXPECT_EQ(model->allocation()->type(), tflite::Allocation::Type::kMMap);
  EXPECT_EQ((*model)->subgraphs()->size(), 1);
  // The kernel refuses to read into memory that is not writable.
  const int same_file = static_cast<const tflite::MMAPAllocation*>(model->allocation())->fd();
  EXPECT_EQ(pread(same_file, const_cast<void*>(model->allocation()->base()), 4, 0), -1);
  EXPECT_EQ(errno, EFAULT);
}

TEST_F(Loading, M4_Metadata) {
  EXPECT_EQ(load(bytes)->GetMinimumRuntime(), "");
  builder.metadata("min_runtime_version", "1.14.0\0\0\0"s);
  builder.metadata("twice", "first");
  builder.metadata("twice", "a\0b"s);
  builder.metadata("no data", "");
  builder.metadata("bad index", "x");
  builder.model().metadata.back()->buffer = 99;
  bytes = builder.bytes();
  EXPECT_EQ(load(bytes)->GetMinimumRuntime(), "1.14.0");
  EXPECT_THAT(load(bytes)->ReadAllMetadata(),
              ElementsAre(Pair("min_runtime_version", "1.14.0\0\0\0"s), Pair("twice", "a\0b"s)));
}

TEST_F(Loading, BuildFromModelRefusesDataOutsideTheFlatBuffer) {
  EXPECT_EQ(FlatBufferModel::BuildFromModel(tflite::GetModel(bytes.data()))->allocation(), nullptr);
  builder.metadata("buffer_location", "outside");
  bytes = builder.bytes();
  EXPECT_EQ(FlatBufferModel::BuildFromModel(tflite::GetModel(bytes.data()), &reporter), nullptr);
  EXPECT_THAT(reporter.take(), HasSubstr("after its FlatBuffer"));
}

// The object API cannot leave a union's table out.
TEST_F(Loading, QuantizationWithoutItsDetailsIsRefused) {
  for (const auto kind : {tflite::QuantizationDetails_BlockwiseQuantization,
                          tflite::QuantizationDetails_MultiAxisQuantization}) {
    flatbuffers::FlatBufferBuilder b;
    const auto quantization = tflite::CreateQuantizationParameters(b, 0, 0, 0, 0, kind);
    const auto tensor = tflite::CreateTensor(b, 0, tflite::TensorType_INT8, 0, 0, quantization);
    const auto graph = tflite::CreateSubGraph(b, b.CreateVector(&tensor, 1));
    const auto graphs = b.CreateVector(&graph, 1);
    const auto empty = tflite::CreateBuffer(b);
    tflite::FinishModelBuffer(b,
                              tflite::CreateModel(b, 3, 0, graphs, 0, b.CreateVector(&empty, 1)));
    const std::string file(reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize());
    EXPECT_THAT(Reading(file).error(), HasSubstr("lacks them"));
  }
}

TEST_F(Loading, AttachedFilesAreIgnored) {
  EXPECT_EQ(Reading(bytes + "PK\x03\x04labels.txt PK\x05\x06").error(), "");
}

TEST_F(Loading, ModelInsideAnotherFile) {
  for (const size_t offset : {4, 4099}) {
    const std::string path = folder.write("bundle", std::string(offset, 'x') + bytes + "tail");
    const auto model = FlatBufferModel::BuildFromAllocation(
        std::make_unique<tflite::MMAPAllocation>(path.c_str(), offset, bytes.size(), &reporter));
    ASSERT_NE(model, nullptr) << reporter.take();
    EXPECT_EQ(std::string(static_cast<const char*>(model->allocation()->base()),
                          model->allocation()->bytes()),
              bytes);
    EXPECT_FALSE(tflite::MMAPAllocation(path.c_str(), offset, SIZE_MAX, &reporter).valid());
    EXPECT_THAT(reporter.take(), HasSubstr("Could not map"));
    EXPECT_FALSE(tflite::MMAPAllocation(path.c_str(), offset, 0, &reporter).valid());
    EXPECT_THAT(reporter.take(), HasSubstr("Could not map 0 bytes"));
  }
}

TEST_F(Loading, CopiedFileIgnoresLaterChanges) {
  const tflite::FileCopyAllocation copy(folder.write("model", bytes).c_str(), &reporter);
  folder.write("model", "changed");
  EXPECT_EQ(std::string(static_cast<const char*>(copy.base()), copy.bytes()), bytes);
  EXPECT_FALSE(tflite::FileCopyAllocation(folder.path().c_str(), &reporter).valid());
}

TEST_F(Loading, E_FilesThatAreNoModelAreNamedInOneLine) {
  const std::string binary = "\0\x01\xff\x80 some more bytes"s;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\x1c\0\0\0TF"s, "cut off"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"},
      {"\n  <!DOCTYPE html><html>", "HTML"},
      {"{\"format\": \"graph-model\"}", "JSON"},
      {"background\ncat\ndog\n", "text file"},
      {"labels: {\"cat\"}", "text file"},
      {"\x1f\x8b\x08" + binary, "gzip"},
      {"\3757zXZ" + binary, "xz"},
      {std::string(257, '\0') + "ustar", "tar"},
      {"PK\x03\x04" + binary + "detector.tflite", ".task"},
      {"\0\0PK\x03\x04"s + binary, ".task"},
      {"PK\x03\x04" + binary + "archive/data.pkl", "PyTorch"},
      {"PK\x03\x04" + binary + "model.weights.h5", "Keras"},
      {"\x89HDF\r\n\x1a\n" + binary, "Keras"},
      {"\x08\x07\x12\x07pytorch" + binary, "ONNX"},
      {"\x08\x01\x12\xa0" + binary, "SavedModel"},
      {"\x40\0\0\0\0\0\0\0{\"weight\""s, "safetensors"},
      {"\n\x2a\n\x05input\x12\vPlaceholder" + binary, "frozen TensorFlow graph"},
      {"\x14\0\0\0ORTM"s + binary, "ONNX Runtime"},
      {"\x80\x04\x95" + binary, "pickle"},
      {std::string(5000, '\0') + binary, "unfinished download"},
      {"GGUF\x03" + binary, "GGUF"},
      {"LITERTLM" + binary, ".litertlm"},
      {"\xff\xd8\xff\xe0" + binary, "JPEG"},
      {binary, "identifier 'TFL3'"}};
  for (const auto& [content, name] : cases) {
    EXPECT_EQ(load(content), nullptr);
    const std::string report = reporter.take();
    EXPECT_THAT(report,
                AllOf(StartsWith("The model is not a valid Flatbuffer buffer"), HasSubstr(name)));
    EXPECT_EQ(report.find('\n'), report.size() - 1);
  }
}

TEST(Logging, SeverityFiltersAndOnceLogsOnce) {
  const auto before = tflite::LoggerOptions::SetMinimumLogSeverity(tflite::TFLITE_LOG_WARNING);
  CaptureStderr();
  for (int i = 0; i < 2; ++i) {
    TFLITE_LOG_PROD(tflite::TFLITE_LOG_INFO, "hidden");
    TFLITE_LOG_PROD_ONCE(tflite::TFLITE_LOG_WARNING, "round %d", i);
  }
  tflite::LoggerOptions::SetMinimumLogSeverity(tflite::TFLITE_LOG_SILENT);
  TF_LITE_REPORT_ERROR(tflite::DefaultErrorReporter(), "hidden too");
  EXPECT_EQ(GetCapturedStderr(), "WARNING: round 0\n");
  tflite::LoggerOptions::SetMinimumLogSeverity(before);
}

}  // namespace
}  // namespace twite::testing
