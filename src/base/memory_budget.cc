#include "base/memory_budget.h"

#include <cinttypes>
#include <cstdio>
#include <utility>

#include "base/limits.h"
#include "base/platform/machine.h"

namespace twite {
namespace {

thread_local const std::shared_ptr<MemoryBudget>* budget_in_force = nullptr;

uint64_t limit_of(const MemoryBudget& budget) {
  const uint64_t limit = budget.limit.load(std::memory_order_relaxed);
  return limit != 0 ? limit : usable_memory_bytes();
}

void take(MemoryBudget& budget, uint64_t bytes) {
  const uint64_t limit = limit_of(budget);
  uint64_t used = budget.used.load(std::memory_order_relaxed);
  do {
    if (bytes > limit || used > limit - bytes) throw PastMemoryLimit(bytes, used, limit);
  } while (!budget.used.compare_exchange_weak(used, used + bytes, std::memory_order_relaxed));
}

}  // namespace

PastMemoryLimit::PastMemoryLimit(uint64_t wanted, uint64_t used, uint64_t limit) {
  std::snprintf(message_, sizeof(message_),
                "Out of memory: %" PRIu64 " bytes are needed beside the %" PRIu64
                " in use, and the limit 'memory' is %" PRIu64 "; %s.",
                wanted, used, limit, kHowToRaiseLimit);
}

BudgetScope::BudgetScope(const std::shared_ptr<MemoryBudget>& budget)
    : outer_(std::exchange(budget_in_force, &budget)) {}

BudgetScope::~BudgetScope() { budget_in_force = outer_; }

Charge::Charge(Charge&& other) noexcept
    : budget_(std::move(other.budget_)), bytes_(std::exchange(other.bytes_, 0)) {}

Charge& Charge::operator=(Charge&& other) noexcept {
  Charge taken(std::move(other));
  std::swap(budget_, taken.budget_);
  std::swap(bytes_, taken.bytes_);
  return *this;
}

Charge::~Charge() {
  if (budget_) budget_->used.fetch_sub(bytes_, std::memory_order_relaxed);
}

void Charge::resize(uint64_t bytes) {
  if (!budget_ && budget_in_force) budget_ = *budget_in_force;
  if (!budget_) return;
  if (bytes > bytes_) {
    take(*budget_, bytes - bytes_);
  } else {
    budget_->used.fetch_sub(bytes_ - bytes, std::memory_order_relaxed);
  }
  bytes_ = bytes;
}

void require_possible(uint64_t bytes) {
  if (!budget_in_force) return;
  const MemoryBudget& budget = **budget_in_force;
  const uint64_t limit = limit_of(budget);
  if (bytes > limit) throw PastMemoryLimit(bytes, budget.used, limit);
}

}  // namespace twite
