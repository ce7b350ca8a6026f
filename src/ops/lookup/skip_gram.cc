#include <algorithm>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "ops/operator.h"
#include "tensorflow/lite/string_util.h"

namespace twite::ops {
namespace {

// The number of n-grams grows exponentially with the options, so the work needs a bound of its own.
constexpr int64_t kMostWords = int64_t{1} << 24;

std::vector<tflite::StringRef> split_words(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  std::vector<tflite::StringRef> words;
  for (size_t start = text.find_first_not_of(kSpaces); start < text.size();) {
    const size_t end = std::min(text.find_first_of(kSpaces, start), text.size());
    words.push_back({text.data() + start, end - start});
    start = text.find_first_not_of(kSpaces, end);
  }
  return words;
}

// Lists the n-grams of the first string's words, where up to `max_skip_size` words may be left out
// between neighbours. Each follows those that extend it.
class SkipGram : public Kernel {
 public:
  Status prepare(const Node& node) override {
    const int size = node.params<TfLiteSkipGramParams>().ngram_size;
    TWITE_REQUIRE(size > 0, "ngram_size must be positive, but is {}", size);
    return node.output().expect_type({kTfLiteString}, "the output");
  }

  Status eval(const Node& node) override {
    const tflite::StringRef text = tflite::GetString(&node.input(0).raw(), 0);
    tflite::DynamicBuffer grams;
    TWITE_TRY(list(split_words({text.str, text.len}), node.params<TfLiteSkipGramParams>(), grams));
    grams.WriteToTensorAsVector(&node.output().raw());
    TWITE_REQUIRE_OR(node.output().bytes() && node.output().raw().dims->size == 1,
                     exhausted("out of memory"));
    return {};
  }

 private:
  static Status list(const std::vector<tflite::StringRef>& words,
                     const TfLiteSkipGramParams& params, tflite::DynamicBuffer& grams) {
    const auto count = static_cast<int64_t>(words.size());
    if (count < params.ngram_size) return {};
    std::vector<int64_t> chosen;
    std::vector<tflite::StringRef> gram;
    int64_t work = 0;
    uint64_t bytes = 0;
    for (int64_t next = 0;;) {
      const int64_t missing = params.ngram_size - static_cast<int64_t>(chosen.size());
      const bool is_near = chosen.empty() || next - chosen.back() - 1 <= params.max_skip_size;
      if (missing > 0 && is_near && next + (params.include_all_ngrams ? 1 : missing) <= count) {
        gram.push_back(words[next]);
        chosen.push_back(next++);
        continue;
      }
      if (chosen.empty()) return {};
      if (missing == 0 || params.include_all_ngrams) {
        work += static_cast<int64_t>(gram.size());
        for (const tflite::StringRef word : gram) bytes += word.len + 1;
        require_possible(bytes);
        TWITE_REQUIRE_OR(work <= kMostWords && grams.AddJoinedString(gram, ' ') == kTfLiteOk,
                         exhausted("the n-grams hold more than {} words or 2 GiB", kMostWords));
      }
      next = chosen.back() + 1;
      chosen.pop_back();
      gram.pop_back();
    }
  }
};

}  // namespace

extern const Operator kSkipGram = {.create = make<SkipGram>,
                                   .types = {kTfLiteString},
                                   .behaviour = Behaviour::kSizedByEval,
                                   .note = "The n-grams may hold up to 2^24 words in all."};

}  // namespace twite::ops
