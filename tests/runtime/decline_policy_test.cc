#include "file_fixture.h"
#include "twite/builder.h"

namespace twite::testing {
namespace {

class DeclinePolicy : public FileFixture {
 protected:
  DeclinePolicy() {
    add_chain({"AddOne", "AddOne"});
    first.claims = {0};
    second.claims = {1};
  }

  twite::Builder make_builder() { return {load(), std::make_shared<OpenResolver>(resolver)}; }

  static std::shared_ptr<TfLiteDelegate> share(FakeDelegate& delegate) {
    return {delegate.get(), [](TfLiteDelegate*) {}};
  }

  // It promises to take the whole graph, which has a node that it does not claim.
  static void make_decline(FakeDelegate& delegate) {
    delegate.get()->flags |= kTfLiteDelegateFlagsHintFullyDelegatedToSingleDelegate;
  }
};

TEST_F(DeclinePolicy, ADeclineIsAnErrorByDefault) {
  make_decline(first);
  twite::Builder builder = make_builder();
  ASSERT_OK(builder.add_delegate(share(first)));
  ASSERT_OK(builder.add_delegate(share(second), OnDecline::kFallback));
  const BuildResult result = builder.build();
  EXPECT_EQ(result.status, kTfLiteApplicationError);
  EXPECT_EQ(result.interpreter, nullptr);
  EXPECT_FALSE(result.fell_back);
}

TEST_F(DeclinePolicy, AFallbackDropsAllOptionalDelegatesAndKeepsTheOthers) {
  FakeDelegate willing(kDynamic, List());
  make_decline(first);
  twite::Builder builder = make_builder();
  ASSERT_OK(builder.add_delegate(share(willing), OnDecline::kFallback));
  ASSERT_OK(builder.add_delegate(share(first), OnDecline::kFallback));
  ASSERT_OK(builder.add_delegate(share(second)));
  ASSERT_OK(builder.set_num_threads(3));
  const BuildResult result = builder.build();
  ASSERT_OK(result.status);
  EXPECT_TRUE(result.fell_back);
  EXPECT_EQ(willing.prepared_subgraphs.size(), 1);
  EXPECT_EQ(first.live_kernels, 0);
  EXPECT_THAT(result.interpreter->execution_plan(), ElementsAre(0, 2));
  EXPECT_EQ(result.interpreter->primary_subgraph().context()->recommended_num_threads, 3);
}

TEST_F(DeclinePolicy, OnlyADeclineIsRetried) {
  first.prepare = [](TfLiteContext*) { return kTfLiteApplicationError; };
  twite::Builder builder = make_builder();
  ASSERT_OK(builder.add_delegate(share(first), OnDecline::kFallback));
  const BuildResult result = builder.build();
  EXPECT_EQ(result.status, kTfLiteDelegateError);
  EXPECT_EQ(result.interpreter, nullptr);
}

TEST_F(DeclinePolicy, EachInterpreterKeepsItsModelAndDelegatesAlive) {
  const std::string bytes = file.bytes();
  std::shared_ptr model = tflite::FlatBufferModel::BuildFromBuffer(bytes.data(), bytes.size());
  std::shared_ptr delegate = share(first);
  const std::weak_ptr weak_model = model;
  const std::weak_ptr weak_delegate = delegate;
  BuildResult result;
  {
    twite::Builder builder(std::move(model), std::make_shared<OpenResolver>());
    ASSERT_OK(builder.add_delegate(std::move(delegate), OnDecline::kFallback));
    result = builder.build();
  }
  ASSERT_OK(result.status);
  EXPECT_FALSE(result.fell_back);
  EXPECT_FALSE(weak_model.expired() || weak_delegate.expired());
  result.interpreter.reset();
  EXPECT_TRUE(weak_model.expired() && weak_delegate.expired());
}

TEST_F(DeclinePolicy, BadArgumentsAreRefused) {
  twite::Builder builder = make_builder();
  EXPECT_EQ(builder.add_delegate(std::shared_ptr<TfLiteDelegate>()), kTfLiteError);
  EXPECT_EQ(builder.set_num_threads(-2), kTfLiteError);
  EXPECT_EQ(twite::Builder(load(), nullptr).build().status, kTfLiteError);
  EXPECT_THAT(reporter.take(), HasSubstr("needs a model and a resolver"));
}

}  // namespace
}  // namespace twite::testing
