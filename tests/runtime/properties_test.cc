// The planner and the partitioner on random graphs.
#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "base/arrays/arena_layout.h"
#include "fake_delegate.h"
#include "runtime/partitioner.h"

namespace twite::testing {
namespace {

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}
  int below(int limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(int count) { return below(count) == 0; }

 private:
  std::mt19937 engine_;
};

size_t layout_bytes(const std::vector<ArenaBuffer>& buffers) {
  return lay_out_arena(buffers)->bytes;
}

TEST(ArenaLayout, BuffersThatAreAliveTogetherNeverOverlap) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int longest_life = seed % 2 ? 6 : 400;  // The long ones exceed the planner's window.
    std::vector<ArenaBuffer> buffers;
    for (int step = 0, count = random.below(200); buffers.size() < count; step += random.below(2)) {
      buffers.push_back({size_t(random.below(3000)), step, step + random.below(longest_life)});
    }
    const Result<ArenaLayout> layout = lay_out_arena(buffers);
    ASSERT_TRUE(layout.ok());
    const std::vector<size_t>& at = layout->offsets;
    for (size_t b = 0; b < buffers.size(); ++b) {
      ASSERT_EQ(at[b] % 64, 0);
      ASSERT_LE(at[b] + buffers[b].bytes, layout->bytes);
      for (size_t a = 0; a < b; ++a) {
        const size_t end = std::min(at[a] + buffers[a].bytes, at[b] + buffers[b].bytes);
        ASSERT_TRUE(buffers[a].last < buffers[b].first || end <= std::max(at[a], at[b]));
      }
    }
  }
}

TEST(ArenaLayout, AChainNeedsTwoBuffersEvenAmongManyThatLast) {
  std::vector<ArenaBuffer> buffers(200, {64, 0, 1000});
  for (int step = 0; step < 500; ++step) buffers.push_back({1024, step, step + 1});
  EXPECT_EQ(layout_bytes({buffers.begin() + 200, buffers.end()}), 2 * 1024);
  EXPECT_EQ(layout_bytes(buffers), 2 * 1024 + 200 * 64);
}

// Node i writes tensor i + 1, and reads a few earlier ones.
std::vector<List> random_inputs(Random& random) {
  std::vector<List> inputs(1 + random.below(40));
  for (int node = 0; node < inputs.size(); ++node) {
    for (int count = 1 + random.below(3); count > 0; --count) {
      inputs[node].push_back(std::max(0, node - random.below(random.one_in(4) ? 40 : 3)));
    }
  }
  return inputs;
}

// Each kernel stamps its output, and checks that the stamps of its inputs are whole. It works in
// place if it may, and is otherwise of a random size, which may depend on `round`.
void add_stamping_node(Net& net, Random& random, const List& inputs, int output, const int& round) {
  const bool in_place = random.one_in(4);
  const bool is_dynamic = !in_place && random.one_in(5);
  const int size = random.below(100);
  Kernel& kernel = net.add_node(inputs, {output}, 32,
                                in_place ? kTfLiteInplaceOpInput0Shared : kTfLiteInplaceOpNone);
  kernel.prepare = [=](TfLiteContext* context, TfLiteNode* node) {
    if (is_dynamic) output_of(context, node).allocation_type = kTfLiteDynamic;
    if (in_place) return copy_shape(context, node);
    return resize(context, output_of(context, node),
                  {size + input_of(context, node).dims->data[0]});
  };
  kernel.invoke = [=, &round](TfLiteContext* context, TfLiteNode* node) {
    TfLiteTensor& result = output_of(context, node);
    if (is_dynamic) TF_LITE_ENSURE_STATUS(resize(context, result, {(size + round / 2 * 61) % 150}));
    if (!in_place) fill(result, -1);
    for (const int input : inputs) {
      const TfLiteTensor& tensor = context->tensors[input];
      const float* end = tensor.data.f + tensor.bytes / sizeof(float);
      if (std::any_of<const float*>(tensor.data.f, end, [&](float v) { return v != input; })) {
        return kTfLiteError;
      }
    }
    fill(result, static_cast<float>(output));
    return kTfLiteOk;
  };
}

TEST(MemoryPlan, L6_NoLiveTensorIsOverwrittenOrMoved) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<List> inputs = random_inputs(random);
    const int count = static_cast<int>(inputs.size());
    int round = 0;
    Net net(count + 1, {0}, {count, 1 + random.below(count)});
    for (int i = 0; i < count; ++i) add_stamping_node(net, random, inputs[i], i + 1, round);
    ASSERT_OK(net->AllocateTensors());
    const void* input = net.data(0);
    const void* first_output = net.data(1);
    for (; round < 6; ++round) {
      ASSERT_OK(net->Invoke());
      for (const int output : net->outputs()) {
        ASSERT_THAT(values_of(*net->tensor(output)), Each(output));
      }
      ASSERT_EQ(net.data(0), input);
      ASSERT_TRUE(net.data(1) == first_output || net->tensor(1)->allocation_type == kTfLiteDynamic);
    }
  }
}

// The rule as the specification words it, in quadratic time.
std::vector<Group> partition_naively(const PartitionProblem& problem) {
  const std::vector<PlanNode>& nodes = problem.nodes;
  std::vector<bool> done(nodes.size());
  const auto is_runnable = [&](int node) {
    for (int earlier = 0; earlier < node; ++earlier) {
      const Ints inputs = nodes[node].inputs;
      const bool waits = std::count(inputs.begin(), inputs.end(), nodes[earlier].outputs[0]) > 0 ||
                         (nodes[node].has_side_effect && nodes[earlier].has_side_effect);
      if (waits && !done[earlier]) return false;
    }
    return !done[node];
  };
  std::vector<Group> groups;
  while (std::count(done.begin(), done.end(), false) > 0) {
    Group& group = groups.emplace_back();
    for (int node = 0; node < nodes.size(); ++node) {
      if (!is_runnable(node)) continue;
      if (group.positions.empty()) group.is_claimed = nodes[node].is_claimed;
      if (nodes[node].is_claimed != group.is_claimed) continue;
      group.positions.push_back(node);
      done[node] = true;
    }
  }
  return groups;
}

void expect_boundary(const PartitionProblem& problem, const Group& group) {
  const auto inside = [&](int node) {
    return std::count(group.positions.begin(), group.positions.end(), node) > 0;
  };
  std::set<int> inputs;
  std::set<int> outputs;
  for (int node = 0; node < problem.nodes.size(); ++node) {
    for (const int tensor : problem.nodes[node].inputs) {
      if (inside(node) != inside(tensor - 1)) (inside(node) ? inputs : outputs).insert(tensor);
    }
  }
  if (inside(problem.graph_outputs[0] - 1)) outputs.insert(problem.graph_outputs[0]);
  EXPECT_EQ(group.inputs, List(inputs.begin(), inputs.end()));
  EXPECT_EQ(group.outputs, List(outputs.begin(), outputs.end()));
}

TEST(Partitioner, D4_D5_D8_AgreesWithTheNaiveRule) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<List> inputs = random_inputs(random);
    List tensors(inputs.size() + 1);
    std::iota(tensors.begin(), tensors.end(), 0);
    PartitionProblem problem;
    problem.is_variable.resize(tensors.size());
    problem.graph_outputs = {&tensors[random.below(tensors.size())], 1};
    for (size_t i = 0; i < inputs.size(); ++i) {
      problem.nodes.push_back(
          {inputs[i], {&tensors[i + 1], 1}, !random.one_in(3), random.one_in(6)});
    }
    const std::vector<Group> groups = partition(problem);
    const std::vector<Group> expected = partition_naively(problem);
    ASSERT_EQ(groups.size(), expected.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      ASSERT_EQ(groups[i].is_claimed, expected[i].is_claimed);
      ASSERT_EQ(groups[i].positions, expected[i].positions);
      expect_boundary(problem, groups[i]);
    }
  }
}

TEST(Partitioner, AReaderStaysBeforeANodeThatOverwritesItsInput) {
  FakeDelegate delegate(kDynamic, List{0, 2});
  Net net(3, {0}, {2});
  net.add_node({0}, {1});
  net.add_node({1}, {2});
  net.add_node({1}, {1});
  ASSERT_OK(net->ModifyGraphWithDelegate(delegate.get()));
  EXPECT_THAT(delegate.groups, ElementsAre(GroupSeen{{0}, {0}, {1}}, GroupSeen{{2}, {1}, {1}}));
}

}  // namespace
}  // namespace twite::testing
