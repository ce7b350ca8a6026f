// A loaded model keeps its answers, whatever is done to its file.

#include <fcntl.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "support/model_builder.h"
#include "support/process.h"
#include "support/recording_reporter.h"
#include "support/temporary_folder.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
#include "twite/bundle.h"

namespace twite::testing {
namespace {

using tflite::FlatBufferModel;

constexpr int kFewRows = 5000;
constexpr int kManyRows = 5 << 20;  // So many are mapped, and not copied.

// Looks up rows of a table of sevens, which a run reads from the model's own bytes.
class TableFile {
 public:
  explicit TableFile(int rows) : rows_(rows) {
    ModelBuilder builder;
    const int table = builder.constant<int32_t>({rows}, std::vector<int32_t>(rows, 7));
    builder.op(tflite::BuiltinOperator_GATHER, {table, builder.input(kTfLiteInt32, {1})},
               {builder.output(kTfLiteInt32, {1})}, tflite::GatherOptionsT());
    path = folder_.write("model", builder.bytes());
  }

  std::unique_ptr<FlatBufferModel> load() {
    return FlatBufferModel::BuildFromFile(path.c_str(), &reporter);
  }

  std::unique_ptr<tflite::Interpreter> build(const FlatBufferModel& model) const {
    std::unique_ptr<tflite::Interpreter> interpreter;
    tflite::InterpreterBuilder(model, resolver_)(&interpreter);
    return interpreter;
  }

  bool finds_seven(const std::unique_ptr<tflite::Interpreter>& interpreter) const {
    if (!interpreter || interpreter->AllocateTensors() != kTfLiteOk) return false;
    *interpreter->typed_input_tensor<int32_t>(0) = rows_ / 2;
    return interpreter->Invoke() == kTfLiteOk && *interpreter->typed_output_tensor<int32_t>(0) == 7;
  }

  void overwrite() const {
    const Descriptor file(open(path.c_str(), O_WRONLY));
    ASSERT_TRUE(file.write_all(std::string(std::filesystem::file_size(path), '\1')));
  }
  void cut_short() const { std::filesystem::resize_file(path, 0); }

  std::string path;
  RecordingReporter reporter;

 private:
  int rows_;
  TemporaryFolder folder_;
  tflite::ops::builtin::BuiltinOpResolver resolver_;
};

class OverwrittenModel : public ::testing::TestWithParam<int> {
 protected:
  TableFile file{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(, OverwrittenModel, ::testing::Values(kFewRows, kManyRows));

TEST_P(OverwrittenModel, KeepsItsAnswersHoweverItWasLoaded) {
  const char* path = file.path.c_str();
  const std::unique_ptr<FlatBufferModel> models[] = {
      file.load(), load_model(file.path, nullptr, nullptr),
      FlatBufferModel::BuildFromFileDescriptor(Descriptor::for_reading(path).number()),
      FlatBufferModel::BuildFromAllocation(std::make_unique<tflite::MMAPAllocation>(path, nullptr)),
      FlatBufferModel::BuildFromAllocation(
          std::make_unique<tflite::MMAPAllocation>(path, nullptr, true))};
  const auto early = file.build(*models[0]);
  EXPECT_TRUE(file.finds_seven(early));
  for (const auto change : {&TableFile::overwrite, &TableFile::cut_short}) {
    (file.*change)();
    EXPECT_TRUE(file.finds_seven(early));
    for (const auto& model : models) EXPECT_TRUE(file.finds_seven(file.build(*model)));
  }
}

TEST_P(OverwrittenModel, IsSafeFromAWriterThatCameFirst) {
  const Descriptor writer(open(file.path.c_str(), O_WRONLY));
  const auto model = file.load();
  ASSERT_EQ(ftruncate(writer.number(), 0), 0);
  EXPECT_TRUE(file.finds_seven(file.build(*model)));
}

TEST_P(OverwrittenModel, IsSafeDuringARun) {
  const auto model = file.load();
  const auto interpreter = file.build(*model);
  std::atomic<bool> is_done = false;
  const std::jthread writer([&] {
    file.cut_short();
    is_done = true;
  });
  while (!is_done) ASSERT_TRUE(file.finds_seven(interpreter));
  EXPECT_TRUE(file.finds_seven(interpreter));
}

TEST_P(OverwrittenModel, IsSafeInAForkedChildAndItsParent) {
  const auto model = file.load();
  EXPECT_TRUE(holds_in_child([&] { return file.finds_seven(file.build(*model)); }));
  EXPECT_TRUE(holds_in_child([&] {
    file.cut_short();
    return file.finds_seven(file.build(*model));
  }));
  EXPECT_TRUE(file.finds_seven(file.build(*model)));
}

// As a daemon does.
void close_descriptors() {
  for (int descriptor = 3; descriptor < 256; ++descriptor) close(descriptor);
}

TEST_P(OverwrittenModel, IsSafeOnceItsDescriptorsAreClosed) {
  const auto inherited = file.load();
  EXPECT_TRUE(holds_in_child([&] {
    const auto model = file.load();
    close_descriptors();
    return file.finds_seven(file.build(*model)) && file.finds_seven(file.build(*inherited));
  }));
  // The writer comes before anything has noticed that they are gone.
  EXPECT_TRUE(holds_in_child([&] {
    const auto model = file.load();
    close_descriptors();
    alarm(20);  // Less than a writer waits for a lease that is never given up.
    file.cut_short();
    return file.finds_seven(file.build(*model)) && file.finds_seven(file.build(*inherited));
  }));
}

TEST_P(OverwrittenModel, LeavesReusedDescriptorsAlone) {
  for (const std::string& path : {file.path, std::string("/dev/null")}) {
    EXPECT_TRUE(holds_in_child([&] {
      close_descriptors();
      auto model = file.load();
      close_descriptors();
      std::vector<int> own(8);
      for (int& descriptor : own) descriptor = Descriptor::for_reading(path).release();
      const bool is_right = file.finds_seven(file.build(*model));
      model.reset();
      return is_right && std::ranges::all_of(own, [](int n) { return fcntl(n, F_GETFD) >= 0; });
    })) << path;
  }
}

TEST_P(OverwrittenModel, LeavesALaterModelsDescriptorsAlone) {
  EXPECT_TRUE(holds_in_child([&] {
    const auto count_open = [] {
      return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };
    close_descriptors();
    const auto with_none = count_open();
    auto earlier = file.load();
    close_descriptors();
    auto later = file.load();
    const auto with_later = count_open();
    earlier.reset();
    const bool are_kept = count_open() == with_later;
    later.reset();
    return are_kept && count_open() == with_none;
  }));
}

class LeasedModel : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!grants_leases(file.path)) GTEST_SKIP() << "this file system grants no leases";
  }

  TableFile file{kManyRows};
};

TEST_F(LeasedModel, IsNotCopiedAndLeavesNothingBehind) {
  const size_t threads = thread_ids().size();
  auto model = file.load();
  EXPECT_THAT(read_text("/proc/self/maps"), ::testing::HasSubstr(file.path));
  EXPECT_EQ(thread_ids().size(), threads + 1);
  model.reset();
  // It would fail, instead of waiting, if a lease were left.
  EXPECT_GE(Descriptor(open(file.path.c_str(), O_WRONLY | O_NONBLOCK)).number(), 0);
  for (int tries = 0; tries < 1000 && thread_ids().size() > threads; ++tries) usleep(1000);
  EXPECT_EQ(thread_ids().size(), threads);
}

TEST_F(LeasedModel, LetsAChildExec) {
  const auto model = file.load();
  for (const bool closes : {false, true}) {
    EXPECT_TRUE(holds_in_child([&] {
      if (closes) close_descriptors();
      // The program has one thread, no blocked signal and no lease.
      execlp("sh", "sh", "-c",
             "grep -q '^Threads:.1$' /proc/$$/status && ! ls -l /proc/$$/fd | grep -qF \"$0\" && "
             "exec grep -q '^SigBlk:.0*$' /proc/self/status",
             file.path.c_str(), nullptr);
      return false;
    }));
  }
  EXPECT_THAT(read_text("/proc/self/maps"), ::testing::HasSubstr(file.path));
}

TEST_F(LeasedModel, TellsANewTimeFromNewBytesWithoutItsDescriptors) {
  EXPECT_TRUE(holds_in_child([&] {
    const auto model = file.load();
    close_descriptors();
    std::filesystem::last_write_time(file.path, {});
    return file.finds_seven(file.build(*model));
  }));
  EXPECT_TRUE(holds_in_child([&] {
    const auto model = file.load();
    for (int descriptor = 0; descriptor < 256; ++descriptor) fcntl(descriptor, F_SETLEASE, F_UNLCK);
    close_descriptors();
    file.overwrite();
    return file.build(*model) == nullptr &&
           file.reporter.take().find("Load the model again") != std::string::npos;
  }));
}

TEST_F(LeasedModel, GivesErrorsOnceAWriterHasGotPast) {
  const auto model = file.load();
  const auto interpreter = file.build(*model);
  ASSERT_TRUE(file.finds_seven(interpreter));
  // What Linux does when a stopped process has kept a writer waiting for too long.
  for (int descriptor = 0; descriptor < 1024; ++descriptor) fcntl(descriptor, F_SETLEASE, F_UNLCK);
  file.cut_short();
  EXPECT_EQ(interpreter->Invoke(), kTfLiteError);
  EXPECT_THAT(file.reporter.take(), ::testing::HasSubstr("Load the model again"));
  EXPECT_EQ(file.build(*model), nullptr);
  EXPECT_THAT(file.reporter.take(), ::testing::HasSubstr("Load the model again"));
}

}  // namespace
}  // namespace twite::testing
