// Counts an interpreter's large allocations against its limit. The budget in force is that of the
// interpreter that the thread is working for, so code that allocates need not be handed one.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace twite {

struct MemoryBudget {
  std::atomic<uint64_t> limit = 0;  // Zero for the machine's memory.
  std::atomic<uint64_t> used = 0;
};

class PastMemoryLimit final : public std::bad_alloc {
 public:
  PastMemoryLimit(uint64_t wanted, uint64_t used, uint64_t limit);
  const char* what() const noexcept override { return message_; }

 private:
  char message_[224] = {};
};

// Puts a budget in force on this thread for as long as it exists. `budget` must outlast it.
class BudgetScope {
 public:
  explicit BudgetScope(const std::shared_ptr<MemoryBudget>& budget);
  BudgetScope(const BudgetScope&) = delete;
  BudgetScope& operator=(const BudgetScope&) = delete;
  ~BudgetScope();

 private:
  const std::shared_ptr<MemoryBudget>* outer_;
};

// Stands beside an allocation, and holds its size of the budget in force, if there is one. It may
// outlive the interpreter. Past the limit it throws PastMemoryLimit.
class Charge {
 public:
  Charge() = default;
  explicit Charge(uint64_t bytes) { resize(bytes); }
  Charge(Charge&& other) noexcept;
  Charge& operator=(Charge&& other) noexcept;
  ~Charge();

  // On failure the old amount stays.
  void resize(uint64_t bytes);

 private:
  std::shared_ptr<MemoryBudget> budget_;
  uint64_t bytes_ = 0;
};

// Throws as Charge does, if `bytes` alone are past the limit. It refuses a huge tensor early,
// before work in proportion to its size.
void require_possible(uint64_t bytes);

}  // namespace twite
