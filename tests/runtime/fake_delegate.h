#pragma once

#include <optional>

#include "net.h"

namespace twite::testing {

inline constexpr int64_t kStatic = kTfLiteDelegateFlagsNone;
inline constexpr int64_t kDynamic = kTfLiteDelegateFlagsAllowDynamicTensors;

// What a fake delegate's kernel writes to its outputs.
inline constexpr float kDelegated = 100;

struct GroupSeen {
  List nodes;
  List inputs;
  List outputs;

  bool operator==(const GroupSeen&) const = default;
  friend void PrintTo(const GroupSeen& group, std::ostream* out);
};

// A classic delegate that records what the runtime asks of it. Declare it before its interpreter.
class FakeDelegate {
 public:
  // Without a list, it claims the whole plan.
  explicit FakeDelegate(int64_t flags = kStatic, std::optional<List> claims = std::nullopt);
  FakeDelegate(const FakeDelegate&) = delete;

  TfLiteDelegate* get() { return &raw_; }
  TfLiteStatus claim(TfLiteContext* context);
  // Adds callbacks under which the data behind a handle is the handle's number.
  void support_buffer_handles();

  std::optional<List> claims;
  std::function<TfLiteStatus(TfLiteContext*)> prepare;  // `claim`, unless a test replaces it.
  Step kernel_prepare = copy_shape;
  Step kernel_invoke;
  bool kernel_init_fails = false;

  List prepared_subgraphs;
  std::vector<GroupSeen> groups;  // Of all kernels so far.
  int live_kernels = 0;
  int kernel_prepares = 0;
  List copied_handles;
  List freed_handles;
  int copies_to_handles = 0;
  Log* log = nullptr;

 private:
  static TfLiteRegistration registration();

  TfLiteDelegate raw_ = {};
};

}  // namespace twite::testing
