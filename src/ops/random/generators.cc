#include "ops/random/generators.h"

#include <bit>

namespace twite::ops {
namespace {

uint32_t low(uint64_t value) { return static_cast<uint32_t>(value); }
uint32_t high(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

}  // namespace

std::array<uint32_t, 4> philox(uint64_t key, uint64_t counter_low, uint64_t counter_high) {
  std::array<uint32_t, 4> words = {low(counter_low), high(counter_low), low(counter_high),
                                   high(counter_high)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
    words = {high(second) ^ words[1] ^ (low(key) + round * 0x9E3779B9U), low(second),
             high(first) ^ words[3] ^ (high(key) + round * 0xBB67AE85U), low(first)};
  }
  return words;
}

std::array<uint32_t, 2> threefry(uint64_t key, uint64_t counter) {
  constexpr std::array<int, 8> kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  const std::array<uint32_t, 3> keys = {low(key), high(key), low(key) ^ high(key) ^ 0x1BD11BDAU};
  uint32_t left = low(counter) + keys[0];
  uint32_t right = high(counter) + keys[1];
  for (uint32_t round = 0; round < 20; ++round) {
    left += right;
    right = std::rotl(right, kRotations[round % 8]) ^ left;
    if (round % 4 != 3) continue;
    const uint32_t injection = round / 4 + 1;
    left += keys[injection % 3];
    right += keys[(injection + 1) % 3] + injection;
  }
  return {left, right};
}

}  // namespace twite::ops
