#include "api/session/arguments.h"

#include <algorithm>

#include "base/shape.h"
#include "model/tensor_type.h"
#include "runtime/tensor_table.h"
#include "tensorflow/lite/string_util.h"

namespace twite::session {
namespace {

Shape shape_of(const std::vector<int>& dims) {
  return {dims.data(), static_cast<int>(dims.size())};
}

std::string list_inputs(const SessionSignature& signature) {
  std::string list;
  for (const SessionTensor& input : signature.inputs) {
    list += format("{}'{}' ({} {})", list.empty() ? "" : ", ", input.name, input.type,
                   shape_of(input.shape));
  }
  return list.empty() ? "no inputs" : list;
}

Result<size_t> position_of(const SessionSignature& signature, const std::string& name) {
  for (const auto field : {&SessionTensor::name, &SessionTensor::tensor_name}) {
    for (size_t i = 0; i < signature.inputs.size(); ++i) {
      if (signature.inputs[i].*field == name) return i;
    }
  }
  return invalid("There is no input named '{}'. The model takes {}.", name, list_inputs(signature));
}

Status check_type(const SessionTensor& expected, TfLiteType given, bool quantizes) {
  const bool can_quantize =
      given == kTfLiteFloat32 && kQuantized.contains(expected.type) && expected.scale > 0;
  TWITE_REQUIRE(given == expected.type || (can_quantize && quantizes),
                "Input '{}' takes {}, but was given {}.{}", expected.name, expected.type, given,
                can_quantize ? " The option quantize converts real numbers." : "");
  return {};
}

bool fits(Ints expected, Ints given) {
  return std::equal(expected.begin(), expected.end(), given.begin(), given.end(),
                    [](int declared, int dim) { return declared == dim || declared == -1; });
}

Status check_shape(const SessionTensor& expected, const std::vector<int>& given) {
  if (fits(expected.shape, given)) return {};
  const bool is_batch = !given.empty() && !expected.shape.empty() && expected.shape[0] == 1 &&
                        fits(Ints(expected.shape).subspan(1), Ints(given).subspan(1));
  return invalid("Input '{}' has the shape {}, but was given {}.{}", expected.name,
                 shape_of(expected.shape), shape_of(given),
                 is_batch ? " Use map to run a batch through it." : "");
}

Status check_size(const SessionTensor& expected, const SessionInput& input) {
  TWITE_REQUIRE(input.data || input.bytes == 0, "Input '{}' was given no data.", expected.name);
  TWITE_REQUIRE(input.shape.size() <= kMaxRank && shape_of(input.shape).validate().ok(),
                "Input '{}' was given the impossible shape {}.", expected.name,
                shape_of(input.shape));
  if (input.type == kTfLiteString) {
    const TfLiteTensor strings = {.type = kTfLiteString,
                                  .data = {.data = const_cast<void*>(input.data)},
                                  .bytes = input.bytes};
    const int count = tflite::GetStringCount(&strings);
    TWITE_REQUIRE(count == shape_of(input.shape).size(),
                  "Input '{}' was given {} strings for the shape {}.", expected.name, count,
                  shape_of(input.shape));
    return {};
  }
  TWITE_ASSIGN(const size_t bytes, bytes_for(input.type, input.shape));
  TWITE_REQUIRE(input.bytes == bytes, "Input '{}' was given {} bytes, but {} {} takes {}.",
                expected.name, input.bytes, input.type, shape_of(input.shape), bytes);
  return {};
}

bool lacks_batch_axis(const SessionTensor& expected, const SessionInput& input) {
  return input.shape.size() + 1 == expected.shape.size() &&
         (expected.shape[0] == 1 || expected.shape[0] == -1);
}

}  // namespace

Result<std::vector<Argument>> match_inputs(const SessionSignature& signature,
                                           const std::vector<SessionInput>& inputs,
                                           const SessionRunOptions& options, BatchAxis batch_axis) {
  TWITE_REQUIRE(inputs.size() == signature.inputs.size(), "Got {} input{}, but the model takes {}.",
                inputs.size(), inputs.size() == 1 ? "" : "s", list_inputs(signature));
  std::vector<Argument> arguments(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const SessionInput& input = inputs[i];
    size_t position = i;
    if (!input.name.empty()) {
      TWITE_ASSIGN(position, position_of(signature, input.name));
    }
    const SessionTensor& expected = signature.inputs[position];
    Argument& argument = arguments[position];
    TWITE_REQUIRE(argument.input == nullptr, "Input '{}' was given twice.", expected.name);
    argument = {&input, input.shape};
    if (batch_axis == BatchAxis::kOptional && lacks_batch_axis(expected, input)) {
      argument.shape.insert(argument.shape.begin(), 1);
    }
    TWITE_TRY(check_type(expected, input.type, options.quantize));
    if (!options.resize) TWITE_TRY(check_shape(expected, argument.shape));
    TWITE_TRY(check_size(expected, input));
  }
  return arguments;
}

std::vector<Argument> zero_arguments(const SessionSignature& signature) {
  std::vector<Argument> arguments;
  for (const SessionTensor& input : signature.inputs) {
    std::vector<int>& shape = arguments.emplace_back(Argument{nullptr, input.shape}).shape;
    std::replace(shape.begin(), shape.end(), -1, 1);
  }
  return arguments;
}

bool has_open_dimension(const SessionSignature& signature) {
  return std::any_of(signature.inputs.begin(), signature.inputs.end(), [](const auto& input) {
    return std::count(input.shape.begin(), input.shape.end(), -1) > 0;
  });
}

}  // namespace twite::session
