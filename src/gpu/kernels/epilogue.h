#pragma once

#include <span>
#include <string>
#include <string_view>

#include "gpu/kernels/plan_builder.h"

namespace twite::gpu {

// Writes what follows a kernel's own arithmetic, as the macro FINISH. That takes the variables
// `value`, `pixel` and `slice`, applies a list of steps, and stores the result.
class Epilogue {
 public:
  Epilogue(PlanBuilder& builder, Kernel& kernel) : builder_(builder), kernel_(kernel) {}

  void assign(std::string_view expression);
  // `operation` is "+" or "*". The second takes a number for each channel.
  void combine(const char* operation, float number);
  void combine(const char* operation, std::span<const float> channels);
  // Two of those from one buffer, since a driver may allow a kernel only four.
  void combine(const char* first_operation, std::span<const float> first,
               const char* second_operation, std::span<const float> second);

  // Clamps a float result. One in bytes is in units of its scale by now, and is also rounded.
  void finish(const ir::Node& node);
  // Applies an elementwise node, whose input at `position` is in `value`.
  void apply(const ir::Node& node, int position);
  // The expression for a value that repeats under an output of `shape`, as it is stored.
  std::string operand(ir::ValueId id, const Shape& shape);

  // Both end the list, and add the parameters `channels` and `slices` of the result. The second
  // applies the rest of the chain first, and hands the kernel to the builder.
  void store(ir::ValueId id);
  void complete(const Chain& chain);

 private:
  // Gives the name of its load macro.
  std::string bind(Storage storage);
  void look_up(const ir::Node& node);
  void apply_binary(const ir::Node& node, int position);

  PlanBuilder& builder_;
  Kernel& kernel_;
  std::string steps_;
};

}  // namespace twite::gpu
