#pragma once

#include "cpu/steps/panels.h"

namespace twite::cpu {

// Copies pixels of a value into scratch memory as the left operand of a product: dense, widened or
// flipped as the kind of operands needs, and with the padding written out, so that the microkernels
// meet no edge. It may write kOverread bytes past the end.
class InputPacker {
 public:
  InputPacker(const StepSource& source, Operands kind, int input_position = 0);

  int64_t pixel_bytes() const { return pixel_bytes_; }
  // What the packed values exceed the true ones by.
  int32_t offset() const { return kind_ == Operands::kQuads ? format_.zero_point : 0; }
  // Whether the value already is what `pixels` would make of it, but for its stride.
  bool changes_nothing() const {
    return kind_ == Operands::kFloat || (kind_ == Operands::kQuads && format_.flip == 0);
  }

  // `count` pixels of one row or of a whole value, `step` apart.
  void pixels(const Frame& frame, int first, int count, std::byte* to, int step = 1) const;

  // A rectangle of one image, which may reach beyond it on every side.
  struct Patch {
    int image;
    Span rows;
    Span columns;
  };
  void patch(const Frame& frame, const Patch& patch, std::byte* to) const;

 private:
  const Kernels& kernels_;
  Operands kind_;
  ir::ValueId value_;
  ByteFormat format_;
  int channels_;
  int height_;
  int width_;
  int64_t pixel_bytes_;
};

}  // namespace twite::cpu
