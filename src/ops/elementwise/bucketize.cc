#include <algorithm>

#include "ops/dispatch.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

std::span<const float> boundaries_of(const Node& node) {
  const auto& params = node.params<TfLiteBucketizeParams>();
  return {params.boundaries, static_cast<size_t>(params.num_boundaries)};
}

class Bucketize final : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const std::span<const float> boundaries = boundaries_of(node);
    TWITE_REQUIRE(std::is_sorted(boundaries.begin(), boundaries.end()),
                  "the boundaries must be in ascending order");
    return node.set_output(0, kTfLiteInt32, node.input(0).shape());
  }

  Status eval(const Node& node) override {
    const std::span<const float> boundaries = boundaries_of(node);
    int32_t* out = node.output().data<int32_t>();
    for_type<float, double, int32_t, int64_t>(node.input(0).type(), [&]<class T>() {
      for (const T value : node.input(0).values<const T>()) {
        const auto above = std::upper_bound(boundaries.begin(), boundaries.end(), value);
        *out++ = static_cast<int32_t>(above - boundaries.begin());
      }
    });
    return {};
  }
};

constexpr ValueRule kSortsIntoBuckets = {.is_native = has_no_scales, .outputs = 0};

}  // namespace

extern const Operator kBucketize = {.create = real_valued<kSortsIntoBuckets, Bucketize>,
                                    .types = kFloat32 | kIndexTypes | TypeSet{kTfLiteFloat64}};

}  // namespace twite::ops
