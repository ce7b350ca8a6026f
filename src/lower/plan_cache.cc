#include "lower/plan_cache.h"

#include <algorithm>
#include <utility>

namespace twite::lower {

const Plan* PlanCache::find(const Key& key) const {
  const auto found = plans_.find(key);
  return found == plans_.end() ? nullptr : &found->second;
}

const Plan& PlanCache::add(const Key& key, Plan plan) {
  // Weights are packed anew only while a plan is made, which outdates all the others at once.
  if (!entries_.empty() && !entries_.front()->second.executable->is_current()) clear();
  while (!entries_.empty() && (size() >= kMaxPlans || bytes_ + plan.bytes > kMaxBytes)) evict_one();
  // Room comes first, so that a failed allocation leaves the two lists alike.
  if (entries_.size() == entries_.capacity()) entries_.reserve(2 * entries_.size() + 1);
  entries_.push_back(plans_.emplace(key, std::move(plan)).first);
  bytes_ += entries_.back()->second.bytes;
  return entries_.back()->second;
}

void PlanCache::clear() {
  entries_.clear();
  plans_.clear();
  bytes_ = 0;
}

void PlanCache::evict_one() {
  std::swap(entries_[random_() % entries_.size()], entries_.back());
  bytes_ -= entries_.back()->second.bytes;
  plans_.erase(entries_.back());
  entries_.pop_back();
}

}  // namespace twite::lower
