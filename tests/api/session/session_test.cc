#include <chrono>
#include <filesystem>
#include <limits>
#include <thread>

#include "models.h"
#include "support/temporary_folder.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace twite::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

const Floats kTens = {10, 20};
const Floats kOnes = {1, 2};

SessionInput row(const Floats& values, std::string name = "") {
  return SessionInput::of(values, {static_cast<int>(values.size() / 2), 2}, std::move(name));
}

template <class T>
std::string refusal(const SessionOutcome<T>& outcome) {
  EXPECT_EQ(outcome.failure, SessionFailure::kRefused);
  return outcome.error;
}

// Passes int8 levels through, with one scale, or with `scales` along the last axis.
ModelBuilder quantized_identity(const Floats& scales) {
  ModelBuilder builder;
  const int x = builder.input(kTfLiteInt8, {2, 3}, "x");
  const int y = builder.output(kTfLiteInt8, {2, 3});
  for (const int tensor : {x, y})
    scales.size() == 1 ? builder.quantize(tensor, scales[0], 3)
                       : builder.quantize_channels(tensor, scales, 1);
  builder.op(tflite::BuiltinOperator_RESHAPE, {x, builder.constant<int32_t>({2}, {2, 3})}, {y});
  return builder;
}

TEST(Session, DescribesItsSignatures) {
  const auto session = session_of(two_signatures());
  ASSERT_EQ(session->signatures().size(), 2);
  const SessionSignature& main = session->signatures()[0];
  EXPECT_EQ(main.key, "subtract");
  EXPECT_EQ(main.inputs[1].name, "b");
  EXPECT_EQ(main.inputs[1].tensor_name, "b:0");
  EXPECT_THAT(main.outputs[0].shape, ElementsAre(-1, 2));
  EXPECT_FALSE(session->has_state());
  EXPECT_FALSE(session->gpu());
}

TEST(Session, AConstantOutputHasTheBytesOfItsShapeOrIsRefused) {
  ModelBuilder builder;
  const int constant = builder.constant<float>({2}, {1, 2, 3});
  builder.subgraph().outputs = {constant};
  EXPECT_THAT(first_of(session_of(builder)->run({})), ElementsAre(1, 2));

  auto& sparsity = builder.tensor_at(constant).sparsity;
  sparsity = std::make_unique<tflite::SparsityParametersT>();
  sparsity->traversal_order = {0};
  sparsity->dim_metadata.push_back(std::make_unique<tflite::DimensionMetadataT>());
  sparsity->dim_metadata[0]->dense_size = 2;
  EXPECT_THAT(session_of(builder)->run({}).error, HasSubstr("is a sparse constant"));
}

TEST(Session, TakesInputsByPositionOrByEitherName) {
  const auto session = session_of(two_signatures());
  EXPECT_THAT(first_of(session->run({row(kTens), row(kOnes)})), ElementsAre(9, 18));
  EXPECT_THAT(first_of(session->run({row(kTens, "b"), row(kOnes, "a:0")})), ElementsAre(-9, -18));
  EXPECT_THAT(first_of(session->run({row(kOnes)}, {.signature = "negate"})), ElementsAre(-1, -2));
}

TEST(Session, FollowsOpenDimensionsAndRecoversFromShapesThatFail) {
  const auto session = session_of(two_signatures());
  const Floats four = {1, 2, 3, 4};
  const Floats six(6);
  EXPECT_THAT(first_of(session->run({row(four), row(kOnes)})), ElementsAre(0, 0, 2, 2));
  for (int attempt = 0; attempt < 2; ++attempt) {
    const SessionRun failed = session->run({row(four), row(six)});
    EXPECT_EQ(failed.failure, SessionFailure::kFailed);
    EXPECT_THAT(failed.error, HasSubstr("failed to prepare"));
  }
  EXPECT_THAT(first_of(session->run({row(kTens), row(kOnes)})), ElementsAre(9, 18));
}

TEST(Session, ResizesAFixedDimensionOnlyWhenAsked) {
  const auto session = session_of(two_signatures());
  const Floats four = {1, 2, 3, 4};
  EXPECT_THAT(refusal(session->run({row(four)}, {.signature = "negate"})),
              HasSubstr("Input 'x' has the shape [1, 2], but was given [2, 2]. Use map"));
  EXPECT_THAT(first_of(session->run({row(four)}, {.signature = "negate", .resize = true})),
              ElementsAre(-1, -2, -3, -4));
  EXPECT_THAT(first_of(session->run({row(kOnes)}, {.signature = "negate"})), ElementsAre(-1, -2));
}

TEST(Session, NamesWhatIsWrongWithTheInputs) {
  const auto session = session_of(two_signatures());
  const auto with = [&](const SessionInput& b) { return refusal(session->run({row(kTens), b})); };
  const std::vector<int32_t> integers = {1, 2};
  EXPECT_THAT(refusal(session->run({row(kTens)})),
              HasSubstr("Got 1 input, but the model takes 'a' (float32 [-1, 2]), 'b'"));
  EXPECT_THAT(with(row(kOnes, "c")), HasSubstr("no input named 'c'"));
  EXPECT_THAT(with(row(kOnes, "a")), HasSubstr("'a' was given twice"));
  EXPECT_THAT(with(SessionInput::of(integers, {1, 2})), HasSubstr("float32, but was given int32"));
  EXPECT_THAT(with(SessionInput::of(kOnes, {2, 2})), HasSubstr("given 8 bytes"));
  EXPECT_THAT(with(SessionInput::of(kOnes, {-1, 2})), HasSubstr("impossible shape [-1, 2]"));
  EXPECT_THAT(with({kTfLiteFloat32, {1, 2}, nullptr, 8}), HasSubstr("no data"));
  EXPECT_THAT(refusal(session->run({}, {.signature = "add"})),
              HasSubstr("no signature named 'add'. The model has 'subtract', 'negate'."));
}

TEST(Session, RefusesBadOptionsAndMissingOperators) {
  EXPECT_THAT(refusal(Session::create(nullptr)), HasSubstr("needs a model"));
  EXPECT_THAT(refusal(try_session(accumulator(), {.threads = 0})), HasSubstr("threads"));
  EXPECT_THAT(refusal(try_session(accumulator(), {.concurrency = -1})), HasSubstr("concurrency"));
  const SessionOptions without_operators = {.resolver =
                                                std::make_shared<tflite::MutableOpResolver>()};
  EXPECT_THAT(refusal(try_session(two_signatures(), without_operators)), HasSubstr("'SUB'"));
  EXPECT_THAT(refusal(Session::open("/no/such.tflite")), HasSubstr("Could not open"));
}

TEST(Session, QuantizesToNearestEvenAndSaturates) {
  const auto session = session_of(quantized_identity({0.5F}));
  const Floats reals = {0.25F, 0.75F, -1, 1e9F, -1e9F, std::numeric_limits<float>::infinity()};
  const std::vector<SessionInput> inputs = {SessionInput::of(reals, {2, 3})};
  EXPECT_THAT(refusal(session->run(inputs)), HasSubstr("The option quantize"));
  EXPECT_THAT(first_of<int8_t>(session->run(inputs, {.quantize = true})),
              ElementsAre(3, 5, 1, 127, -128, 127));
  EXPECT_THAT(first_of(session->run(inputs, {.quantize = true, .dequantize = true})),
              ElementsAre(0, 1, -1, 62, -65.5F, 62));
}

TEST(Session, DequantizesEachChannelByItsScale) {
  const auto session = session_of(quantized_identity({1, 10, 100}));
  const std::vector<int8_t> levels = {1, 2, 3, 4, 5, 6};
  EXPECT_THAT(first_of(session->run({SessionInput::of(levels, {2, 3})}, {.dequantize = true})),
              ElementsAre(1, 20, 300, 4, 50, 600));
}

TEST(Session, MapsItemsThatLackTheBatchAxisAndIsolatesABadOne) {
  const auto session = session_of(two_signatures());
  const std::vector<SessionRun> runs = session->map(
      {{SessionInput::of(kOnes, {2})}, {SessionInput::of(kOnes, {2, 1})}, {row(kTens)}},
      {.signature = "negate"});
  ASSERT_EQ(runs.size(), 3);
  EXPECT_THAT(first_of(runs[0]), ElementsAre(-1, -2));
  EXPECT_THAT(refusal(runs[1]), HasSubstr("was given [2, 1]"));
  EXPECT_THAT(first_of(runs[2]), ElementsAre(-10, -20));
}

TEST(Session, KeepsOneStateUntilItIsReset) {
  const auto session = session_of(accumulator(), {.concurrency = 4});
  const Floats one = {1};
  const std::vector<SessionInput> inputs = {SessionInput::of(one, {1})};
  EXPECT_TRUE(session->has_state());
  EXPECT_EQ(session->concurrency(), 1);
  EXPECT_THAT(first_of(session->run(inputs)), ElementsAre(101));
  EXPECT_THAT(first_of(session->map({inputs, inputs}, {.stream = true})[1]), ElementsAre(103));
  EXPECT_THAT(first_of(session->map({inputs, inputs}, {.stream = false})[1]), ElementsAre(101));
  EXPECT_THAT(refusal(session->map({inputs})[0]), HasSubstr("needs the option stream"));
  EXPECT_THAT(refusal(session->map({{}, inputs}, {.stream = true})[1]), HasSubstr("earlier item"));
  EXPECT_THAT(first_of(session->run(inputs)), ElementsAre(104));
  ASSERT_TRUE(session->reset().ok());
  EXPECT_THAT(first_of(session->run(inputs)), ElementsAre(101));
}

TEST(Session, AVariableThatOnlyItsInitializerWritesIsNoState) {
  ModelBuilder model = accumulator();
  model.model().subgraphs[0]->operators.pop_back();
  EXPECT_FALSE(session_of(model)->has_state());
}

TEST(Session, ACustomOperatorCountsAsStateUnlessRunsMayOverlap) {
  const TfLiteRegistration counter = {
      .init = [](TfLiteContext*, const char*, size_t) -> void* { return new float(0); },
      .free = [](TfLiteContext*, void* count) { delete static_cast<float*>(count); },
      .invoke =
          [](TfLiteContext* context, TfLiteNode* node) {
            context->tensors[node->outputs->data[0]].data.f[0] =
                ++*static_cast<float*>(node->user_data);
            return kTfLiteOk;
          }};
  const auto resolver = std::make_shared<tflite::MutableOpResolver>();
  resolver->AddCustom("Count", &counter);
  ModelBuilder model;
  model.custom_op("Count", {}, {model.output(kTfLiteFloat32, {1})});

  const auto session = session_of(model, {.resolver = resolver});
  const std::vector<std::vector<SessionInput>> items(3);
  EXPECT_EQ(session->concurrency(), 1);
  EXPECT_THAT(refusal(session->map(items)[0]), HasSubstr("needs the option stream"));
  EXPECT_THAT(first_of(session->map(items, {.stream = false})[2]), ElementsAre(1));
  EXPECT_THAT(first_of(session->map(items, {.stream = true})[2]), ElementsAre(3));
  EXPECT_FALSE(session_of(model, {.concurrency = 2, .resolver = resolver})->has_state());
}

SessionRun run_custom(TfLiteStatus (*invoke)(TfLiteContext*, TfLiteNode*),
                      const SessionRunOptions& options = {}) {
  const TfLiteRegistration registration = {.invoke = invoke};
  const auto resolver = std::make_shared<tflite::MutableOpResolver>();
  resolver->AddCustom("Custom", &registration);
  ModelBuilder model;
  model.custom_op("Custom", {}, {model.output(kTfLiteFloat32, {1})});
  return session_of(model, {.resolver = resolver})->run({}, options);
}

TEST(Session, NamesTheCauseOfAnException) {
  const SessionRun run = run_custom([](TfLiteContext*, TfLiteNode*) -> TfLiteStatus { throw 42; });
  EXPECT_EQ(run.failure, SessionFailure::kFailed);
  EXPECT_THAT(run.error, HasSubstr("no std::exception"));
}

TEST(Session, ARunThatFailsLateKeepsItsCause) {
  static constexpr std::chrono::milliseconds kTimeout(50);
  static bool has_run;
  const auto fail_late = [](TfLiteContext* context, TfLiteNode*) {
    has_run = true;
    std::this_thread::sleep_for(kTimeout);
    context->ReportError(context, "the sensor is gone");
    return kTfLiteError;
  };
  SessionRun run;
  // A busy machine may use up the timeout before the operator starts.
  has_run = false;
  for (int tries = 0; tries < 10 && !has_run; ++tries)
    run = run_custom(fail_late, {.timeout = kTimeout});
  EXPECT_EQ(run.failure, SessionFailure::kFailed);
  EXPECT_THAT(run.error, HasSubstr("the sensor is gone"));
}

TEST(Session, ProfilesOnAStateOfItsOwn) {
  const auto session = session_of(accumulator());
  const Floats one = {1};
  const std::vector<SessionInput> inputs = {SessionInput::of(one, {1})};
  const SessionOutcome<StepProfile> profile = session->profile(inputs, 3);
  ASSERT_TRUE(profile.ok()) << profile.error;
  EXPECT_THAT(profile.value.steps, Contains(Field(&ProfiledStep::operators, Contains("ADD"))));
  EXPECT_THAT(first_of(session->run(inputs)), ElementsAre(101));
  EXPECT_THAT(refusal(session->profile({}, 0)), HasSubstr("runs must be at least 1"));
}

TEST(Session, KeepsItsAnswersWhenTheFileIsTruncated) {
  ModelBuilder model;
  const int size = 1 << 14;
  model.op(tflite::BuiltinOperator_GATHER,
           {model.constant<float>({size}, Floats(size, 7)), model.input(kTfLiteInt32, {1})},
           {model.output(kTfLiteFloat32, {1})}, tflite::GatherOptionsT());
  const TemporaryFolder folder;
  const std::string path = folder.write("model.tflite", model.bytes());
  const auto session = Session::open(path);
  ASSERT_TRUE(session.ok()) << session.error;
  std::filesystem::resize_file(path, 0);
  ASSERT_TRUE(session.value->reset().ok());
  const std::vector<int32_t> last = {size - 1};
  EXPECT_THAT(first_of(session.value->run({SessionInput::of(last, {1})})), ElementsAre(7));
}

}  // namespace
}  // namespace twite::testing
