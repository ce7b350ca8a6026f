// Models, interpreters, tensors and signatures through the C API.

#include <algorithm>
#include <cstdint>

#include "api/c_api_fixture.h"
#include "tensorflow/lite/profiling/telemetry/c/profiler.h"

namespace twite::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using CApi = CApiFixture;
using OwnedRunner = std::unique_ptr<TfLiteSignatureRunner, FreeWith<TfLiteSignatureRunnerDelete>>;

// Appends its name to a log when it is applied, and claims nothing.
struct LoggingDelegate : TfLiteDelegate {
  LoggingDelegate(std::string& log, char name, TfLiteStatus status = kTfLiteOk)
      : TfLiteDelegate{}, log(log), name(name), status(status) {
    flags = kTfLiteDelegateFlagsAllowDynamicTensors;
    Prepare = [](TfLiteContext* context, TfLiteDelegate* base) {
      const auto& self = *static_cast<LoggingDelegate*>(base);
      self.log += self.name + std::to_string(context->recommended_num_threads);
      return self.status;
    };
  }
  std::string& log;
  char name;
  TfLiteStatus status;
};

TEST_F(CApi, A13_Versions) {
  EXPECT_STREQ(TfLiteVersion(), "2.19.0");
  EXPECT_STREQ(TfLiteExtensionApisVersion(), "2.19.0");
  EXPECT_EQ(TfLiteSchemaVersion(), 3);
}

TEST_F(CApi, P1_L2_RunsWithoutItsModelHandleOrOptions) {
  ASSERT_TRUE(create(add_model()));
  options_.reset();
  EXPECT_EQ(TfLiteTensorData(input()), nullptr);
  EXPECT_THAT(run(), ElementsAre(11, 22));
}

TEST_F(CApi, P1_AppliesDelegatesInOrderAfterSettingThreads) {
  std::string log;
  LoggingDelegate first(log, 'a');
  LoggingDelegate second(log, 'b');
  TfLiteInterpreterOptionsAddDelegate(options(), &first);
  TfLiteInterpreterOptionsAddDelegate(options(), &second);
  TfLiteInterpreterOptionsSetNumThreads(options(), 3);
  options_.reset(TfLiteInterpreterOptionsCopy(options()));
  ASSERT_TRUE(create(add_model()));
  EXPECT_EQ(log, "a3b3");
}

TEST_F(CApi, P1_GivesNullForAFailedDelegateOrNoModel) {
  std::string log;
  LoggingDelegate failing(log, 'a', kTfLiteError);
  TfLiteInterpreterOptionsAddDelegate(options(), &failing);
  EXPECT_FALSE(create(add_model()));
  EXPECT_EQ(TfLiteInterpreterCreate(nullptr, nullptr), nullptr);
}

TEST_F(CApi, P1_C2_CancelsOnlyIfEnabled) {
  ASSERT_TRUE(create(add_model()));
  EXPECT_EQ(TfLiteInterpreterCancel(interpreter()), kTfLiteError);
  ASSERT_EQ(TfLiteInterpreterOptionsEnableCancellation(options(), true), kTfLiteOk);
  ASSERT_TRUE(create(add_model()));
  EXPECT_EQ(TfLiteInterpreterCancel(interpreter()), kTfLiteOk);
  const OwnedRunner runner(TfLiteInterpreterGetSignatureRunner(interpreter(), "add"));
  EXPECT_EQ(TfLiteSignatureRunnerCancel(runner.get()), kTfLiteOk);
  EXPECT_THAT(run(), ElementsAre(11, 22));
}

TEST_F(CApi, P5_OnlyTheRunnerResizesStrictly) {
  ASSERT_TRUE(create(add_model()));
  const OwnedRunner runner(TfLiteInterpreterGetSignatureRunner(interpreter(), "add"));
  const int dims[] = {3, 2, 2};
  EXPECT_EQ(TfLiteSignatureRunnerResizeInputTensor(runner.get(), "x", dims, 2), kTfLiteOk);
  EXPECT_EQ(TfLiteSignatureRunnerResizeInputTensor(runner.get(), "x", dims, 3), kTfLiteError);
  EXPECT_EQ(TfLiteInterpreterResizeInputTensor(interpreter(), 0, dims, 3), kTfLiteOk);
  ASSERT_EQ(TfLiteInterpreterAllocateTensors(interpreter()), kTfLiteOk);
  EXPECT_EQ(TfLiteTensorByteSize(TfLiteInterpreterGetOutputTensor(interpreter(), 0)), 48);
}

TEST_F(CApi, P6_CopiesNeedTheExactSize) {
  ASSERT_TRUE(create(add_model()));
  float values[3] = {};
  EXPECT_EQ(TfLiteTensorCopyFromBuffer(input(), values, 8), kTfLiteError) << "not allocated";
  ASSERT_EQ(TfLiteInterpreterAllocateTensors(interpreter()), kTfLiteOk);
  for (const size_t bytes : {0, 4, 8, 12}) {
    const TfLiteStatus expected = bytes == 8 ? kTfLiteOk : kTfLiteError;
    EXPECT_EQ(TfLiteTensorCopyFromBuffer(input(), values, bytes), expected);
    EXPECT_EQ(TfLiteTensorCopyToBuffer(input(), values, bytes), expected);
  }
  TfLiteTensor* constant = TfLiteInterpreterGetTensor(interpreter(), 1);
  EXPECT_EQ(TfLiteTensorCopyFromBuffer(constant, values, 8), kTfLiteError);
}

TEST_F(CApi, DescribesTensors) {
  ASSERT_TRUE(create(add_model()));
  EXPECT_EQ(TfLiteInterpreterGetInputTensorCount(interpreter()), 1);
  EXPECT_EQ(TfLiteInterpreterGetOutputTensorCount(interpreter()), 1);
  EXPECT_EQ(TfLiteInterpreterInputTensorIndices(interpreter())[0], 0);
  EXPECT_EQ(TfLiteInterpreterOutputTensorIndices(interpreter())[0], 2);
  EXPECT_STREQ(TfLiteTensorName(input()), "in");
  EXPECT_EQ(TfLiteTensorType(input()), kTfLiteFloat32);
  EXPECT_EQ(TfLiteTensorNumDims(input()), 2);
  EXPECT_EQ(TfLiteTensorDim(input(), 1), 2);
  const TfLiteTensor quantized = {.params = {0.5F, 3}};
  EXPECT_EQ(TfLiteTensorQuantizationParams(&quantized).zero_point, 3);
}

TEST_F(CApi, P7_X6_BadIndicesGiveNullOrAnError) {
  ASSERT_TRUE(create(add_model()));
  const OwnedRunner runner(TfLiteInterpreterGetSignatureRunner(interpreter(), "add"));
  alignas(64) float memory[2];
  const TfLiteCustomAllocation allocation = {memory, sizeof(memory)};
  const int dims[] = {1, 2};
  for (const int bad : {-1, 3, INT32_MAX, INT32_MIN}) {
    EXPECT_EQ(TfLiteInterpreterGetTensor(interpreter(), bad), nullptr);
    EXPECT_EQ(TfLiteInterpreterGetInputTensor(interpreter(), bad), nullptr);
    EXPECT_EQ(TfLiteInterpreterGetOutputTensor(interpreter(), bad), nullptr);
    EXPECT_EQ(TfLiteInterpreterGetVariableTensor(interpreter(), bad), nullptr);
    EXPECT_EQ(TfLiteInterpreterGetInputTensorIndex(interpreter(), bad), -1);
    EXPECT_EQ(TfLiteInterpreterGetOutputTensorIndex(interpreter(), bad), -1);
    EXPECT_EQ(TfLiteInterpreterGetSignatureKey(interpreter(), bad), nullptr);
    EXPECT_EQ(TfLiteSignatureRunnerGetInputName(runner.get(), bad), nullptr);
    EXPECT_EQ(TfLiteSignatureRunnerGetOutputName(runner.get(), bad), nullptr);
    EXPECT_EQ(TfLiteTensorDim(input(), bad), -1);
    EXPECT_EQ(TfLiteInterpreterResizeInputTensor(interpreter(), bad, dims, 2), kTfLiteError);
    EXPECT_EQ(TfLiteInterpreterEnsureTensorDataIsReadable(interpreter(), bad), kTfLiteError);
    EXPECT_EQ(TfLiteInterpreterSetCustomAllocationForTensor(interpreter(), bad, &allocation, 0),
              kTfLiteError);
  }
  EXPECT_THAT(reports_, HasSubstr("no input 3"));
  EXPECT_EQ(TfLiteInterpreterResizeInputTensor(interpreter(), 0, dims, -1), kTfLiteError);
  EXPECT_EQ(TfLiteInterpreterResizeInputTensor(interpreter(), 0, nullptr, 2), kTfLiteError);
  const TfLiteTensor shapeless = {};
  EXPECT_EQ(TfLiteTensorNumDims(&shapeless), -1);
  EXPECT_EQ(TfLiteOperatorGetVersion(nullptr), -1);
}

TEST_F(CApi, NullHandlesGiveErrors) {
  EXPECT_EQ(TfLiteModelCreateWithErrorReporter(nullptr, 8, collect_report, &reports_), nullptr);
  EXPECT_EQ(TfLiteModelCreateFromFileWithErrorReporter(nullptr, collect_report, &reports_),
            nullptr);
  EXPECT_EQ(TfLiteInterpreterOptionsCopy(nullptr), nullptr);
  EXPECT_EQ(TfLiteInterpreterOptionsEnableCancellation(nullptr, true), kTfLiteError);
  EXPECT_EQ(TfLiteInterpreterAllocateTensors(nullptr), kTfLiteError);
  EXPECT_EQ(TfLiteInterpreterInvoke(nullptr), kTfLiteError);
  EXPECT_EQ(TfLiteInterpreterCancel(nullptr), kTfLiteError);
  EXPECT_EQ(TfLiteInterpreterGetInputTensorCount(nullptr), 0);
  EXPECT_EQ(TfLiteInterpreterGetOutputTensor(nullptr, 0), nullptr);
  EXPECT_EQ(TfLiteInterpreterGetSignatureRunner(nullptr, "add"), nullptr);
  EXPECT_EQ(TfLiteSignatureRunnerInvoke(nullptr), kTfLiteError);
  EXPECT_EQ(TfLiteSignatureRunnerGetInputTensor(nullptr, "x"), nullptr);
  EXPECT_EQ(TfLiteTensorType(nullptr), kTfLiteNoType);
  EXPECT_EQ(TfLiteTensorCopyToBuffer(nullptr, nullptr, 0), kTfLiteError);
  EXPECT_EQ(TfLiteOperatorSetInvokeWithData(nullptr, nullptr), kTfLiteError);
}

TEST_F(CApi, AnExceptionFromAKernelBecomesAnError) {
  const TfLiteRegistration throwing = {
      .invoke = [](TfLiteContext*, TfLiteNode*) -> TfLiteStatus { throw std::bad_alloc(); }};
  TfLiteInterpreterOptionsAddCustomOp(options(), "Scale", &throwing, 1, 1);
  ASSERT_TRUE(create(custom_model()));
  EXPECT_EQ(invoke(), kTfLiteError);
}

TEST_F(CApi, P8_RunnerHandlesShareOneRunner) {
  ASSERT_TRUE(create(add_model()));
  ASSERT_EQ(TfLiteInterpreterGetSignatureCount(interpreter()), 1);
  const char* key = TfLiteInterpreterGetSignatureKey(interpreter(), 0);
  OwnedRunner first(TfLiteInterpreterGetSignatureRunner(interpreter(), key));
  const OwnedRunner second(TfLiteInterpreterGetSignatureRunner(interpreter(), "add"));
  ASSERT_NE(first, second);
  EXPECT_EQ(TfLiteInterpreterGetSignatureRunner(interpreter(), "subtract"), nullptr);
  EXPECT_EQ(TfLiteSignatureRunnerGetInputCount(first.get()), 1);
  EXPECT_EQ(TfLiteSignatureRunnerGetOutputCount(first.get()), 1);
  EXPECT_STREQ(TfLiteSignatureRunnerGetInputName(first.get(), 0), "x");
  EXPECT_STREQ(TfLiteSignatureRunnerGetOutputName(first.get(), 0), "y");

  ASSERT_EQ(TfLiteSignatureRunnerAllocateTensors(first.get()), kTfLiteOk);
  std::fill_n(TfLiteSignatureRunnerGetInputTensor(first.get(), "x")->data.f, 2, 5.0F);
  first.reset();
  ASSERT_EQ(TfLiteSignatureRunnerInvoke(second.get()), kTfLiteOk);
  EXPECT_EQ(TfLiteSignatureRunnerGetOutputTensor(second.get(), "y")->data.f[1], 25);
}

TEST_F(CApi, P9_EachReporterHearsOnlyItsOwn) {
  std::string loading;
  EXPECT_EQ(TfLiteModelCreateFromFileWithErrorReporter("absent.tflite", collect_report, &loading),
            nullptr);
  EXPECT_THAT(loading, HasSubstr("Could not open 'absent.tflite'."));

  loading.clear();
  const OwnedModel model(TfLiteModelCreateWithErrorReporter(add_model().data(), add_model().size(),
                                                            collect_report, &loading));
  interpreter_.reset(TfLiteInterpreterCreate(model.get(), options()));
  EXPECT_EQ(TfLiteInterpreterInvoke(interpreter()), kTfLiteError);
  EXPECT_THAT(reports_, HasSubstr("not ready"));

  interpreter_.reset(TfLiteInterpreterCreate(model.get(), nullptr));
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(TfLiteInterpreterInvoke(interpreter()), kTfLiteError);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("not ready"));
  EXPECT_EQ(loading, "");
}

TEST_F(CApi, I16_ResetsVariables) {
  TfLiteInterpreterOptionsAddCustomOp(options(), "Scale", scale_registration<2>(), 1, 1);
  ASSERT_TRUE(create(custom_model()));
  ASSERT_EQ(TfLiteInterpreterAllocateTensors(interpreter()), kTfLiteOk);
  ASSERT_EQ(TfLiteInterpreterGetVariableTensorCount(interpreter()), 1);
  float* state = TfLiteInterpreterGetVariableTensor(interpreter(), 0)->data.f;
  state[1] = 7;
  ASSERT_EQ(TfLiteInterpreterResetVariableTensors(interpreter()), kTfLiteOk);
  EXPECT_EQ(state[1], 0);
}

TEST_F(CApi, U3_WritesIntoACustomAllocation) {
  ASSERT_TRUE(create(add_model()));
  alignas(64) float memory[2] = {};
  const TfLiteCustomAllocation allocation = {memory, sizeof(memory)};
  ASSERT_EQ(TfLiteInterpreterSetCustomAllocationForTensor(interpreter(), 2, &allocation, 0),
            kTfLiteOk);
  ASSERT_EQ(invoke(), kTfLiteOk);
  EXPECT_THAT(memory, ElementsAre(11, 22));
}

TEST_F(CApi, NnapiLeavesTheModelOnTheCpu) {
  TfLiteInterpreterOptionsSetUseNNAPI(options(), true);
  ASSERT_TRUE(create(add_model()));
  EXPECT_FALSE(is_delegated());
  EXPECT_THAT(run(), ElementsAre(11, 22));
}

TEST_F(CApi, TelemetryHearsOperatorsAndOutcomes) {
  using Profiler = TfLiteTelemetryProfilerStruct;
  static std::vector<std::string> events;
  Profiler profiler = {
      .ReportTelemetryEvent =
          [](Profiler*, const char* name, uint64_t status) {
            events.push_back(name + std::to_string(status >> 32) + std::to_string(status & 0xff));
          },
      .ReportBeginOpInvokeEvent =
          [](Profiler*, const char* name, int64_t node, int64_t) {
            events.push_back(name + std::to_string(node));
            return 7U;
          },
      .ReportEndOpInvokeEvent =
          [](Profiler*, uint32_t handle) { events.push_back("end" + std::to_string(handle)); },
  };
  TfLiteInterpreterOptionsSetTelemetryProfiler(options(), &profiler);
  TfLiteInterpreterOptionsAddCustomOp(options(), "Scale", scale_registration<2>(), 1, 1);
  ASSERT_TRUE(create(custom_model()));
  EXPECT_EQ(TfLiteInterpreterInvoke(interpreter()), kTfLiteError);
  EXPECT_EQ(invoke(), kTfLiteOk);
  EXPECT_THAT(events, ElementsAre("Invoke11", "Scale0", "end7", "Invoke10"));
  interpreter_.reset();
}

}  // namespace
}  // namespace twite::testing
