#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace twite::ops {

// out[i] = function(in[i]...), where `out` may be one of the inputs. Whole blocks go through a
// local array because a loop of known length that cannot alias is one that -O2 vectorizes.
template <class Out, class Function, class... In>
void map(Out* out, int64_t count, Function function, const In*... in) {
  constexpr int kBlock = 16;
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    std::array<Out, kBlock> block;
    for (int lane = 0; lane < kBlock; ++lane) block[lane] = function(in[i + lane]...);
    std::memcpy(out + i, block.data(), sizeof(block));
  }
  for (; i < count; ++i) out[i] = function(in[i]...);
}

}  // namespace twite::ops
