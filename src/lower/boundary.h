#pragma once

// Where a region meets the interpreter's tensors.

#include <vector>

#include "ir/backend.h"
#include "lower/evaluator.h"

namespace twite::lower {

Argument argument_of(const TfLiteTensor& tensor);
ir::Binding binding_of(const TfLiteTensor& tensor);

// Gives a tensor of the interpreter this type and shape, unless it has them and whatever memory
// comes with them.
Status reshape(Origin tensor, TfLiteType type, Ints dims);

// What a region was built on, apart from shapes. An application can change it between allocations:
// by defining tensors anew, or by giving memory of its own to one that was a constant.
class Premises {
 public:
  Premises() = default;
  Premises(TfLiteContext* subgraph, Ints tensors);

  bool hold() const;

 private:
  struct Tensor {
    int index;
    TfLiteType type;
    bool is_constant;
  };

  TfLiteContext* subgraph_ = nullptr;
  uint64_t revision_ = 0;
  std::vector<Tensor> tensors_;
};

}  // namespace twite::lower
