#include <climits>

#include "file_fixture.h"
#include "tensorflow/lite/core/api/op_resolver_internal.h"
#include "tensorflow/lite/core/c/operator.h"
#include "tensorflow/lite/mutable_op_resolver_utils.h"

namespace twite::testing {
namespace {

using tflite::MutableOpResolver;

constexpr auto kAdd = tflite::BuiltinOperator_ADD;
constexpr auto kMul = tflite::BuiltinOperator_MUL;

// Registrations are told apart by a field that the resolver leaves alone.
constexpr TfLiteRegistration kOne = {.custom_name = "stale", .version = 9, .inplace_operator = 1};
constexpr TfLiteRegistration kTwo = {.inplace_operator = 2};
constexpr TfLiteRegistration kThree = {.inplace_operator = 3};

template <class Op>
uint64_t found(const tflite::OpResolver& resolver, Op op, int version = 1) {
  const TfLiteRegistration* registration = resolver.FindOp(op, version);
  return registration ? registration->inplace_operator : 0;
}

bool may_be_user_defined(const tflite::OpResolver& resolver) {
  return tflite::OpResolverInternal::MayContainUserDefinedOps(resolver);
}

TEST(Resolver, R1_MatchesExactPairsAndComparesNamesByContent) {
  MutableOpResolver resolver;
  resolver.AddBuiltin(kAdd, &kOne, 2);
  resolver.AddCustom("Op", &kTwo, 2);
  EXPECT_EQ(found(resolver, kAdd, 2), 1);
  EXPECT_EQ(found(resolver, kAdd, 1), 0);
  EXPECT_EQ(found(resolver, kMul, 2), 0);
  EXPECT_EQ(found(resolver, std::string("Op").c_str(), 2), 2);
  EXPECT_EQ(found(resolver, "Op", 3), 0);
  EXPECT_EQ(found(resolver, "op", 2), 0);
  EXPECT_EQ(found(resolver, static_cast<const char*>(nullptr)), 0);
}

TEST(Resolver, R2_CopiesRegistrationsOverInclusiveRanges) {
  MutableOpResolver resolver;
  TfLiteRegistration changing = kOne;
  resolver.AddBuiltin(kAdd, &changing);
  resolver.AddCustom("Op", &changing, 2, 4);
  resolver.AddBuiltin(kMul, &changing, 3, 2);
  resolver.AddCustom("Last", &changing, INT_MAX, INT_MAX);
  changing = kTwo;
  EXPECT_EQ(found(resolver, kAdd), 1);
  for (int version = 1; version <= 5; ++version) {
    EXPECT_EQ(found(resolver, "Op", version), version >= 2 && version <= 4 ? 1 : 0);
    EXPECT_EQ(found(resolver, kMul, version), 0);
  }
  EXPECT_EQ(found(resolver, "Last", INT_MAX), 1);
}

TEST(Resolver, R3_AddBuiltinLabelsItsCopyAndIgnoresNull) {
  MutableOpResolver resolver;
  resolver.AddBuiltin(kMul, &kOne, 3);
  resolver.AddBuiltin(kMul, nullptr, 3);
  const TfLiteRegistration* copy = resolver.FindOp(kMul, 3);
  ASSERT_NE(copy, nullptr);
  EXPECT_EQ(copy->builtin_code, kMul);
  EXPECT_EQ(copy->version, 3);
  EXPECT_EQ(copy->custom_name, nullptr);
}

TEST(Resolver, R4_AddCustomKeepsTheCallersPointer) {
  MutableOpResolver resolver;
  const char* name = "Op";
  resolver.AddCustom(name, &kOne, 2);
  const TfLiteRegistration* copy = resolver.FindOp("Op", 2);
  ASSERT_NE(copy, nullptr);
  EXPECT_EQ(copy->builtin_code, tflite::BuiltinOperator_CUSTOM);
  EXPECT_EQ(copy->version, 2);
  EXPECT_EQ(static_cast<const void*>(copy->custom_name), name);
}

TEST(Resolver, R5_TheLaterRegistrationWins) {
  MutableOpResolver resolver;
  for (const TfLiteRegistration* registration : {&kOne, &kTwo}) {
    resolver.AddBuiltin(kAdd, registration);
    resolver.AddCustom("Op", registration);
  }
  EXPECT_EQ(found(resolver, kAdd), 2);
  EXPECT_EQ(found(resolver, "Op"), 2);
}

TEST(Resolver, R6_R7_ChainsAreLiveAndComeAfterDirectRegistrationsInOrder) {
  OpenResolver resolver;
  MutableOpResolver early;
  MutableOpResolver late;
  resolver.ChainOpResolver(&early);
  resolver.ChainOpResolver(&late);
  late.AddBuiltin(kAdd, &kThree);
  late.AddCustom("Op", &kThree);
  EXPECT_EQ(found(resolver, kAdd), 3);
  EXPECT_EQ(found(resolver, "Op"), 3);
  early.AddBuiltin(kAdd, &kTwo);
  EXPECT_EQ(found(resolver, kAdd), 2);
  resolver.AddBuiltin(kAdd, &kOne);
  EXPECT_EQ(found(resolver, kAdd), 1);
}

TEST(Resolver, R8_AddAllOverwritesAndPutsTheOtherChainFirst) {
  MutableOpResolver our_link;
  MutableOpResolver their_link;
  our_link.AddCustom("Chained", &kOne);
  their_link.AddCustom("Chained", &kThree);
  their_link.AddBuiltin(kMul, &kThree);
  OpenResolver ours;
  OpenResolver theirs;
  ours.ChainOpResolver(&our_link);
  theirs.ChainOpResolver(&their_link);
  ours.AddBuiltin(kAdd, &kOne);
  ours.AddBuiltin(kMul, &kOne);
  theirs.AddBuiltin(kAdd, &kTwo);
  ours.AddAll(theirs);
  EXPECT_EQ(found(ours, kAdd), 2);
  EXPECT_EQ(found(ours, "Chained"), 3);
  EXPECT_EQ(found(ours, kMul), 1);
}

TEST(Resolver, R9_R10_CreatorsStartEmptyAndStayWithTheirResolver) {
  OpenResolver source;
  EXPECT_THAT(source.GetDelegateCreators(), IsEmpty());
  EXPECT_THAT(source.GetOpaqueDelegateCreators(), IsEmpty());
  source.add_default(nullptr);
  source.opaque_delegate_creators_.emplace_back();
  source.GetDelegateCreators().clear();
  EXPECT_EQ(source.GetDelegateCreators().size(), 1);
  EXPECT_EQ(source.GetOpaqueDelegateCreators().size(), 1);

  OpenResolver other;
  other.AddAll(source);
  other.ChainOpResolver(&source);
  EXPECT_THAT(other.GetDelegateCreators(), IsEmpty());
  EXPECT_THAT(other.GetOpaqueDelegateCreators(), IsEmpty());
}

struct PlainResolver : tflite::OpResolver {
  const TfLiteRegistration* FindOp(tflite::BuiltinOperator, int) const override { return nullptr; }
  const TfLiteRegistration* FindOp(const char*, int) const override { return nullptr; }
};

TEST(Resolver, R13_R14_TheUserDefinedFlagFollowsAdditionsAndChains) {
  const PlainResolver plain;
  EXPECT_TRUE(may_be_user_defined(plain));

  MutableOpResolver builtin;
  MutableOpResolver custom;
  EXPECT_FALSE(may_be_user_defined(builtin));
  builtin.AddBuiltin(kAdd, &kOne);
  custom.AddCustom("Op", &kOne);
  EXPECT_TRUE(may_be_user_defined(builtin));
  EXPECT_TRUE(may_be_user_defined(custom));

  OpenResolver resolver;
  resolver.may_directly_contain_user_defined_ops_ = false;
  resolver.AddAll(builtin);
  EXPECT_FALSE(may_be_user_defined(resolver));
  resolver.ChainOpResolver(&plain);
  EXPECT_TRUE(may_be_user_defined(resolver));
}

TEST(Resolver, R16_CopiesAreIndependent) {
  MutableOpResolver original;
  original.AddBuiltin(kAdd, &kOne);
  MutableOpResolver copy = original;
  original.AddBuiltin(kAdd, &kTwo);
  EXPECT_EQ(found(copy, kAdd), 1);
  copy = original;
  EXPECT_EQ(found(copy, kAdd), 2);
}

TEST(Resolver, AddOpRegistersAnOperatorUnderItsOwnIdentity) {
  using Operator = std::unique_ptr<TfLiteOperator, decltype(&TfLiteOperatorDelete)>;
  const Operator custom(TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Op", 2, nullptr),
                        TfLiteOperatorDelete);
  const Operator builtin(TfLiteOperatorCreate(kTfLiteBuiltinMul, nullptr, 1, nullptr),
                         TfLiteOperatorDelete);
  MutableOpResolver resolver;
  tflite::AddOp(&resolver, custom.get());
  tflite::AddOp(&resolver, builtin.get(), 3, 4);
  ASSERT_TRUE(resolver.FindOp("Op", 2) && resolver.FindOp(kMul, 4));
  EXPECT_EQ(resolver.FindOp("Op", 2)->registration_external, custom.get());
  EXPECT_EQ(resolver.FindOp(kMul, 4)->registration_external, builtin.get());
  EXPECT_EQ(resolver.FindOp(kMul, 1), nullptr);
}

}  // namespace
}  // namespace twite::testing
