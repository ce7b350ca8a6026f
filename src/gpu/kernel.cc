#include "gpu/kernel.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/format.h"

namespace twite::gpu {

void Kernel::define(std::string_view macro, std::string_view text) {
  std::string line = format("#define {} {}", macro, text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  definitions.append(line).append("\n");
}

void Kernel::include(std::string_view text) {
  if (definitions.find(text) == std::string::npos) definitions += text;
}

void Kernel::set(std::string parameter, int64_t value) {
  parameters.push_back({std::move(parameter), false, static_cast<uint32_t>(value)});
}

void Kernel::set_real(std::string parameter, float value) {
  parameters.push_back({std::move(parameter), true, std::bit_cast<uint32_t>(value)});
}

std::string Kernel::integer(int64_t value) {
  set(format("n{}", parameters.size()), value);
  return "p." + parameters.back().name;
}

std::string Kernel::real(float value) {
  set_real(format("r{}", parameters.size()), value);
  return "p." + parameters.back().name;
}

void Kernel::read(std::string binding, Storage storage) {
  bindings.push_back({std::move(binding), storage, false});
}

void Kernel::write(std::string binding, Storage storage) {
  bindings.push_back({std::move(binding), storage, true});
}

}  // namespace twite::gpu
