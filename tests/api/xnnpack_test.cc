// The cpu delegate under XNNPACK's names, and the resolvers that apply it.

#include "api/c/handles.h"
#include "api/c_api_fixture.h"
#include "tensorflow/lite/core/api/op_resolver_internal.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/kernels/register_ref.h"

namespace twite::testing {
namespace {

using ::testing::ElementsAre;

class Xnnpack : public CApiFixture {
 protected:
  ~Xnnpack() override { interpreter_.reset(); }

  TfLiteDelegate* make_delegate(TfLiteContext* context = nullptr) {
    delegate_.reset(context ? TfLiteXNNPackDelegateCreateWithThreadpool(&settings_, context)
                            : TfLiteXNNPackDelegateCreate(&settings_));
    return delegate_.get();
  }

  const std::pair<TfLiteNode, TfLiteRegistration>& first_node() {
    const tflite::Interpreter& impl = *interpreter()->impl;
    return *impl.node_and_registration(impl.execution_plan().at(0));
  }

  TfLiteXNNPackDelegateOptions settings_ = TfLiteXNNPackDelegateOptionsDefault();
  std::unique_ptr<TfLiteDelegate, FreeWith<TfLiteXNNPackDelegateDelete>> delegate_;
};

TEST_F(Xnnpack, N1_NullOptionsMeanTheDefaults) {
  delegate_.reset(TfLiteXNNPackDelegateCreate(nullptr));
  const TfLiteXNNPackDelegateOptions& used = *TfLiteXNNPackDelegateGetOptions(delegate_.get());
  EXPECT_EQ(used.num_threads, 0);
  EXPECT_EQ(used.weights_cache, nullptr);
  EXPECT_EQ(used.weight_cache_file_path, nullptr);
  EXPECT_EQ(used.weight_cache_file_descriptor, -1);
  EXPECT_EQ(TfLiteXNNPackDelegateGetFlags(delegate_.get()),
            TFLITE_XNNPACK_DELEGATE_FLAG_QS8 | TFLITE_XNNPACK_DELEGATE_FLAG_QU8);
}

TEST_F(Xnnpack, N2_HasAPoolOnlyAboveOneThread) {
  for (const int threads : {-1, 0, 1, 2}) {
    settings_.num_threads = threads;
    EXPECT_EQ(TfLiteXNNPackDelegateGetThreadPool(make_delegate()) != nullptr, threads > 1);
  }
  settings_.num_threads = 0;
  TfLiteContext context = {.recommended_num_threads = 2};
  EXPECT_NE(TfLiteXNNPackDelegateGetThreadPool(make_delegate(&context)), nullptr);
}

TEST_F(Xnnpack, N2_KeepsItsThreadsInAnInterpreterWithOne) {
  settings_.num_threads = 2;
  TfLiteInterpreterOptionsSetNumThreads(options(), 1);
  TfLiteInterpreterOptionsAddDelegate(options(), make_delegate());
  ASSERT_TRUE(create(add_model()));
  EXPECT_THAT(run(), ElementsAre(11, 22));
  ASSERT_EQ(first_node().first.delegate, delegate_.get());
  EXPECT_NE(TfLiteXNNPackDelegateGetThreadPool(delegate_.get()), nullptr);
}

TEST_F(Xnnpack, N3_OnlyOneFlagChangesTheDelegate) {
  settings_.flags |= TFLITE_XNNPACK_DELEGATE_FLAG_ENABLE_SUBGRAPH_RESHAPING |
                     TFLITE_XNNPACK_DELEGATE_FLAG_VARIABLE_OPERATORS;
  EXPECT_EQ(make_delegate()->flags,
            kTfLiteDelegateFlagsPerOperatorProfiling | kTfLiteDelegateFlagsAllowDynamicTensors);
  settings_.flags |= TFLITE_XNNPACK_DELEGATE_FLAG_DISABLE_SUBGRAPH_RESHAPING;
  EXPECT_EQ(make_delegate()->flags, kTfLiteDelegateFlagsPerOperatorProfiling);
}

TEST_F(Xnnpack, N4_CachesAreAcceptedAndAnUnusablePathIsNotFatal) {
  std::string path = "/absent/folder/weights.cache";
  settings_.weight_cache_file_path = path.c_str();
  settings_.weights_cache = TfLiteXNNPackDelegateWeightsCacheCreateWithSize(1 << 20);
  TfLiteInterpreterOptionsAddDelegate(options(), make_delegate());
  path[1] = 'X';
  EXPECT_STREQ(TfLiteXNNPackDelegateGetOptions(delegate_.get())->weight_cache_file_path,
               "/absent/folder/weights.cache");
  ASSERT_TRUE(create(add_model()));
  EXPECT_TRUE(TfLiteXNNPackDelegateWeightsCacheFinalizeHard(settings_.weights_cache));
  EXPECT_THAT(run(), ElementsAre(11, 22));
  TfLiteXNNPackDelegateWeightsCacheDelete(settings_.weights_cache);
}

TEST_F(Xnnpack, N5_AcceptsNullAndNamesItsNodes) {
  EXPECT_EQ(TfLiteXNNPackDelegateGetThreadPool(nullptr), nullptr);
  EXPECT_EQ(TfLiteXNNPackDelegateGetOptions(nullptr), nullptr);
  EXPECT_EQ(TfLiteXNNPackDelegateGetFlags(nullptr), 0);
  TfLiteXNNPackDelegateDelete(nullptr);
  ASSERT_TRUE(create(add_model()));
  EXPECT_THAT(run(), ElementsAre(11, 22));
  EXPECT_STREQ(first_node().second.custom_name, "TfLiteXNNPackDelegate");
}

TEST(BuiltinResolvers, R15_OnlyTheDefaultOneHasADelegate) {
  const tflite::ops::builtin::BuiltinOpResolver usual;
  const tflite::ops::builtin::BuiltinOpResolverWithoutDefaultDelegates bare;
  const tflite::ops::builtin::BuiltinRefOpResolver reference;
  const std::vector<const tflite::OpResolver*> resolvers = {&usual, &bare, &reference};
  for (const tflite::OpResolver* resolver : resolvers) {
    EXPECT_EQ(resolver->GetDelegateCreators().size(), resolver == &usual ? 1 : 0);
    EXPECT_FALSE(tflite::OpResolverInternal::MayContainUserDefinedOps(*resolver));
    EXPECT_NE(resolver->FindOp(tflite::BuiltinOperator_CONV_2D, 3), nullptr);
    EXPECT_NE(resolver->FindOp(tflite::BuiltinOperator_CONV_2D, 99), nullptr);
    EXPECT_NE(resolver->FindOp("TFLite_Detection_PostProcess", 1), nullptr);
  }
}

}  // namespace
}  // namespace twite::testing
