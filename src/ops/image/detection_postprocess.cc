// The last step of an SSD detector: from encoded boxes and class scores to the best detections.
// Few of the thousands of boxes matter, so only those that suppression reaches are decoded.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "ops/custom_options.h"
#include "ops/image/box.h"
#include "ops/operator.h"
#include "ops/quantization.h"

namespace twite::ops {
namespace {

constexpr TypeSet kInputTypes = {kTfLiteFloat32, kTfLiteUInt8};

// A float32 or uint8 tensor, read as rows of real numbers.
class Table {
 public:
  explicit Table(Tensor tensor = Tensor())
      : tensor_(tensor), width_(tensor ? tensor.dim(tensor.rank() - 1) : 0) {}

  float at(int64_t row, int64_t column) const {
    const int64_t index = row * width_ + column;
    return is_float() ? tensor_.data<float>()[index] : to_real(tensor_.data<uint8_t>()[index]);
  }

  // The greatest value of a row, from column `first` on.
  float best(int64_t row, int64_t first) const {
    const int64_t start = row * width_ + first;
    const int64_t count = width_ - first;
    return is_float() ? greatest(tensor_.data<float>() + start, count)
                      : to_real(greatest(tensor_.data<uint8_t>() + start, count));
  }

 private:
  template <class T>
  static T greatest(const T* values, int64_t count) {
    constexpr int kChunk = 16;
    if (count < kChunk) return *std::max_element(values, values + count);
    // Starting with the last chunk leaves no remainder, since an overlap does no harm.
    std::array<T, kChunk> lanes;
    std::memcpy(lanes.data(), values + count - kChunk, sizeof lanes);
    for (int64_t first = 0; first + kChunk < count; first += kChunk) {
      for (int i = 0; i < kChunk; ++i)
        lanes[i] = values[first + i] > lanes[i] ? values[first + i] : lanes[i];
    }
    T result = std::numeric_limits<T>::lowest();
    for (const T lane : lanes) result = lane > result ? lane : result;
    return result;
  }

  bool is_float() const { return tensor_.type() == kTfLiteFloat32; }
  float to_real(uint8_t value) const {
    const TfLiteQuantizationParams& params = tensor_.raw().params;
    return Quantization{params.scale, params.zero_point}.to_real(value);
  }

  Tensor tensor_;
  int64_t width_;
};

class DetectionPostprocess : public Kernel {
 public:
  Status prepare(const Node& node) override {
    TWITE_TRY(read_options(node));
    TWITE_TRY(check_inputs(node));
    const int64_t slots = int64_t{most_detections_} * classes_per_box_;
    TWITE_TRY(node.set_output(kBoxes, kTfLiteFloat32, {1, slots, 4}));
    TWITE_TRY(node.set_output(kClasses, kTfLiteFloat32, {1, slots}));
    TWITE_TRY(node.set_output(kScores, kTfLiteFloat32, {1, slots}));
    return node.set_output(kCount, kTfLiteFloat32, {1});
  }

  Status eval(const Node& node) override {
    encodings_ = Table(node.input(0));
    scores_ = Table(node.input(1));
    anchors_ = Table(node.input(2));
    TWITE_TRY(check_extents());
    for (const int position : {kBoxes, kClasses, kScores}) {
      std::fill_n(node.output(position).data<float>(), node.output(position).size(), 0.0F);
    }
    const size_t count = is_regular_ ? detect_by_class(node) : detect_by_box(node);
    *node.output(kCount).data<float>() = static_cast<float>(count);
    return {};
  }

 private:
  enum Output { kBoxes, kClasses, kScores, kCount };
  enum Field { kY, kX, kHeight, kWidth };

  struct Detection {
    Candidate candidate;
    Box box;
    int label = 0;
  };

  Status read_options(const Node& node) {
    TWITE_ASSIGN(const OptionMap options, OptionMap::of(node));
    most_detections_ = options.integer("max_detections");
    classes_per_box_ = options.integer("max_classes_per_detection");
    boxes_per_class_ = options.integer("detections_per_class", 100);
    classes_ = options.integer("num_classes");
    is_regular_ = options.flag("use_regular_nms");
    score_threshold_ = options.real("nms_score_threshold");
    iou_threshold_ = options.real("nms_iou_threshold");
    divisors_ = {options.real("y_scale"), options.real("x_scale"), options.real("h_scale"),
                 options.real("w_scale")};
    TWITE_REQUIRE(most_detections_ >= 0, "max_detections must not be negative");
    TWITE_REQUIRE(
        classes_ > 0 && classes_per_box_ > 0 && (boxes_per_class_ > 0 || !is_regular_),
        "num_classes, max_classes_per_detection and detections_per_class must be positive");
    TWITE_REQUIRE(iou_threshold_ > 0 && iou_threshold_ <= 1,
                  "nms_iou_threshold must be above 0 and at most 1, but is {}", iou_threshold_);
    return {};
  }

  Status check_inputs(const Node& node) {
    constexpr std::array<const char*, 3> kRoles = {"the tensor of box encodings",
                                                   "the tensor of scores", "the tensor of anchors"};
    for (int i = 0; i < 3; ++i) {
      TWITE_TRY(node.input(i).expect_type(kInputTypes, kRoles[i]));
      TWITE_TRY(node.input(i).expect_rank(i < 2 ? 3 : 2, kRoles[i]));
      if (node.input(i).type() == kTfLiteUInt8)
        TWITE_TRY(quantization_of(node.input(i), kRoles[i]).status());
    }
    boxes_ = node.input(0).dim(1);
    first_class_ = node.input(1).dim(2) > classes_ ? 1 : 0;
    TWITE_TRY(
        node.input(0).expect_shape({1, boxes_, std::max(node.input(0).dim(2), 4)}, kRoles[0]));
    TWITE_TRY(node.input(1).expect_shape({1, boxes_, first_class_ + classes_}, kRoles[1]));
    return node.input(2).expect_shape({boxes_, 4}, kRoles[2]);
  }

  // Only a negative anchor can turn a box inside out.
  Status check_extents() const {
    for (int i = 0; i < boxes_; ++i) {
      if (anchors_.at(i, kHeight) >= 0 && anchors_.at(i, kWidth) >= 0) continue;
      const Box box = decode(i);
      TWITE_REQUIRE(!(box.top > box.bottom || box.left > box.right), "box {} has a negative extent",
                    i);
    }
    return {};
  }

  Box decode(int index) const {
    const auto field = [&](int at) { return double{encodings_.at(index, at)} / divisors_[at]; };
    const double height = anchors_.at(index, kHeight);
    const double width = anchors_.at(index, kWidth);
    const auto y = static_cast<float>(field(kY) * height + anchors_.at(index, kY));
    const auto x = static_cast<float>(field(kX) * width + anchors_.at(index, kX));
    const auto half_height = static_cast<float>(0.5 * std::exp(field(kHeight)) * height);
    const auto half_width = static_cast<float>(0.5 * std::exp(field(kWidth)) * width);
    return {y - half_height, x - half_width, y + half_height, x + half_width};
  }

  // Sets `kept_` to the best `most` boxes by `score_of(box)` that overlap no better one too much.
  template <class Score>
  void suppress(size_t most, Score score_of) {
    candidates_.resize(boxes_);
    auto end = candidates_.begin();
    for (int i = 0; i < boxes_; ++i) {
      *end = {score_of(i), i};
      end += end->score >= score_threshold_ ? 1 : 0;
    }
    std::make_heap(candidates_.begin(), end);
    kept_.clear();
    kept_.reserve(std::min<size_t>(most, boxes_));
    while (kept_.size() < most && end != candidates_.begin()) {
      std::pop_heap(candidates_.begin(), end);
      const Candidate best = *--end;
      const Box box = decode(best.index);
      const auto overlaps = [&](const Detection& kept) {
        return intersection_over_union(kept.box, box) > iou_threshold_;
      };
      if (std::none_of(kept_.begin(), kept_.end(), overlaps)) kept_.push_back({best, box});
    }
  }

  size_t detect_by_box(const Node& node) {
    suppress(most_detections_, [&](int box) { return scores_.best(box, first_class_); });
    const int ranked = std::min(classes_per_box_, classes_);
    for (size_t i = 0; i < kept_.size(); ++i) {
      const auto score = [&](int label) {
        return scores_.at(kept_[i].candidate.index, first_class_ + label);
      };
      labels_.resize(classes_);
      std::iota(labels_.begin(), labels_.end(), 0);
      std::partial_sort(labels_.begin(), labels_.begin() + ranked, labels_.end(),
                        [&](int a, int b) { return score(a) > score(b); });
      for (int rank = 0; rank < ranked; ++rank) {
        write(node, i * classes_per_box_ + rank, kept_[i].box, labels_[rank], score(labels_[rank]));
      }
    }
    return kept_.size();
  }

  size_t detect_by_class(const Node& node) {
    const auto is_better = [](const Detection& a, const Detection& b) {
      return a.candidate.score > b.candidate.score;
    };
    best_.clear();
    best_.reserve(std::min<size_t>(most_detections_, node.input(1).size()) + 1);
    for (int label = 0; label < classes_ && boxes_ > 0; ++label) {
      suppress(std::min(boxes_per_class_, most_detections_),
               [&](int box) { return scores_.at(box, first_class_ + label); });
      for (Detection& detection : kept_) {
        detection.label = label;
        best_.insert(std::upper_bound(best_.begin(), best_.end(), detection, is_better), detection);
        if (best_.size() > most_detections_) best_.pop_back();
      }
    }
    for (size_t i = 0; i < best_.size(); ++i) {
      write(node, i, best_[i].box, best_[i].label, best_[i].candidate.score);
    }
    return best_.size();
  }

  static void write(const Node& node, size_t slot, const Box& box, int label, float score) {
    std::memcpy(node.output(kBoxes).data<float>() + 4 * slot, &box, sizeof box);
    node.output(kClasses).data<float>()[slot] = static_cast<float>(label);
    node.output(kScores).data<float>()[slot] = score;
  }

  int most_detections_ = 0;
  int classes_per_box_ = 0;
  int boxes_per_class_ = 0;
  int classes_ = 0;
  int first_class_ = 0;  // One if the scores start with the background.
  int boxes_ = 0;
  bool is_regular_ = false;
  float score_threshold_ = 0;
  float iou_threshold_ = 0;
  std::array<float, 4> divisors_{};

  // Valid during `eval`.
  Table encodings_;
  Table scores_;
  Table anchors_;
  std::vector<Candidate> candidates_;
  std::vector<Detection> kept_;
  std::vector<Detection> best_;
  std::vector<int> labels_;
};

}  // namespace

extern const Operator kDetectionPostprocess = {
    .create = make<DetectionPostprocess>, .inputs = 3, .outputs = 4, .types = kInputTypes};

}  // namespace twite::ops
