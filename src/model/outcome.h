#pragma once

#include <utility>

#include "base/guard.h"
#include "twite/outcome.h"

namespace twite {

// Gives what `work` returns to a caller of the public API, to whom no exception may pass.
template <class T, class Work>
Outcome<T> outcome_of(const Work& work) {
  Result<T> result = guarded(work);
  if (result.ok()) return {*std::move(result)};
  return {{}, copy_message(result.message())};
}

}  // namespace twite
