#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <future>
#include <iterator>

#include "cpu/weights/cache_file.h"
#include "cpu/weights/cache_format.h"
#include "cpu/weights/loaded.h"
#include "support/process.h"
#include "support/temporary_folder.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

namespace twite::testing {
namespace {

using ::testing::HasSubstr;

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string file_of(const cpu::CacheContents& contents) {
  std::string file = cpu::cache_index(contents);
  for (const auto& [key, bytes] : contents) file += bytes;
  return file;
}

TEST(WeightCacheFormat, GivesBackWhatWasWritten) {
  const std::string a(64, 'a');
  const std::string b(192, 'b');
  const cpu::CacheContents contents = {{Digest().add("a"), a}, {Digest().add("b"), b}};
  const std::string file = file_of(contents);
  EXPECT_EQ(file.substr(0, 8), "twitewgt");
  EXPECT_EQ(file.size(), 128 + a.size() + b.size());
  const Result<cpu::CacheContents> read = cpu::read_cache(file);
  ASSERT_TRUE(read.ok()) << read.message();
  EXPECT_TRUE(*read == contents);
}

TEST(WeightCacheFormat, NoticesEveryChangedBitAndEveryOtherLength) {
  const std::string a(64, 'a');
  const std::string file = file_of({{Digest().add("a"), a}, {Digest().add("b"), a}});
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    ASSERT_FALSE(cpu::read_cache(damaged).ok()) << bit;
  }
  for (size_t size = 0; size < file.size(); ++size)
    ASSERT_FALSE(cpu::read_cache(file.substr(0, size)).ok()) << size;
  EXPECT_THAT(cpu::read_cache(file + a).message(), HasSubstr("longer"));
  EXPECT_THAT(cpu::read_cache(std::string(file).replace(8, 1, "\x7f")).message(),
              HasSubstr("version 127"));
}

class WeightCache : public ::testing::Test {
 protected:
  struct Subject {
    explicit Subject(int seed) : network(seed) {
      const Tensor x = network.input(kTfLiteInt8, {1, 8, 8, 16});
      network.convolution(network.convolution(x, 24, Window::square(3)), 40);
      model = network.model();
    }

    Network network;
    std::string model;
  };

  std::unique_ptr<Loaded> load(const Subject& subject) const {
    return std::make_unique<Loaded>(subject.model,
                                    lower::CpuDelegate::Options{.weight_cache_path = path});
  }
  ::testing::AssertionResult is_right(const Subject& subject) const {
    return runs_right(*load(subject), subject.model, subject.network.inputs());
  }
  // What is written to the standard error meanwhile.
  std::string warnings_of_right_run() const {
    ::testing::internal::CaptureStderr();
    EXPECT_TRUE(is_right(first));
    return ::testing::internal::GetCapturedStderr();
  }
  ino_t inode() const {
    struct stat facts {};
    return stat(path.c_str(), &facts) == 0 ? facts.st_ino : 0;
  }
  size_t files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
  }

  TemporaryFolder folder;
  std::string path = folder.path() + "/weights";
  const Subject first{1};
  const Subject second{2};
};

TEST_F(WeightCache, N4_IsWrittenOnceThroughTheOptions) {
  const auto run = [&] {
    TfLiteXNNPackDelegateOptions options = TfLiteXNNPackDelegateOptionsDefault();
    options.weight_cache_file_path = path.c_str();
    const std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)> delegate(
        TfLiteXNNPackDelegateCreate(&options), TfLiteXNNPackDelegateDelete);
    Runner runner(first.model, {Engine::Kind::kNodeByNode});
    EXPECT_EQ(runner.interpreter().ModifyGraphWithDelegate(delegate.get()), kTfLiteOk);
    EXPECT_EQ(runner.interpreter().AllocateTensors(), kTfLiteOk);
    EXPECT_EQ(contents_of("/proc/self/maps").find(path + "\n") != std::string::npos,
              grants_leases(path));
    return runner.run(first.network.inputs());
  };
  const std::vector<Array> expected =
      Runner(first.model, {Engine::Kind::kPlain}).run(first.network.inputs());
  EXPECT_TRUE(run() == expected);
  const ino_t written = inode();
  EXPECT_TRUE(run() == expected);
  EXPECT_EQ(inode(), written);
  EXPECT_EQ(files_in_folder(), 1);
  EXPECT_THAT(contents_of("/proc/self/maps"), ::testing::Not(HasSubstr(path)));
}

TEST_F(WeightCache, IsWhatTheStepsRead) {
  ASSERT_TRUE(is_right(first));
  const std::string file = contents_of(path);
  cpu::CacheContents contents = *cpu::read_cache(file);
  const std::string zeros(file.size(), '\0');
  for (auto& [key, bytes] : contents) bytes = std::string_view(zeros).substr(0, bytes.size());
  folder.write("weights", file_of(contents));
  EXPECT_FALSE(is_right(first));
}

TEST_F(WeightCache, EntriesOfAnotherSizeAreNotUsed) {
  ASSERT_TRUE(is_right(first));
  const std::string sound = contents_of(path);
  cpu::CacheContents contents = *cpu::read_cache(sound);
  for (auto& [key, bytes] : contents) bytes = bytes.substr(0, 64);
  folder.write("weights", file_of(contents));
  EXPECT_TRUE(is_right(first));
  EXPECT_TRUE(contents_of(path) == sound);
}

TEST_F(WeightCache, ADamagedOneIsRebuilt) {
  ASSERT_TRUE(is_right(first));
  const std::string sound = contents_of(path);
  const auto flipped = [&](size_t at) {
    return std::string(sound).replace(at, 1, 1, static_cast<char>(~sound[at]));
  };
  for (const std::string& damaged :
       {std::string(), sound.substr(0, 8), flipped(8), flipped(12), flipped(50),
        flipped(sound.size() / 2), sound.substr(0, sound.size() - 64), sound + "more"}) {
    folder.write("weights", damaged);
    EXPECT_EQ(warnings_of_right_run(), "");
    EXPECT_TRUE(contents_of(path) == sound);
  }
}

TEST_F(WeightCache, AStaleOneIsRebuiltUnderItsReader) {
  ASSERT_TRUE(is_right(second));
  const std::string of_second = contents_of(path);
  const std::unique_ptr<Loaded> reader = load(first);
  EXPECT_TRUE(runs_right(*reader, first.model, first.network.inputs()));
  EXPECT_FALSE(contents_of(path) == of_second);
  EXPECT_TRUE(is_right(second));
  EXPECT_TRUE(contents_of(path) == of_second);
  EXPECT_TRUE(runs_right(*reader, first.model, first.network.inputs()));
}

TEST_F(WeightCache, KeepsItsAnswersWhenItIsOverwrittenOrCutShort) {
  ASSERT_TRUE(is_right(second));
  const std::string of_second = contents_of(path);
  // No lease is to be had on a file that is open for writing.
  for (const bool has_writer : {false, true}) {
    for (const std::string& other : {of_second, std::string()}) {
      ASSERT_TRUE(is_right(first));
      const Descriptor writer(has_writer ? open(path.c_str(), O_WRONLY) : -1);
      const std::unique_ptr<Loaded> reader = load(first);
      ASSERT_TRUE(runs_right(*reader, first.model, first.network.inputs()));
      std::ofstream(path, std::ios::binary) << other;
      ASSERT_TRUE(contents_of(path) == other);
      EXPECT_TRUE(runs_right(*reader, first.model, first.network.inputs()));
    }
  }
}

TEST_F(WeightCache, KnowsWhenAWriterHasGotPast) {
  const Digest key = Digest().add("a");
  const std::string bytes(64, 'a');
  folder.write("weights", file_of({{key, bytes}}));
  if (!grants_leases(path)) GTEST_SKIP() << "this file system grants no leases";
  cpu::WeightCache cache(path);
  ASSERT_NE(cache.find(key, bytes.size()), nullptr);
  EXPECT_TRUE(cache.check_intact().ok());
  // What Linux does when a stopped process has kept a writer waiting for too long.
  for (int descriptor = 0; descriptor < 1024; ++descriptor) fcntl(descriptor, F_SETLEASE, F_UNLCK);
  std::filesystem::resize_file(path, 0);
  EXPECT_THAT(cache.check_intact().message(), HasSubstr("weight cache '" + path));
  EXPECT_EQ(cache.find(key, bytes.size()), nullptr);
}

// The cache maps its file under a lock that `fork` waits for.
TEST_F(WeightCache, IsOpenedWhileAnotherThreadMakesAForkedChild) {
  const Digest key = Digest().add("a");
  const std::string bytes(64, 'a');
  folder.write("weights", file_of({{key, bytes}}));
  std::atomic<bool> is_done = false;
  auto elsewhere = std::async(std::launch::async, [&] {
    while (!is_done) EXPECT_NE(cpu::WeightCache(path).find(key, bytes.size()), nullptr);
  });
  for (int i = 0; i < 50; ++i) EXPECT_TRUE(holds_in_child([] { return true; }));
  is_done = true;
}

// The body's weights are too few to be written as soon as they are packed.
TEST_F(WeightCache, HoldsEveryPartition) {
  Network network(3);
  const Tensor x = network.fully_connected(network.input(kTfLiteFloat32, {2, 600}), 600, 16);
  network.repeat(x, 2, [&](const Tensor& y) { return network.fully_connected(y, 16, 16); });
  const std::string model = network.model();
  ino_t written = 0;
  for (int round = 0; round < 2; ++round) {
    Loaded loaded(model, {.weight_cache_path = path});
    EXPECT_TRUE(runs_right(loaded, model, network.inputs()));
    const std::string file = contents_of(path);
    EXPECT_EQ(cpu::read_cache(file)->size(), 2);
    if (round == 0) written = inode();
  }
  EXPECT_EQ(inode(), written);
}

TEST_F(WeightCache, N4_AnUnusablePathIsLoggedAndLeftAlone) {
  path = folder.path() + "/missing/weights";
  EXPECT_THAT(warnings_of_right_run(), HasSubstr(path + "': No such file"));
  path = folder.path();
  EXPECT_THAT(warnings_of_right_run(), HasSubstr("no regular file"));
  path = folder.path() + "/pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THAT(warnings_of_right_run(), HasSubstr("no regular file"));
  EXPECT_TRUE(std::filesystem::is_fifo(path));
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(WeightCache, AFileThatIsNoCacheIsLeftAlone) {
  for (const std::string& own : {first.model, std::string("t"), std::string("a page of notes")}) {
    folder.write("weights", own);
    EXPECT_THAT(warnings_of_right_run(), HasSubstr("is left as it is"));
    EXPECT_TRUE(contents_of(path) == own);
  }
  path = folder.path() + "/link";
  std::filesystem::create_symlink("weights", path);
  EXPECT_THAT(warnings_of_right_run(), HasSubstr("is left as it is"));
  EXPECT_EQ(contents_of(path), "a page of notes");
  EXPECT_EQ(files_in_folder(), 2);
}

TEST_F(WeightCache, ALinkStaysALink) {
  const std::string target = folder.write("target", "");
  std::filesystem::create_symlink(target, path);
  EXPECT_TRUE(is_right(first));
  EXPECT_TRUE(std::filesystem::is_symlink(path));
  EXPECT_TRUE(cpu::read_cache(contents_of(target)).ok());
}

TEST_F(WeightCache, ThreadsWithOtherModelsFightOverOnePath) {
  const auto load_often = [&](const Subject& subject) {
    const std::vector<Array> expected = Loaded(subject.model, {}).run(subject.network.inputs());
    for (int i = 0; i < 20; ++i)
      EXPECT_TRUE(load(subject)->run(subject.network.inputs()) == expected);
  };
  auto elsewhere = std::async(std::launch::async, [&] { load_often(second); });
  load_often(first);
  elsewhere.get();
  EXPECT_TRUE(cpu::read_cache(contents_of(path)).ok());
  EXPECT_EQ(files_in_folder(), 1);
}

}  // namespace
}  // namespace twite::testing
