// SELECT and SELECT_V2.

#include "ops/dispatch.h"
#include "ops/elementwise/broadcast.h"
#include "ops/operator.h"
#include "ops/real_valued.h"

namespace twite::ops {
namespace {

class Select final : public Kernel {
 public:
  explicit Select(bool vector_picks_rows) : vector_picks_rows_(vector_picks_rows) {}

  Status prepare(const Node& node) override {
    const Tensor x = node.input(1);
    TWITE_TRY(node.input(0).expect_type(kBool, "the condition"));
    TWITE_TRY(node.input(2).expect_type({x.type()}, "the third input"));
    std::array<Shape, 3> shapes = {node.input(0).shape(), x.shape(), node.input(2).shape()};
    TWITE_ASSIGN(const Shape of_values, broadcast(shapes[1], shapes[2]));
    if (vector_picks_rows_ && shapes[0].rank() == 1) {
      shapes[0].append(Shape::filled(of_values.rank() - 1, 1));
    }
    TWITE_ASSIGN(const Shape shape, broadcast(shapes[0], of_values));
    // Converters write a scalar as [] or as [1], and the file says which one the output is.
    const bool keeps_shape = shape.size() == 1 && node.output().shape().size() == 1;
    TWITE_TRY(node.set_output(0, x.type(), keeps_shape ? node.output().shape() : shape));
    for (int i = 0; i < 3; ++i) cursors_[i] = BroadcastCursor(shapes[i], shape);
    return {};
  }

  Status eval(const Node& node) override {
    const Tensor output = node.output();
    std::array<Chunk, 3> buffers;
    for_chunks(output.size(), [&](int64_t first, int64_t length) {
      const auto read = [&](int i) { return cursors_[i].read(node.input(i), length, buffers[i]); };
      const auto* condition = static_cast<const uint8_t*>(read(0));
      const std::array<const void*, 2> choices = {read(2), read(1)};
      for_width(type_bytes(output.type()), [&]<class T>() {
        T* out = output.data<T>() + first;
        for (int64_t i = 0; i < length; ++i) {
          out[i] = static_cast<const T*>(choices[condition[i] != 0 ? 1 : 0])[i];
        }
      });
    });
    return {};
  }

 private:
  bool vector_picks_rows_;
  // A whole walk leaves them at the start.
  std::array<BroadcastCursor, 3> cursors_;
};

}  // namespace

extern const Operator kSelect = {.create = real_valued<kMovesLevels<1, 2>, Select, true>,
                                 .inputs = 3,
                                 .elements = Elements::kCopied,
                                 .types = kWholeByteTypes,
                                 .typed_input = 1,
                                 .note = "A condition of rank 1 chooses along the first axis."};
extern const Operator kSelectV2 = {.create = real_valued<kMovesLevels<1, 2>, Select, false>,
                                   .inputs = 3,
                                   .elements = Elements::kCopied,
                                   .types = kWholeByteTypes,
                                   .typed_input = 1};

}  // namespace twite::ops
