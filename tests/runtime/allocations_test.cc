// This file replaces the program's `new`, to count its calls and to make one of them fail.
#include <cstdlib>
#include <new>

#include "file_fixture.h"

namespace {

thread_local int64_t allocations = 0;
thread_local int64_t failing_allocation = -1;

}  // namespace

void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocations++ == failing_allocation ? nullptr : std::malloc(bytes ? bytes : 1);
}
void* operator new(size_t bytes) {
  void* block = operator new(bytes, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }

namespace twite::testing {
namespace {

struct SilentReporter : tflite::ErrorReporter {
  int Report(const char* /*format*/, va_list /*args*/) override { return ++reports; }
  int reports = 0;
};

TfLiteStatus count_up(TfLiteContext* context, TfLiteNode* node) {
  fill(output_of(context, node), input_of(context, node).data.f[0] + 1);
  return kTfLiteOk;
}

// A static delegate that takes node 1 and, like its kernel, never allocates.
TfLiteStatus claim_second_node(TfLiteContext* context, TfLiteDelegate* delegate) {
  static constexpr int kSizeAndNode[] = {1, 1};
  return context->ReplaceNodeSubsetsWithDelegateKernels(
      context, {.invoke = count_up}, reinterpret_cast<const TfLiteIntArray*>(kSizeAndNode),
      delegate);
}

class Allocations : public FileFixture {
 protected:
  Allocations() {
    const TfLiteRegistration registration = {.invoke = count_up};
    resolver.AddCustom("Count", &registration);
    add_chain({"Count", "Count", "Count"});
    file.signature("count", {{"a name too long for a short string", 0}}, {{"y", 3}});
  }

  TfLiteDelegate delegate = {.Prepare = claim_second_node};
};

TEST_F(Allocations, InvokeOnAStaticGraphMakesNone) {
  ASSERT_OK(build());
  ASSERT_OK(interpreter->ModifyGraphWithDelegate(&delegate));
  tflite::SignatureRunner& runner = *interpreter->GetSignatureRunner("count");
  const int64_t before = allocations;
  fill(*runner.input_tensor("a name too long for a short string"), 1);
  const bool ran = interpreter->Invoke() == kTfLiteOk && runner.Invoke() == kTfLiteOk;
  EXPECT_EQ(allocations, before);
  EXPECT_TRUE(ran);
  EXPECT_THAT(values_of(*runner.output_tensor("y")), ElementsAre(4, 4));
  interpreter.reset();
}

TEST_F(Allocations, EachOneMayFailAndIsReported) {
  const auto model = load();
  const List longer = {3};
  for (int64_t victim = 0;; ++victim) {
    SilentReporter silent;
    std::unique_ptr<tflite::Interpreter> built;
    tflite::InterpreterBuilder builder(model->GetModel(), resolver, &silent);
    failing_allocation = allocations + victim;
    const bool succeeded =
        builder(&built) == kTfLiteOk && built->ModifyGraphWithDelegate(&delegate) == kTfLiteOk &&
        built->GetSignatureRunner("count") && built->ResizeInputTensor(0, longer) == kTfLiteOk &&
        built->AllocateTensors() == kTfLiteOk && built->Invoke() == kTfLiteOk;
    const bool struck = allocations > std::exchange(failing_allocation, -1);
    ASSERT_EQ(succeeded, !struck) << victim;
    if (!struck) {
      EXPECT_GT(victim, 50);
      break;
    }
    ASSERT_GT(silent.reports, 0) << victim;
    if (!built) continue;
    ASSERT_OK(built->AllocateTensors()) << victim;
    fill(*built->input_tensor(0), 1);
    ASSERT_OK(built->Invoke()) << victim;
    ASSERT_THAT(values_of(*built->output_tensor(0)), ElementsAre(4, 4)) << victim;
  }
}

}  // namespace
}  // namespace twite::testing
