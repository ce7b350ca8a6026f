#pragma once

// The counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
// Each maps a key and a counter to random words. Wide numbers are split low word first.

#include <array>
#include <cstdint>

namespace twite::ops {

// Philox4x32-10.
std::array<uint32_t, 4> philox(uint64_t key, uint64_t counter_low, uint64_t counter_high);

// Threefry2x32-20.
std::array<uint32_t, 2> threefry(uint64_t key, uint64_t counter);

}  // namespace twite::ops
