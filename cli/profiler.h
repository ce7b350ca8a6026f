#pragma once

#include "measurements.h"
#include "runner.h"

namespace twite::cli {

// Runs the model `runs` times and times each step.
Profile profile(Runner& runner, int runs, int threads);

}  // namespace twite::cli
