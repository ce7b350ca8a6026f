// REAL, IMAG and COMPLEX_ABS.

#include <cmath>

#include "ops/conversion/convert.h"
#include "ops/dispatch.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

enum class Part : uint8_t { kReal, kImaginary, kMagnitude };

double magnitude(double real, double imaginary) { return std::hypot(real, imaginary); }

// Whether the squares overflow or vanish in float. It has no branch, so that its loops are
// vectorized.
int is_extreme(float real, float imaginary, float square) {
  return int{!(square < 0x1p120F)} |
         (int{square < 0x1p-90F} & (int{real != 0} | int{imaginary != 0}));
}

float magnitude(float real, float imaginary) {
  const float square = real * real + imaginary * imaginary;
  return is_extreme(real, imaginary, square) ? std::hypot(real, imaginary) : std::sqrt(square);
}

// The same for a long spectrum, in chunks that the compiler vectorizes. Returns how many it has
// done.
size_t quick_magnitudes(const float* __restrict pairs, size_t count, float* __restrict out) {
  constexpr size_t kChunk = 16;
  size_t done = 0;
  for (; done + kChunk <= count; done += kChunk, pairs += 2 * kChunk, out += kChunk) {
    int has_extremes = 0;
    for (size_t i = 0; i < kChunk; ++i) {
      const float real = pairs[2 * i];
      const float imaginary = pairs[2 * i + 1];
      const float square = real * real + imaginary * imaginary;
      out[i] = std::sqrt(square);
      has_extremes |= is_extreme(real, imaginary, square);
    }
    for (size_t i = 0; has_extremes != 0 && i < kChunk; ++i)
      out[i] = magnitude(pairs[2 * i], pairs[2 * i + 1]);
  }
  return done;
}

class ComplexPart final : public Kernel {
 public:
  explicit ComplexPart(Part part) : part_(part) {}

  Status prepare(const Node& node) override {
    return node.set_output(0, part_type(node.input(0).type()), node.input(0).shape());
  }

  Status eval(const Node& node) override {
    for_type<float, double>(node.output().type(), [&]<class T>() {
      const T* pair = node.input(0).data<T>();
      std::span<T> rest = node.output().values<T>();
      if constexpr (std::is_same_v<T, float>) {
        const size_t done =
            part_ == Part::kMagnitude ? quick_magnitudes(pair, rest.size(), rest.data()) : 0;
        pair += 2 * done;
        rest = rest.subspan(done);
      }
      for (T& out : rest) {
        out = part_ == Part::kMagnitude ? magnitude(pair[0], pair[1])
                                        : pair[part_ == Part::kReal ? 0 : 1];
        pair += 2;
      }
    });
    return {};
  }

 private:
  Part part_;
};

}  // namespace

extern const Operator kReal = {.create = make<ComplexPart, Part::kReal>, .types = kComplexTypes};
extern const Operator kImag = {.create = make<ComplexPart, Part::kImaginary>,
                               .types = kComplexTypes};
extern const Operator kComplexAbs = {.create = make<ComplexPart, Part::kMagnitude>,
                                     .types = kComplexTypes};

}  // namespace twite::ops
