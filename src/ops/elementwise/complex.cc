// REAL, IMAG and COMPLEX_ABS.

#include <cmath>

#include "ops/conversion/convert.h"
#include "ops/dispatch.h"
#include "ops/operator.h"

namespace twite::ops {
namespace {

enum class Part : uint8_t { kReal, kImaginary, kMagnitude };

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
        out = part_ == Part::kMagnitude ? std::hypot(pair[0], pair[1])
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
