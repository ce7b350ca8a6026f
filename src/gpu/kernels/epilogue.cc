#include "gpu/kernels/epilogue.h"

#include <utility>

#include "gpu/kernels/functions.h"
#include "gpu/kernels/kernels.h"

namespace twite::gpu {
namespace {

// A finite number stays finite in float16. An attention mask would otherwise become infinite, and
// a row that is all masked NaN.
constexpr const char* kSaturate = R"(
vec4 saturated(vec4 x) {
  vec4 raised = larger(splat(-65504.0f), x);
  return choose(less(splat(3.402823466e38f), magnitude(x)), x, smaller(splat(65504.0f), raised));
}
)";

}  // namespace

void Epilogue::assign(std::string_view expression) { steps_ += format("value = {}; ", expression); }

void Epilogue::combine(const char* operation, float number) {
  assign(format("value {} {}", operation, kernel_.real(number)));
}

void Epilogue::combine(const char* operation, std::span<const float> channels) {
  assign(format("value {} {}(slice)", operation, bind(builder_.add_channels(channels))));
}

void Epilogue::combine(const char* first_operation, std::span<const float> first,
                       const char* second_operation, std::span<const float> second) {
  std::vector<float> both(first.begin(), first.end());
  both.resize(round_up(std::ssize(first), kLanes));
  both.insert(both.end(), second.begin(), second.end());
  const std::string load = bind(builder_.add_channels(both));
  assign(format("value {} {}(slice)", first_operation, load));
  assign(format("value {} {}(p.slices + slice)", second_operation, load));
}

// The order of the operands lets a NaN pass a clamp, and turns it into the lowest level.
void Epilogue::finish(const ir::Node& node) {
  if (!builder_[node.output()].is_bytes()) {
    assign(format("larger(splat({}), value)", kernel_.real(node.finish.clamp.min)));
    assign(format("smaller(splat({}), value)", kernel_.real(node.finish.clamp.max)));
    return;
  }
  const Rounding& rounding = node.finish.rounding;
  const auto limit = [&](int32_t level) {
    return kernel_.real(static_cast<float>(level - rounding.zero_point));
  };
  assign(format("larger(value, splat({}))", limit(rounding.min)));
  assign(format("round_even(smaller(value, splat({})))", limit(rounding.max)));
}

void Epilogue::apply(const ir::Node& node, int position) {
  if (node.as<ir::Lookup>()) return look_up(node);
  const ir::Value& input = builder_[node.inputs[position]];
  if (input.is_bytes()) combine("*", input.quantization.scale);
  if (const auto* unary = node.as<ir::Unary>()) {
    steps_ += "{ vec4 x = value; ";
    assign(formula_in(kernel_, ir::info_of(unary->kind)));
    steps_ += "} ";
  } else {
    apply_binary(node, position);
  }
  if (builder_[node.output()].is_bytes()) combine("*", node.finish.rounding.multiplier);
  finish(node);
}

void Epilogue::apply_binary(const ir::Node& node, int position) {
  const ir::ValueId id = node.inputs[1 - position];
  std::string other = operand(id, builder_[node.output()].shape);
  if (builder_[id].is_bytes()) other += " * " + kernel_.real(builder_[id].quantization.scale);
  steps_ += format("{ vec4 a = {}; vec4 b = {}; ", position == 0 ? "value" : other,
                   position == 0 ? other : "value");
  assign(formula_in(kernel_, ir::info_of(node.as<ir::Binary>()->kind)));
  steps_ += "} ";
}

// The table is rotated by the zero point, so that the low byte of a stored level indexes it.
void Epilogue::look_up(const ir::Node& node) {
  const std::array<uint8_t, 256>& bytes = node.as<ir::Lookup>()->table;
  const ir::Value& output = builder_[node.output()];
  const int zero_point = builder_[node.inputs[0]].quantization.zero_point;
  Constant table(Format::kWord, bytes.size());
  for (int i = 0; i < bytes.size(); ++i) {
    const float level = element_of(std::as_bytes(std::span(bytes)).data(), output.type,
                                   static_cast<uint8_t>(i + zero_point));
    table.set(i, level - zero_point_of(output));
  }
  const std::string load = bind(builder_.add_constant(std::move(table)));
  const auto entry = [&](const char* lane) {
    return format("float_from_bits({}(to_int(value.{}) & 255))", load, lane);
  };
  assign(format("make4({}, {}, {}, {})", entry("x"), entry("y"), entry("z"), entry("w")));
}

std::string Epilogue::operand(ir::ValueId id, const Shape& shape) {
  const ir::Value& value = builder_[id];
  if (value.constant && value.shape.size() == 1) {
    const float number = element_of(value.constant.get(), value.type, 0) - zero_point_of(value);
    return format("splat({})", kernel_.real(number));
  }
  std::string pixel = value.pixels() == 1 ? "0" : "pixel";
  if (value.pixels() > 1 && value.pixels() < shape.size(0, shape.rank() - 1)) {
    const ir::Repetition repetition = *ir::repetition_of(value.shape, shape);
    pixel += " / " + kernel_.integer(repetition.run);
    pixel += " % " + kernel_.integer(repetition.period);
  }
  const bool stands_for_all_channels =
      value.channels() == 1 && shape.rank() > 0 && shape.back() > 1;
  return format(stands_for_all_channels ? "{}({}).xxxx" : "{}({} * p.slices + slice)",
                bind(builder_.storage_of(id)), pixel);
}

void Epilogue::store(ir::ValueId id) {
  const Storage target = builder_.storage_of(id);
  if (target.format == Format::kHalf4 && !builder_[id].is_bytes()) {
    kernel_.include(kSaturate);
    assign("saturated(value)");
  }
  kernel_.write("target", target);
  kernel_.set("channels", builder_[id].channels());
  kernel_.set("slices", slices_of(builder_[id].channels()));
  assign("choose(lanes_below(p.channels - slice * 4), value, ZERO)");
  kernel_.define("FINISH", "{ " + steps_ + "store_target(pixel * p.slices + slice, value); }");
}

void Epilogue::complete(const Chain& chain) {
  for (size_t i = 1; i < chain.size(); ++i) {
    apply(*chain[i], chain[i]->inputs[0] == chain[i - 1]->output() ? 0 : 1);
  }
  store(chain.back()->output());
  builder_.add(std::move(kernel_), chain);
}

std::string Epilogue::bind(Storage storage) {
  const std::string name = format("operand{}", kernel_.bindings.size());
  kernel_.read(name, storage);
  return "load_" + name;
}

// Such a chain is an epilogue and nothing else.
void add_elementwise(PlanBuilder& builder, const Chain& chain) {
  const ir::Node& node = *chain.front();
  const ir::Value& output = builder[node.output()];
  Kernel kernel{"  int pixel = first_pixel, slice = first_slice;\n  vec4 value;\n  FINISH\n",
                grid_of(output)};
  Epilogue epilogue(builder, kernel);
  epilogue.assign(epilogue.operand(node.inputs[0], output.shape));
  epilogue.apply(node, 0);
  epilogue.complete(chain);
}

}  // namespace twite::gpu
