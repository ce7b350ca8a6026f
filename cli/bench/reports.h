// The forms in which `twite bench` gives its results.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bench/measurements.h"

namespace twite::cli {

inline constexpr std::pair<const char*, int> kPercentiles[] = {
    {"min", 0}, {"median", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

// `steps` may be empty.
void print_report(const Measurements& measurements, const std::vector<ProfiledStep>& steps);
std::string json_report(const Measurements& measurements, const std::vector<ProfiledStep>& steps);

// In the Trace Event format, which Perfetto opens.
std::string json_trace(const StepProfile& profile);
// Whether a file that starts like this was made by `json_trace`.
bool is_own_trace(std::string_view start);

}  // namespace twite::cli
