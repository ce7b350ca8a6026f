// Choosing operators through the C API.

#include <cstring>

#include "api/c_api_fixture.h"
#include "support/model_builder.h"

namespace twite::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using CApiOperators = CApiFixture;

template <int kFactor, class Registration = TfLiteRegistration>
const Registration* find_custom(void* /*data*/, const char* name, int version) {
  const bool known = std::strcmp(name, "Scale") == 0 && version == 1;
  return known ? scale_registration<kFactor, Registration>() : nullptr;
}

template <int kFactor, class Registration = TfLiteRegistration>
const Registration* find_builtin(void* /*data*/, TfLiteBuiltinOperator code, int /*version*/) {
  return code == kTfLiteBuiltinAdd ? scale_registration<kFactor, Registration>() : nullptr;
}

const TfLiteOperator* find_given(void* op, const char* /*name*/, int /*version*/) {
  return static_cast<const TfLiteOperator*>(op);
}

TEST_F(CApiOperators, P2_SelectedOpsStartEmpty) {
  EXPECT_FALSE(create(add_model(), TfLiteInterpreterCreateWithSelectedOps));
  EXPECT_THAT(reports_, HasSubstr("Didn't find op for builtin opcode 'ADD' version '1'."));

  TfLiteInterpreterOptionsAddBuiltinOp(options(), kTfLiteBuiltinAdd, scale_registration<3>(), 1, 2);
  ASSERT_TRUE(create(add_model(), TfLiteInterpreterCreateWithSelectedOps));
  EXPECT_THAT(run(), ElementsAre(3, 6));
  EXPECT_FALSE(is_delegated());
}

TEST_F(CApiOperators, P1_AnAddedBuiltinReplacesOurs) {
  TfLiteInterpreterOptionsAddBuiltinOp(options(), kTfLiteBuiltinAdd, scale_registration<3>(), 1, 1);
  ASSERT_TRUE(create(add_model()));
  EXPECT_THAT(run(), ElementsAre(3, 6));
}

TEST_F(CApiOperators, P3_AnOperatorWinsOverAnyRegistration) {
  ASSERT_TRUE(create(custom_model()));
  EXPECT_EQ(invoke(), kTfLiteUnresolvedOps);

  const OwnedOperator op = scale_operator<5>();
  TfLiteInterpreterOptionsAddOperator(options(), op.get());
  TfLiteInterpreterOptionsAddCustomOp(options(), "Scale", scale_registration<2>(), 1, 1);
  ASSERT_TRUE(create(custom_model()));
  EXPECT_THAT(run(), ElementsAre(5, 10));
  interpreter_.reset();
}

TEST_F(CApiOperators, P4_CallbacksReplaceTheResolver) {
  TfLiteInterpreterOptionsAddCustomOp(options(), "Scale", scale_registration<2>(), 1, 1);
  TfLiteInterpreterOptionsSetOpResolver(options(), nullptr, find_custom<3>, nullptr);
  EXPECT_FALSE(create(add_model()));
  ASSERT_TRUE(create(custom_model()));
  EXPECT_THAT(run(), ElementsAre(3, 6));

  TfLiteInterpreterOptionsSetOpResolver(options(), find_builtin<4>, nullptr, nullptr);
  ASSERT_TRUE(create(custom_model()));
  EXPECT_EQ(invoke(), kTfLiteUnresolvedOps);
  ASSERT_TRUE(create(add_model()));
  EXPECT_THAT(run(), ElementsAre(4, 8));
  EXPECT_FALSE(is_delegated());
}

TEST_F(CApiOperators, P4_A7_CallbacksMayGiveOlderRegistrations) {
  TfLiteInterpreterOptionsSetOpResolverV1(options(), find_builtin<5, TfLiteRegistration_V1>,
                                          nullptr, nullptr);
  ASSERT_TRUE(create(add_model()));
  EXPECT_THAT(run(), ElementsAre(5, 10));
  TfLiteInterpreterOptionsSetOpResolverV2(options(), find_builtin<6, TfLiteRegistration_V2>,
                                          nullptr, nullptr);
  ASSERT_TRUE(create(add_model()));
  EXPECT_THAT(run(), ElementsAre(6, 12));
  TfLiteInterpreterOptionsSetOpResolverV3(options(), nullptr, find_custom<7, TfLiteRegistration_V3>,
                                          nullptr);
  ASSERT_TRUE(create(custom_model()));
  EXPECT_THAT(run(), ElementsAre(7, 14));
}

TEST_F(CApiOperators, P4_TheOperatorCallbackIsAskedFirst) {
  const OwnedOperator op = scale_operator<5>();
  for (TfLiteOperator* given : {op.get(), static_cast<TfLiteOperator*>(nullptr)}) {
    TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(options(), nullptr, find_given,
                                                              nullptr, find_custom<3>, given);
    ASSERT_TRUE(create(custom_model()));
    EXPECT_EQ(run(), given ? Floats({5, 10}) : Floats({3, 6}));
  }
  TfLiteInterpreterOptionsSetOpResolverExternal(options(), nullptr, find_given, nullptr);
  ASSERT_TRUE(create(custom_model()));
  EXPECT_EQ(invoke(), kTfLiteUnresolvedOps);
}

TEST_F(CApiOperators, K6_CallbacksWithDataWin) {
  std::string log;
  const OwnedOperator op(TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Scale", 1, &log));
  EXPECT_EQ(TfLiteOperatorGetBuiltInCode(op.get()), kTfLiteBuiltinCustom);
  EXPECT_STREQ(TfLiteOperatorGetCustomName(op.get()), "Scale");
  EXPECT_EQ(TfLiteOperatorGetUserData(op.get()), &log);
  TfLiteOperatorSetInvoke(op.get(),
                          [](TfLiteOpaqueContext*, TfLiteOpaqueNode*) { return kTfLiteError; });
  TfLiteOperatorSetInitWithData(
      op.get(), [](void* data, TfLiteOpaqueContext*, const char* options, size_t size) {
        static_cast<std::string*>(data)->append(options, size);
        return data;
      });
  TfLiteOperatorSetPrepareWithData(
      op.get(), [](void* data, TfLiteOpaqueContext*, TfLiteOpaqueNode* node) {
        return TfLiteOpaqueNodeGetUserData(node) == data ? kTfLiteOk : kTfLiteError;
      });
  TfLiteOperatorSetInvokeWithData(op.get(),
                                  [](void*, TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
                                    return scale(context, node, 2);
                                  });
  TfLiteOperatorSetFreeWithData(op.get(), [](void* data, TfLiteOpaqueContext*, void*) {
    static_cast<std::string*>(data)->append(" freed");
  });
  TfLiteInterpreterOptionsAddOperator(options(), op.get());
  ASSERT_TRUE(create(custom_model()));
  EXPECT_THAT(run(), ElementsAre(2, 4));
  interpreter_.reset();
  EXPECT_EQ(log, "options freed");
}

TEST_F(CApiOperators, X7_TheInplaceHintSharesMemory) {
  ModelBuilder builder;
  const int x = builder.input(kTfLiteFloat32, {2});
  const int a = builder.tensor(kTfLiteFloat32, {2});
  const int b = builder.tensor(kTfLiteFloat32, {2});
  builder.custom_op("Scale", {x}, {a});
  builder.custom_op("Scale", {a}, {b});
  builder.custom_op("Scale", {b}, {builder.output(kTfLiteFloat32, {2})});
  const std::string model = builder.bytes();
  const OwnedOperator op = scale_operator<2>();
  TfLiteInterpreterOptionsAddOperator(options(), op.get());
  const auto data = [&](int i) { return TfLiteInterpreterGetTensor(interpreter(), i)->data.data; };

  for (const bool in_place : {false, true}) {
    if (in_place) TfLiteOperatorSetInplaceOperator(op.get(), kTfLiteInplaceOpInput0Shared);
    ASSERT_TRUE(create(model));
    EXPECT_THAT(run(), ElementsAre(8, 16));
    EXPECT_EQ(data(a) == data(b), in_place);
    interpreter_.reset();
  }
}

}  // namespace
}  // namespace twite::testing
