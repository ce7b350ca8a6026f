#pragma once

// A kernel, independent of the back end and of how its work is divided.
//
// A value lies on the device as [pixels, slices], where a slice is a vector of four channels. Lanes
// beyond the last channel hold zero. An 8-bit value holds its levels less its zero point, which
// both float formats represent exactly.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/checked.h"
#include "ir/backend.h"

namespace twite::gpu {

inline constexpr int kLanes = 4;

constexpr int64_t slices_of(int64_t channels) { return divide_up(channels, kLanes); }

// The element of a buffer. All but kWord are read as a vec4.
enum class Format : uint8_t {
  kFloat4,
  kHalf4,
  kByte4,  // Unsigned, and never written.
  kWord,   // A uint.
};

constexpr int bytes_of(Format format) {
  return format == Format::kFloat4 ? 16 : format == Format::kHalf4 ? 8 : 4;
}

// A position in Plan::buffers.
using BufferId = int;

struct Storage {
  BufferId buffer;
  Format format;
};

// The kernel reaches it as `load_<name>(index)` and `store_<name>(index, value)`.
struct Binding {
  std::string name;
  Storage storage;
  bool is_written;
};

// The kernel reads it as `p.<name>`. Sizes are parameters rather than part of the source, so that
// layers and models share programs.
struct Parameter {
  std::string name;
  bool is_real;
  uint32_t bits;
};

// It decides which tilings a kernel's body supports.
enum class Family : uint8_t {
  kSimple,     // One thread computes one vector.
  kProduct,    // Tiles of pixels and slices, or teams.
  kDepthwise,  // Tiles of pixels.
  kPool,       // Teams.
  kChannels,   // Teams whose members read neighbouring memory.
};

// The vectors that a kernel computes. No tile spans two batches.
struct Grid {
  int64_t pixels = 1;
  int64_t slices = 1;
  int64_t batches = 1;
};

struct Kernel {
  // Defines a macro, which may have arguments, and may span lines.
  void define(std::string_view macro, std::string_view text);
  void define_flag(std::string_view macro, bool is_set) { define(macro, is_set ? "1" : "0"); }
  // Adds functions or macros, unless they are there already.
  void include(std::string_view text);

  void set(std::string parameter, int64_t value);
  void set_real(std::string parameter, float value);
  // These add a parameter without a name, and give the expression that reads it.
  std::string integer(int64_t value);
  std::string real(float value);

  void read(std::string binding, Storage storage);
  void write(std::string binding, Storage storage);

  // The statements of the entry point, in the language that gpu/source.cc defines.
  std::string body;
  Grid grid;
  Family family = Family::kSimple;
  int64_t depth = 1;  // The length of the loop that a team shares.
  bool sums_in_half = false;

  std::string definitions;
  std::vector<Binding> bindings;
  std::vector<Parameter> parameters;

  std::string name;
  ir::PassInfo info;
};

}  // namespace twite::gpu
