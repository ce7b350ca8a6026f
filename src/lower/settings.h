#pragma once

#include <cstdint>

namespace twite::lower {

// Which CPU path TWITE_KERNELS selects.
enum class Path : uint8_t {
  kFused,    // The delegate compiles whole partitions.
  kUnfused,  // Each node runs on the tuned kernels by itself.
  kPlain,
};

Path selected_path();

}  // namespace twite::lower
