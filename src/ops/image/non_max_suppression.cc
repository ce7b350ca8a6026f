#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/image/box.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

// Chooses boxes by falling score, and drops those that overlap a chosen one too much. The soft form
// also lowers the scores of those that overlap less, and reports the scores.
class NonMaxSuppression : public Kernel {
 public:
  explicit NonMaxSuppression(bool is_soft) : is_soft_(is_soft) {}

  Status prepare(const Node& node) override {
    const Tensor scores = node.input(kScores);
    TWITE_TRY(scores.expect_type(kFloat32, "the list of scores"));
    TWITE_TRY(scores.expect_rank(1, "the list of scores"));
    TWITE_TRY(node.input(kBoxes).expect_shape({scores.dim(0), 4}, "the list of boxes"));
    TWITE_ASSIGN(const int64_t most, node.input(kMost).to_integer("max_output_size"));
    TWITE_REQUIRE(most >= 0, "max_output_size must not be negative, but is {}", most);
    for (int i = kIouThreshold; i < node.input_count(); ++i) {
      TWITE_REQUIRE(node.input(i).type() == kTfLiteFloat32 && node.input(i).size() == 1,
                    "input {} must be one float32 number", i);
    }
    TWITE_TRY(node.set_output(0, kTfLiteInt32, {most}));
    if (is_soft_) TWITE_TRY(node.set_output(1, kTfLiteFloat32, {most}));
    return node.set_output(is_soft_ ? 2 : 1, kTfLiteInt32, {});
  }

  Status eval(const Node& node) override {
    iou_threshold_ = *node.input(kIouThreshold).data<float>();
    score_threshold_ = *node.input(kScoreThreshold).data<float>();
    sigma_ = is_soft_ ? *node.input(kSigma).data<float>() : 0;
    TWITE_REQUIRE(iou_threshold_ >= 0 && iou_threshold_ <= 1,
                  "iou_threshold must be from 0 to 1, but is {}", iou_threshold_);
    TWITE_REQUIRE(sigma_ >= 0, "soft_nms_sigma must not be negative, but is {}", sigma_);
    const int most = node.output().dim(0);
    choose(node, most);
    for (int i = 0; i < most; ++i) {
      const Entry result = i < chosen_.size() ? chosen_[i] : Entry{};
      node.output(0).data<int32_t>()[i] = result.index;
      if (is_soft_) node.output(1).data<float>()[i] = result.score;
    }
    *node.output(is_soft_ ? 2 : 1).data<int32_t>() = static_cast<int32_t>(chosen_.size());
    return {};
  }

 private:
  enum Input { kBoxes, kScores, kMost, kIouThreshold, kScoreThreshold, kSigma };

  struct Entry : Candidate {
    size_t compared = 0;  // How many of the chosen boxes its score accounts for.
  };

  // Any two opposite corners may be given.
  static Box box_at(const Node& node, int64_t index) {
    const float* corners = node.input(kBoxes).data<float>() + 4 * index;
    return {std::min(corners[0], corners[2]), std::min(corners[1], corners[3]),
            std::max(corners[0], corners[2]), std::max(corners[1], corners[3])};
  }

  void offer(const Entry& candidate) {
    if (!(candidate.score > score_threshold_)) return;
    queue_.push_back(candidate);
    std::push_heap(queue_.begin(), queue_.end());
  }

  // Lowers the score for the boxes that were chosen since the last call.
  bool survives(const Node& node, Entry& candidate) const {
    const Box box = box_at(node, candidate.index);
    for (size_t i = chosen_.size(); i > candidate.compared; --i) {
      const float overlap = intersection_over_union(box, box_at(node, chosen_[i - 1].index));
      if (overlap >= iou_threshold_) return false;
      if (sigma_ > 0) candidate.score *= std::exp(-0.5F / sigma_ * overlap * overlap);
    }
    candidate.compared = chosen_.size();
    return true;
  }

  void choose(const Node& node, size_t most) {
    queue_.clear();
    chosen_.clear();
    const Tensor scores = node.input(kScores);
    queue_.reserve(scores.dim(0));
    chosen_.reserve(std::min<size_t>(most, scores.dim(0)));
    for (int i = 0; i < scores.dim(0); ++i) offer({{scores.data<float>()[i], i}});
    while (chosen_.size() < most && !queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end());
      Entry best = queue_.back();
      queue_.pop_back();
      const float score = best.score;
      if (!survives(node, best)) continue;
      if (best.score == score) {
        chosen_.push_back(best);
      } else {
        offer(best);
      }
    }
  }

  bool is_soft_;
  float iou_threshold_ = 0;
  float score_threshold_ = 0;
  float sigma_ = 0;
  std::vector<Entry> queue_;
  std::vector<Entry> chosen_;
};

}  // namespace

extern const Operator kNonMaxSuppressionV4 = {.create = make<NonMaxSuppression, false>,
                                              .inputs = 5,
                                              .outputs = 2,
                                              .types = kFloat32,
                                              .shape_inputs = {2}};
extern const Operator kNonMaxSuppressionV5 = {.create = make<NonMaxSuppression, true>,
                                              .inputs = 6,
                                              .outputs = 3,
                                              .types = kFloat32,
                                              .shape_inputs = {2}};

}  // namespace twite::ops
