#include "common/operator_use.h"

#include <fmt/format.h>

#include <algorithm>

namespace twite::cli {

void OperatorUse::add_node(int version, bool has_kernel) {
  ++nodes;
  min_version = std::min(min_version, version);
  max_version = std::max(max_version, version);
  is_supported &= has_kernel;
}

std::string OperatorUse::versions() const {
  return max_version > min_version ? fmt::format("{}-{}", min_version, max_version)
                                   : std::to_string(min_version);
}

std::string OperatorUse::caption(const std::string& name) const {
  return name + (is_custom ? " (custom)" : "") + (is_supported ? "" : " (not in twite)");
}

Json OperatorUse::json(const std::string& name) const {
  return Json::object({{"name", name},
                       {"nodes", nodes},
                       {"min_version", min_version},
                       {"max_version", max_version},
                       {"custom", is_custom},
                       {"supported", is_supported}});
}

}  // namespace twite::cli
