#pragma once

// The rewrites that need no shapes, and so are done once for a model. Those that do are in
// ir/passes/.

#include "lower/region.h"

namespace twite::lower {

// Applies the two below, drops what they leave unread, and settles the phases.
void rewrite(Region& region);

// Each expects settled phases.
void keep_halves_wide(Region& region);
void gather_before_dequantizing(Region& region);

// For one step of a loop. Its first `carried` inputs are its first outputs of the step before.

// The result fails to prepare unless each row is one, so a loop must be able to do without it.
void recognize_row_replacements(Region& step);
// Takes out of `step` the work that is the same each time, and gives it as a region with the same
// inputs. Its outputs become further inputs of `step`.
Region hoist_invariants(Region& step, int carried);

}  // namespace twite::lower
