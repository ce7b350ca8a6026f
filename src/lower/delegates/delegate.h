#pragma once

// The one adapter between back ends and the delegate protocol. To the runtime, the CPU and the GPU
// are delegates like anyone else's.

#include "lower/delegates/claims.h"
#include "lower/target.h"

namespace twite::lower {

class Delegate : public TfLiteDelegate, public Target {
 public:
  struct Identity {
    const char* kernel_name;
    int kernel_version;
  };

  Delegate(const Delegate&) = delete;
  Delegate& operator=(const Delegate&) = delete;

  static Delegate& of(const TfLiteDelegate* delegate) {
    return *static_cast<Delegate*>(delegate->data_);
  }

  // The nodes that it would take from a subgraph.
  Result<Claims> claim(TfLiteContext* subgraph);

 protected:
  Delegate(Identity identity, ClaimPolicy policy, int64_t flags);

  virtual bool is_enabled(TfLiteContext* /*subgraph*/) const { return true; }

 private:
  static TfLiteStatus prepare(TfLiteContext* subgraph, TfLiteDelegate* delegate);
  Status replace_nodes_of(TfLiteContext* subgraph);
  static void* create_replacement(TfLiteContext* subgraph, const char* params, size_t length);

  Identity identity_;
  ClaimPolicy policy_;
};

}  // namespace twite::lower
