#include "base/deadline.h"

#include <chrono>

#include "base/limits.h"

namespace twite {
namespace {

thread_local const DeadlineScope* earliest_deadline = nullptr;

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

DeadlineScope::DeadlineScope(double seconds) : outer_(earliest_deadline), seconds_(seconds) {
  if (seconds == 0) return;
  end_ = monotonic_seconds() + seconds;
  if (outer_ == nullptr || end_ < outer_->end_) earliest_deadline = this;
}

DeadlineScope::~DeadlineScope() { earliest_deadline = outer_; }

bool is_past_deadline() {
  return earliest_deadline != nullptr && monotonic_seconds() > earliest_deadline->end_;
}

Status check_deadline() {
  TWITE_REQUIRE_OR(!is_past_deadline(),
                   cancelled("The deadline has passed: the limit 'seconds' is {}; {}.",
                             earliest_deadline->seconds_, kHowToRaiseLimit));
  return {};
}

}  // namespace twite
