#pragma once

#include "base/arrays/strided_copy.h"

namespace twite {

// The fastest routine for the inner loops of a copy, which it may exchange.
StridedCopy::Routine choose_plane_copy(StridedCopy::Plane& plane);

}  // namespace twite
