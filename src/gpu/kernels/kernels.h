#pragma once

// Each of these adds the kernels for a chain that starts with its primitive.

#include "gpu/kernels/plan_builder.h"

namespace twite::gpu {

// products.cc
void add_convolution(PlanBuilder& builder, const Chain& chain);
void add_matmul(PlanBuilder& builder, const Chain& chain);
void add_depthwise(PlanBuilder& builder, const Chain& chain);

// reductions.cc
void add_pool(PlanBuilder& builder, const Chain& chain);
void add_along_channels(PlanBuilder& builder, const Chain& chain);

// layout.cc
void add_view(PlanBuilder& builder, const Chain& chain);
void add_pad(PlanBuilder& builder, const Chain& chain);
void add_concat(PlanBuilder& builder, const Chain& chain);

// resize.cc
void add_resize(PlanBuilder& builder, const Chain& chain);

// epilogue.cc
void add_elementwise(PlanBuilder& builder, const Chain& chain);

// edges.cc: these add an edge of the plan, and the kernel that converts it where one is needed.
void add_input(PlanBuilder& builder, ir::ValueId id);
void add_output(PlanBuilder& builder, ir::ValueId id);

}  // namespace twite::gpu
