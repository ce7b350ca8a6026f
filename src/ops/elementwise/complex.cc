// REAL, IMAG and COMPLEX_ABS.

#include <cmath>

#include "ops/conversion/convert.h"
#include "ops/dispatch.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

enum class Part : uint8_t { kReal, kImaginary, kMagnitude };

double magnitude(double real, double imaginary) { return std::hypot(real, imaginary); }

// The squares of floats cannot overflow in double, which is much quicker than `hypot`. That is left
// with the infinities, which outrank NaN.
float magnitude(float real, float imaginary) {
  const double square = double{real} * real + double{imaginary} * imaginary;
  return std::isnan(square) ? std::hypot(real, imaginary) : static_cast<float>(std::sqrt(square));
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
      for (T& out : node.output().values<T>()) {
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
