#include <sys/stat.h>

#include <optional>
#include <thread>

#include "base/platform/private_file.h"
#include "gpu/running.h"
#include "support/temporary_folder.h"

namespace twite::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

class GpuCache : public OnEachBackend {
 protected:
  // A process that a test starts finds its parent's folder in the environment.
  GpuCache() {
    if (getenv(kVariable) == nullptr) setenv(kVariable, own_.emplace().path().c_str(), 1);
    directory_ = getenv(kVariable) + std::string("/cache");
    options_.experimental_flags |= TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION;
    options_.inference_preference = TFLITE_GPU_INFERENCE_PREFERENCE_BALANCED;
    options_.serialization_dir = directory_.c_str();
    options_.model_token = "token";
  }
  ~GpuCache() override { unsetenv(kVariable); }

  GpuStatistics run(float weights = 0.7F) {
    Running running(dense_layer(weights), options_);
    EXPECT_EQ(running.plan(), "G") << running.built.reporter.take();
    EXPECT_THAT(running.run(), near(Running(dense_layer(weights)).run()));
    return running.statistics();
  }

  bool hits(float weights = 0.7F) { return run(weights).variants_timed == 0; }

  // Those anywhere in the folder around the cache's directory.
  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    for (const auto& entry : fs::recursive_directory_iterator(getenv(kVariable))) {
      if (!entry.is_directory()) paths.push_back(entry.path());
    }
    return paths;
  }

  static constexpr const char* kVariable = "TWITE_TEST_FOLDER";
  std::optional<TemporaryFolder> own_;
  std::string directory_;
};
TWITE_ON_EACH_BACKEND(GpuCache);

TEST_P(GpuCache, G15_ASecondProcessCompilesAndTimesNothing) {
  const auto cold = [&] {
    const GpuStatistics statistics = run();
    EXPECT_GT(statistics.programs_compiled, 0);
    EXPECT_GT(statistics.variants_timed, 0);
  };
  const auto warm = [&] {
    const GpuStatistics statistics = run();
    EXPECT_EQ(statistics.programs_compiled, 0);
    EXPECT_EQ(statistics.programs_loaded, 1);
    EXPECT_EQ(statistics.variants_timed, 0);
  };
  // Mesa hands out programs only while its own cache is on.
  setenv("MESA_SHADER_CACHE_DISABLE", "false", 1);
  TWITE_EXPECT_IN_NEW_PROCESS(cold);
  TWITE_EXPECT_IN_NEW_PROCESS(warm);
}

TEST_P(GpuCache, G13_NeedsTheFlagAndADirectoryButDerivesAToken) {
  GpuOptions without_flag = options_;
  without_flag.experimental_flags &= ~TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION;
  GpuOptions without_directory = options_;
  without_directory.serialization_dir = nullptr;
  for (const GpuOptions& options : {without_flag, without_directory}) {
    EXPECT_EQ(Running(dense_layer(), options).plan(), "G");
  }
  EXPECT_THAT(files(), IsEmpty());
  options_.model_token = nullptr;
  EXPECT_FALSE(hits());
  EXPECT_TRUE(hits());
}

TEST_P(GpuCache, G13_TheStringsAreCopied) {
  std::string directory = directory_;
  std::string token = "first";
  options_.serialization_dir = directory.c_str();
  options_.model_token = token.c_str();
  const std::shared_ptr<TfLiteDelegate> gpu = create_gpu(options_);
  directory.back() = token.back() = 'x';
  const Running running(dense_layer(), gpu);
  EXPECT_THAT(files(), ElementsAre(StartsWith(directory_ + "/first-")));
}

TEST_P(GpuCache, G14_G15_AnEntryIsSpecificToWeightsTokenUsageAndPriorities) {
  EXPECT_FALSE(hits());
  EXPECT_FALSE(hits(0.3F));
  options_.model_token = "other";
  EXPECT_FALSE(hits());
  EXPECT_TRUE(hits());
  options_.inference_preference = TFLITE_GPU_INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER;
  run();
  options_.is_precision_loss_allowed = 1;
  const Running half(dense_layer(), options_);
  EXPECT_THAT(files(), SizeIs(5));
}

TEST_P(GpuCache, G14_FilesArePrivateAndStayInTheDirectory) {
  options_.model_token = "../x";
  run();
  ASSERT_THAT(files(), ElementsAre(StartsWith(directory_ + "/___x-")));
  EXPECT_EQ(fs::status(directory_).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files()[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_P(GpuCache, G15_AnUnsoundEntryIsRebuilt) {
  run();
  const std::string path = files().at(0);
  const std::string sound = *read_private_file(path);
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, sound.substr(0, sound.size() - 1), std::string()}) {
    std::ofstream(path, std::ios::binary) << damaged;
    EXPECT_FALSE(hits());
    EXPECT_TRUE(hits());
  }
  chmod(path.c_str(), 0666);
  EXPECT_FALSE(hits());
  EXPECT_TRUE(hits());
}

TEST_P(GpuCache, AFileThatIsNoCacheIsLeftAlone) {
  run();
  const std::string path = files().at(0);
  std::ofstream(path) << "my own notes";
  ::testing::internal::CaptureStderr();
  run();
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("is left as it is"));
  EXPECT_EQ(*read_private_file(path), "my own notes");
}

TEST_P(GpuCache, G15_AnUnusableDirectoryCostsAWarning) {
  own_->write("cache", "a file");
  ::testing::internal::CaptureStderr();
  run();
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              HasSubstr("warning: the GPU cache cannot be written"));
}

TEST(PrivateFile, RacingWritersNeverExposeAMixture) {
  const TemporaryFolder folder;
  const auto race = [&](char letter) {
    for (int i = 0; i < 50; ++i) {
      ASSERT_TRUE(write_private_file(folder.path(), "f", "", std::string(1 << 16, letter)).ok());
      const Result<std::string> seen = read_private_file(folder.path() + "/f");
      ASSERT_TRUE(seen.ok() && *seen == std::string(1 << 16, seen->at(0)));
    }
  };
  {
    const std::jthread one(race, 'a');
    const std::jthread other(race, 'b');
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace twite::testing
