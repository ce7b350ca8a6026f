#include "tensorflow/lite/delegates/serialization.h"

#include <gmock/gmock.h>

#include <set>

#include "support/temporary_folder.h"
#include "tensorflow/lite/array.h"

namespace twite::testing {
namespace {

namespace fs = std::filesystem;
using namespace tflite::delegates;
using tflite::BuildTfLiteArray;

void ignore_report(TfLiteContext* /*context*/, const char* /*format*/, ...) {}

class Cache : public ::testing::Test {
 protected:
  std::string file_of(const SerializationEntry& entry) const {
    return "token_" + std::to_string(entry.GetFingerprint()) + ".bin";
  }

  TemporaryFolder folder;
  Serialization cache{{"token", folder.path().c_str()}};
  std::vector<TfLiteTensor> tensors{102};
  TfLiteContext context = {
      .tensors_size = 101, .tensors = tensors.data(), .ReportError = ignore_report};
  SerializationEntry entry = cache.GetEntryForDelegate("key", &context);
  std::string data;
};

TEST(Fingerprints, Z1_AreThoseOfFarmHash) {
  const auto of = [](const std::string& text) { return StrFingerprint(text.data(), text.size()); };
  std::string digits;
  while (digits.size() < 100) digits += "0123456789";
  EXPECT_EQ(of(""), "11160318154034397263");
  EXPECT_EQ(of("a"), "12917804110809363939");
  EXPECT_EQ(of("hello"), "13009744463427800296");
  EXPECT_EQ(of(digits), "5075634454939960746");
}

TEST_F(Cache, Z2_EntryIsOnePrivateFile) {
  ASSERT_EQ(entry.SetData(&context, "abc", 3), kTfLiteOk);
  const std::vector<fs::path> files(fs::directory_iterator(folder.path()), {});
  ASSERT_EQ(files.size(), 1);
  EXPECT_EQ(files[0].filename(), file_of(entry));
  EXPECT_EQ(fs::status(files[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, Z2_ReaderOfTheOldFileIsNotDisturbed) {
  std::ifstream reader(folder.write(file_of(entry), "old"));
  ASSERT_EQ(entry.SetData(&context, "new", 3), kTfLiteOk);
  reader >> data;
  EXPECT_EQ(data, "old");
}

TEST_F(Cache, Z4_ALinkIsLeftAlone) {
  const fs::path link = fs::path(folder.path()) / file_of(entry);
  fs::create_symlink(folder.write("notes", "mine"), link);
  EXPECT_EQ(entry.SetData(&context, "new", 3), kTfLiteDelegateDataWriteError);
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::file_size(link), 4);
}

TEST_F(Cache, Z3_FingerprintCoversWhatIdentifiesAnEntry) {
  const auto nodes = BuildTfLiteArray({3});
  const auto inputs = BuildTfLiteArray({100});
  const auto outputs = BuildTfLiteArray({101});
  const TfLiteDelegateParams partition = {nullptr, nodes.get(), inputs.get(), outputs.get()};
  const auto current = [&] {
    return cache.GetEntryForKernel("key", &context, &partition).GetFingerprint();
  };
  std::set<uint64_t> seen = {
      entry.GetFingerprint(), current(),
      cache.GetEntryForDelegate("other", &context).GetFingerprint(),
      Serialization({"tokenk", "."}).GetEntryForDelegate("ey", &context).GetFingerprint()};
  for (const int index : {100, 101}) {
    ++tensors[index].bytes;
    seen.insert(current());
  }
  EXPECT_EQ(cache.GetEntryForDelegate("key", &context).GetFingerprint(), entry.GetFingerprint());
  ++tensors[99].bytes;
  seen.insert(current());
  ++context.tensors_size;
  seen.insert(current());
  ++nodes->data[0];
  seen.insert(current());
  EXPECT_EQ(seen.size(), 9);
}

TEST_F(Cache, Z3_FingerprintHoldsNothingOfTheProcess) {
  const std::string text = "5 3 tokenkey";
  EXPECT_EQ(std::to_string(cache.GetEntryForDelegate("key", nullptr).GetFingerprint()),
            StrFingerprint(text.data(), text.size()));
}

TEST_F(Cache, Z4_D24_DataComesBackOrTheStatusSaysWhyNot) {
  EXPECT_EQ(entry.GetData(&context, &data), kTfLiteDelegateDataNotFound);
  const std::string large(100000, '\0');
  ASSERT_EQ(entry.SetData(&context, large.data(), large.size()), kTfLiteOk);
  EXPECT_EQ(entry.GetData(&context, &data), kTfLiteOk);
  EXPECT_EQ(data, large);
  ASSERT_EQ(entry.SetData(&context, "", 0), kTfLiteOk);
  EXPECT_EQ(entry.GetData(&context, &data), kTfLiteDelegateDataNotFound);

  const fs::path path = fs::path(folder.path()) / file_of(entry);
  fs::remove(path);
  fs::create_directory(path);
  EXPECT_EQ(entry.GetData(&context, &data), kTfLiteDelegateDataReadError);
  EXPECT_EQ(entry.SetData(&context, "a", 1), kTfLiteDelegateDataWriteError);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Cache, Z2_Z4_FolderIsNotCreated) {
  const std::string missing = folder.path() + "/missing";
  for (const char* directory : {missing.c_str(), ""}) {
    EXPECT_EQ(Serialization({"token", directory})
                  .GetEntryForDelegate("key", &context)
                  .SetData(&context, "a", 1),
              kTfLiteDelegateDataWriteError);
  }
  EXPECT_FALSE(fs::exists(missing));
}

TEST_F(Cache, Z5_DelegatedNodes) {
  const auto nodes = BuildTfLiteArray({4, 7});
  TfLiteIntArray* loaded = nullptr;
  EXPECT_EQ(GetDelegatedNodes(&context, &cache, "npu", &loaded), kTfLiteDelegateDataNotFound);
  ASSERT_EQ(SaveDelegatedNodes(&context, &cache, "npu", nodes.get()), kTfLiteOk);
  ASSERT_EQ(GetDelegatedNodes(&context, &cache, "npu", &loaded), kTfLiteOk);
  EXPECT_TRUE(TfLiteIntArrayEqual(tflite::IntArrayUniquePtr(loaded).get(), nodes.get()));
  EXPECT_EQ(SaveDelegatedNodes(&context, &cache, "npu", nullptr), kTfLiteError);
  EXPECT_EQ(GetDelegatedNodes(&context, &cache, "npu", nullptr), kTfLiteError);

  const SerializationEntry stored = cache.GetEntryForDelegate("npu_dnodes", &context);
  ASSERT_EQ(stored.GetData(&context, &data), kTfLiteOk);
  EXPECT_EQ(data, std::string("\2\0\0\0\4\0\0\0\7\0\0\0", 12));
  for (const size_t cut : {2, 8}) {
    ASSERT_EQ(stored.SetData(&context, data.data(), cut), kTfLiteOk);
    EXPECT_EQ(GetDelegatedNodes(&context, &cache, "npu", &loaded), kTfLiteDelegateDataReadError);
  }
}

}  // namespace
}  // namespace twite::testing
