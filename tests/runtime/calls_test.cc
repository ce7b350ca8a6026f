// Subgraphs that call each other, and what they share.
#include <atomic>
#include <thread>

#include "fake_delegate.h"
#include "runtime/services.h"

namespace twite::testing {
namespace {

void call_subgraph(Kernel& kernel, int index) {
  const auto step = [index](TfLiteStatus (tflite::Subgraph::*member)(), const Step& next) {
    return [=](TfLiteContext* context, TfLiteNode* node) {
      const Result<tflite::Subgraph*> callee = callable_subgraph(context, index);
      TF_LITE_ENSURE_MSG(context, callee.ok(), "%s", callee.message());
      TF_LITE_ENSURE_STATUS(((*callee)->*member)());
      return next(context, node);
    };
  };
  kernel.prepare = step(&tflite::Subgraph::AllocateTensors, copy_shape);
  kernel.invoke = step(&tflite::Subgraph::Invoke, add_one);
}

// Gives the new subgraph two nodes.
int add_body(Net& net) {
  const int index = net.add_subgraph(3, {0}, {2});
  net.add_node({0}, {1});
  net.add_node({1}, {2});
  return index;
}

TEST(Calls, S5_AllocationReachesTheSubgraphsThatAreCalled) {
  Net net(1);
  call_subgraph(net[0], add_body(net));
  const int uncalled = add_body(net);
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->Invoke());
  EXPECT_EQ(net[2].invokes, 1);
  EXPECT_EQ(net->subgraph(uncalled)->Invoke(), kTfLiteError);
}

TEST(Calls, RecursionAndBadIndicesAreRefused) {
  Net net(1);
  call_subgraph(net[0], add_body(net));
  call_subgraph(net[1], 0);
  EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("subgraph 0 calls itself"));

  net[1].prepare = [&](TfLiteContext*, TfLiteNode*) { return net->ResizeInputTensor(0, {9}); };
  EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("Subgraph 0 is already running"));

  call_subgraph(net[0], 2);
  EXPECT_EQ(net->AllocateTensors(), kTfLiteError);
  EXPECT_THAT(net.errors(), HasSubstr("Invalid subgraph index 2"));
}

TEST(Calls, NestingIsLimited) {
  const auto allocate_nested = [](int depth) {
    Net net(1);
    for (int i = 0; i < depth; ++i) {
      call_subgraph(net[i], net.add_subgraph(2, {0}, {1}));
      net.add_node({0}, {1});
    }
    return net->AllocateTensors() == kTfLiteOk ? "" : net.errors();
  };
  EXPECT_THAT(allocate_nested(500), HasSubstr("nested more than"));
  EXPECT_THAT(allocate_nested(64), IsEmpty());
}

TEST(Calls, StateIsOnePerTypeAndInterpreterAndOutlivesTheKernels) {
  struct Witness {
    ~Witness() {
      if (log) log->push_back("free state");
    }
    Log* log = nullptr;
  };
  Net net(1);
  Net other(1);
  TfLiteContext* context = net->primary_subgraph().context();
  TfLiteContext* sibling = net->subgraph(net.add_subgraph(0, {}, {}))->context();
  interpreter_state<Witness>(context).log = &net.log;
  EXPECT_EQ(interpreter_state<Witness>(sibling).log, &net.log);
  EXPECT_EQ(interpreter_state<Witness>(other->primary_subgraph().context()).log, nullptr);
  EXPECT_EQ(interpreter_state<int>(context), 0);
  net.interpreter.reset();
  EXPECT_THAT(net.log, ElementsAre("free n0", "free state"));
}

TEST(Cancellation, C1_C3_ItMustBeEnabledAndDoesNotOutlastARun) {
  Net net(1);
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net->Cancel(), kTfLiteError);
  ASSERT_OK(net->EnableCancellation());
  EXPECT_OK(net->Cancel());
  EXPECT_THAT(net.run(0), ElementsAre(1, 1));
}

TEST(Cancellation, C1_L7_AnotherThreadStopsAKernelThatPolls) {
  std::atomic<bool> started = false;
  Net net(1);
  net[0].invoke = [&](TfLiteContext* context, TfLiteNode*) {
    started = true;
    while (!is_cancelled(context)) std::this_thread::yield();
    return kTfLiteCancelled;
  };
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->EnableCancellation());
  std::thread canceller([&] {
    while (!started) std::this_thread::yield();
    EXPECT_OK(net->Cancel());
  });
  EXPECT_EQ(net->Invoke(), kTfLiteCancelled);
  canceller.join();
}

TEST(Cancellation, C2_C3_ItIsNoticedBeforeTheNextNodeOfAnySubgraph) {
  Net net(2);
  call_subgraph(net[0], add_body(net));
  net[2].invoke = before([&](TfLiteContext*, TfLiteNode*) { EXPECT_OK(net->Cancel()); }, add_one);
  ASSERT_OK(net->EnableCancellation());
  ASSERT_OK(net->AllocateTensors());
  net.log.clear();
  EXPECT_EQ(net->Invoke(), kTfLiteCancelled);
  EXPECT_THAT(net.log, ElementsAre("invoke n0", "invoke n2"));
  net[2].invoke = add_one;
  EXPECT_THAT(net.run(0), ElementsAre(2, 2));
}

TEST(Cancellation, C4_TheCallbackIsPolledBeforeEachNodeAndGivesError) {
  int polls_left = 2;
  Net net(4);
  net->SetCancellationFunction(&polls_left,
                               [](void* left) { return (*static_cast<int*>(left))-- == 0; });
  ASSERT_OK(net->AllocateTensors());
  EXPECT_EQ(net->Invoke(), kTfLiteError);
  EXPECT_EQ(net[1].invokes, 1);
  EXPECT_EQ(net[2].invokes, 0);

  polls_left = 1;
  net[0].invoke = [](TfLiteContext* context, TfLiteNode*) {
    return is_cancelled(context) ? kTfLiteCancelled : kTfLiteOk;
  };
  EXPECT_EQ(net->Invoke(), kTfLiteError);
}

// Writes operator events as "tag node subgraph" and "end".
class RecordingProfiler : public tflite::Profiler {
 public:
  RecordingProfiler(Log& events, uint32_t handle) : events_(events), handle_(handle) {}

  uint32_t BeginEvent(const char* tag, EventType type, int64_t node, int64_t subgraph) override {
    if (type != EventType::OPERATOR_INVOKE_EVENT) return 0;
    events_.push_back(format("{} {} {}", tag, node, subgraph));
    return handle_;
  }
  void EndEvent(uint32_t handle) override {
    if (handle == handle_) events_.emplace_back("end");
  }
  void AddEvent(const char* tag, EventType, uint64_t metric, int64_t, int64_t subgraph) override {
    events_.push_back(format("{} took {} in {}", tag, metric, subgraph));
  }

 private:
  Log& events_;
  uint32_t handle_;
};

TEST(Profiling, I19_EachNodeHasAnEventForEveryProfiler) {
  Log borrowed_events;
  Log owned_events;
  RecordingProfiler borrowed(borrowed_events, 7);
  Net net(1);
  EXPECT_EQ(net->GetProfiler(), nullptr);
  net->SetProfiler(&borrowed);
  call_subgraph(net[0], add_body(net));
  net->AddProfiler(std::make_unique<RecordingProfiler>(owned_events, 9));
  ASSERT_OK(net->AllocateTensors());
  ASSERT_OK(net->Invoke());
  net->subgraph(1)->GetProfiler()->AddEvent("step", tflite::Profiler::EventType::DEFAULT, 5, 0);
  EXPECT_THAT(borrowed_events,
              ElementsAre("n0 0 0", "n1 0 1", "end", "n2 1 1", "end", "end", "step took 5 in 1"));
  EXPECT_EQ(owned_events, borrowed_events);

  net->SetProfiler(nullptr);
  ASSERT_OK(net->Invoke());
  EXPECT_EQ(borrowed_events.size(), 7);
  EXPECT_EQ(net->subgraph(1)->context()->profiler, nullptr);
}

TEST(Profiling, D15_ADelegateThatProfilesItselfHasNoEventUnlessForced) {
  const auto events_with = [](int64_t flags, bool forced) {
    Log events;
    FakeDelegate delegate(flags);
    Net net(1);
    tflite::InterpreterOptions options;
    options.SetForceDelegateNodeProfiling(forced);
    net->ApplyOptions(&options);
    net->SetProfiler(std::make_unique<RecordingProfiler>(events, 1));
    EXPECT_OK(net->ModifyGraphWithDelegate(delegate.get()));
    EXPECT_OK(net->Invoke());
    return events;
  };
  EXPECT_THAT(events_with(kStatic, false), ElementsAre("Fake 1 0", "end"));
  EXPECT_THAT(events_with(kTfLiteDelegateFlagsPerOperatorProfiling, false), IsEmpty());
  EXPECT_THAT(events_with(kTfLiteDelegateFlagsPerOperatorProfiling, true),
              ElementsAre("Fake 1 0", "end"));
}

}  // namespace
}  // namespace twite::testing
