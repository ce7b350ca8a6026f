// Fails each allocation in turn, from loading a model to its first answer.

#include <gtest/gtest.h>

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/guard.h"
#include "faults/failing_heap.h"
#include "support/sample_models.h"
#include "tensorflow/lite/c/c_api.h"

namespace twite::testing {
namespace {

template <class T>
std::string repeated(T value, int count) {
  const std::vector<T> values(count, value);
  return {reinterpret_cast<const char*>(values.data()), count * sizeof(T)};
}

// A program's use of the C API. It allocates nothing itself.
class Client {
 public:
  Client(std::string_view file, int threads)
      : model_(TfLiteModelCreateWithErrorReporter(file.data(), file.size(), ignore, nullptr)),
        options_(TfLiteInterpreterOptionsCreate()) {
    if (!model_ || !options_) return;
    TfLiteInterpreterOptionsSetNumThreads(options_, threads);
    TfLiteInterpreterOptionsSetErrorReporter(options_, ignore, nullptr);
    interpreter_ = TfLiteInterpreterCreate(model_, options_);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() {
    TfLiteInterpreterDelete(interpreter_);
    TfLiteInterpreterOptionsDelete(options_);
    TfLiteModelDelete(model_);
  }

  bool is_built() const { return interpreter_ != nullptr; }

  // Empty on failure.
  std::string_view answer(std::string_view input) {
    if (!is_built() || TfLiteInterpreterAllocateTensors(interpreter_) != kTfLiteOk) return {};
    TfLiteTensorCopyFromBuffer(TfLiteInterpreterGetInputTensor(interpreter_, 0), input.data(),
                               input.size());
    if (TfLiteInterpreterInvoke(interpreter_) != kTfLiteOk) return {};
    const TfLiteTensor* output = TfLiteInterpreterGetOutputTensor(interpreter_, 0);
    return {static_cast<const char*>(TfLiteTensorData(output)), TfLiteTensorByteSize(output)};
  }

 private:
  static void ignore(void* /*data*/, const char* /*format*/, va_list /*arguments*/) {}

  TfLiteModel* model_;
  TfLiteInterpreterOptions* options_;
  TfLiteInterpreter* interpreter_ = nullptr;
};

// Memory may run out for one request or for good. Either way a call fails or gives the right
// answer, a second try succeeds once there is memory, and nothing leaks.
void fail_each_allocation(const ModelBuilder& builder, const std::string& input, int threads) {
  const std::string file = builder.bytes();
  const std::string expected(Client(file, threads).answer(input));
  ASSERT_FALSE(expected.empty());
  const int64_t blocks = live_blocks();
  for (const int64_t failures : {int64_t{1}, INT64_MAX}) {
    int64_t spared = 0;
    for (bool has_failed = true; has_failed; ++spared) {
      {
        plan_failures(spared, failures);
        Client client(file, threads);
        const std::string_view answer = client.answer(input);
        has_failed = end_failures();
        ASSERT_TRUE(answer == expected || (has_failed && answer.empty())) << spared;
        ASSERT_TRUE(!client.is_built() || client.answer(input) == expected) << spared;
      }
      ASSERT_LE(live_blocks(), blocks) << spared;
    }
    EXPECT_GT(spared, 50);
  }
}

TEST(FailedAllocations, AreReportedWithoutMemory) {
  const std::runtime_error other("a cause that is too long for a string's own bytes");
  std::string text;
  plan_failures(0, INT64_MAX);
  const Status of_allocating = guarded([&] { text.resize(1000); });
  const Status of_describing = guarded([&] { throw std::runtime_error(other); });
  const std::string copy = copy_message(other.what());
  ASSERT_TRUE(end_failures());
  for (const Status* status : {&of_allocating, &of_describing}) {
    EXPECT_TRUE(status->is(ErrorKind::kExhausted));
    EXPECT_STREQ(status->message(), "Out of memory.");
  }
  EXPECT_EQ(copy, "Out of memory.");
}

TEST(FailedAllocations, InAClassifier) {
  fail_each_allocation(small_classifier(), repeated(0.5F, 512), 1);
}

TEST(FailedAllocations, InAClassifierOnTwoThreads) {
  fail_each_allocation(small_classifier(), repeated(0.5F, 512), 2);
}

TEST(FailedAllocations, InALoop) { fail_each_allocation(doubling_loop(), repeated(3.0F, 1), 1); }

TEST(FailedAllocations, WithStringsAndDynamicShapes) {
  fail_each_allocation(repeated_words(), repeated(int32_t{5}, 1), 1);
}

}  // namespace
}  // namespace twite::testing
