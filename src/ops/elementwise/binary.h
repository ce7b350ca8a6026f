#pragma once

#include <array>
#include <cstdint>

#include "ops/conversion/codec.h"
#include "ops/dispatch.h"
#include "ops/elementwise/broadcast.h"
#include "ops/elementwise/map.h"
#include "ops/operator.h"

namespace twite::ops {

// The loops of one function of two values. Other types are widened as `computed_type` says.
struct BinaryLoops {
  TypeSet types;
  void (*run)(TfLiteType type, const void* a, const void* b, void* out, int64_t count);
};

template <class Function, class... Ts>
inline constexpr BinaryLoops kLoops = {
    {kTypeOf<Ts>...}, [](TfLiteType type, const void* a, const void* b, void* out, int64_t count) {
      for_type<Ts...>(type, [&]<class T>() {
        using Out = decltype(Function{}(T{}, T{}));
        map(static_cast<Out*>(out), count, Function{}, static_cast<const T*>(a),
            static_cast<const T*>(b));
      });
    }};

// Combines two inputs of one type, or two quantized ones, with broadcasting. Chunk by chunk, it
// lines both up, converts them to the computed type, and hands them to `combine`.
class Binary : public Kernel {
 public:
  explicit Binary(const BinaryLoops* loops) : loops_(*loops) {}

  Status eval(const Node& node) override;

 protected:
  // Checks the inputs, and gives the output its shape and `type`.
  Status prepare_shapes(const Node& node, TfLiteType type);
  // With `levels`, the inputs become real values. Otherwise their quantization is ignored.
  Status prepare_decoders(const Node& node, bool levels);

  // Turns at most a chunk of computed values into the output's elements.
  virtual Status combine(const void* a, const void* b, int64_t count, void* out) const = 0;

  void apply(const void* a, const void* b, int64_t count, void* out) const {
    loops_.run(computed_, a, b, out, count);
  }
  TfLiteType computed() const { return computed_; }
  BroadcastCursor& cursor(int input) { return cursors_[input]; }

 private:
  const BinaryLoops& loops_;
  TfLiteType computed_ = kTfLiteNoType;
  std::array<BroadcastCursor, 2> cursors_;
  std::array<Decoder, 2> decoders_;
};

}  // namespace twite::ops
