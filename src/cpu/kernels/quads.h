#pragma once

// The kernels of an instruction set that multiplies quads of bytes. Its `Isa` also has `kQuads`,
// and either `dot_quads` or its own `InnerLoop`.

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/narrow_hybrid.h"
#include "cpu/kernels/operands.h"

namespace twite::cpu {
namespace {

// The same kernels, with quads wherever the weights are stored as bytes.
template <class Isa>
constexpr Kernels with_quads(Kernels kernels, const char* name) {
  kernels.name = name;
  kernels.gemm.narrow_pairs = {};
  kernels.gemm.quads = gemms<Isa, Operands::kQuads>();
  kernels.narrow = with_hybrid_products<Isa>(kernels.narrow);
  kernels.quads = Isa::kQuads;
  kernels.sum_rows = sum_rows<Isa, Operands::kQuads>;
  return kernels;
}

}  // namespace
}  // namespace twite::cpu
