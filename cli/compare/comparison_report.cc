// The text and the JSON of `twite compare`.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "common/table.h"
#include "common/text.h"
#include "compare/comparison.h"

namespace twite::cli {
namespace {

using Cause = Divergence::Cause;

std::string briefly(const Difference& difference) {
  if (difference.is_none()) return "same";
  if (difference.base_shape != difference.other_shape) return "shape";
  if (difference.must_be_equal) return std::to_string(difference.differing) + " differ";
  if (difference.steps > 0 && std::isfinite(difference.steps)) {
    return counted(static_cast<size_t>(difference.steps), "step");
  }
  return rounded(difference.relative, 2);
}

std::string evidence(const Comparison& comparison, TfLiteType type) {
  const Difference& difference = comparison.divergence->difference;
  const auto both = [&](const std::string& ours, const std::string& theirs) {
    return ours + " on " + comparison.base + " and " + theirs + " on " + comparison.other + ".";
  };
  if (difference.base_shape != difference.other_shape) {
    return "It is " +
           both(describe(type, difference.base_shape), describe(type, difference.other_shape));
  }
  if (type == kTfLiteString) return "Its text differs.";
  return fmt::format("{} of {} differ. The farthest apart, number {}, is {}", difference.differing,
                     counted(difference.count, "value"), difference.position,
                     both(rounded(difference.base_value, 7), rounded(difference.other_value, 7)));
}

std::vector<std::string> verdict(const Comparison& comparison) {
  const auto& [model, base, other, is_random, tolerance, layers, outputs, divergence] = comparison;
  if (!divergence) {
    const bool is_same =
        std::all_of(layers.begin(), layers.end(),
                    [](auto& x) { return x.accumulated.is_none(); }) &&
        std::all_of(outputs.begin(), outputs.end(), [](auto& y) { return y.difference.is_none(); });
    return {is_same ? "No layer diverges: the two paths give the same values throughout."
                    : "No layer diverges, and the outputs agree, within " + rounded(tolerance, 3) +
                          "."};
  }
  if (divergence->cause == Cause::kOutput) {
    return {fmt::format("No layer diverges, but output {} does.", divergence->index),
            evidence(comparison, outputs[divergence->index].type)};
  }
  const Layer& layer = layers[divergence->index].layer;
  std::vector<std::string> lines = {"The first layer that diverges is node " +
                                        std::to_string(layer.node) + " (" + layer.operator_name +
                                        "), in tensor '" + layer.name + "'.",
                                    evidence(comparison, layer.type)};
  if (divergence->cause == Cause::kAccumulation) {
    lines.emplace_back(
        "No layer is wrong on its own: small differences add up, and reach the outputs.");
  } else if (divergence->cause == Cause::kFusion) {
    lines.emplace_back("It diverges only when it is fused with the nodes before it.");
  }
  return lines;
}

std::vector<Row> layer_rows(const Comparison& comparison) {
  std::vector<Row> rows = {{"", "node", "operator", "result", "own", "accumulated"}};
  const std::optional<Divergence>& divergence = comparison.divergence;
  for (size_t i = 0; i < comparison.layers.size(); ++i) {
    const auto& [layer, is_left, accumulated, own] = comparison.layers[i];
    const bool is_first =
        divergence && divergence->cause != Cause::kOutput && divergence->index == i;
    const bool is_off = own.value_or(accumulated).exceeds(comparison.tolerance);
    rows.push_back({is_first ? ">" : "", std::to_string(layer.node), layer.operator_name,
                    describe(layer.type, accumulated.base_shape), own ? briefly(*own) : "-",
                    briefly(accumulated),
                    joined({is_first ? "first to diverge"
                            : is_off ? "diverges"
                                     : "",
                            is_left ? "left to cpu" : ""})});
  }
  return rows;
}

Json difference_json(const Difference& difference, double tolerance) {
  Json json = Json::object({{"diverges", difference.exceeds(tolerance)},
                            {"count", difference.count},
                            {"differing", difference.differing},
                            {"largest", difference.largest},
                            {"relative", difference.relative}});
  if (difference.steps > 0) json.set("steps", difference.steps);
  if (difference.base_shape != difference.other_shape) {
    json.set("other_shape", difference.other_shape);
  } else if (!difference.is_none()) {
    json.set("position", difference.position)
        .set("base_value", difference.base_value)
        .set("other_value", difference.other_value);
  }
  return json;
}

Json layer_json(const Layer& layer) {
  return Json::object({{"node", layer.node},
                       {"operator", layer.operator_name},
                       {"tensor", layer.tensor},
                       {"name", layer.name},
                       {"type", type_name(layer.type)}});
}

Json divergence_json(const Comparison& comparison) {
  constexpr const char* kCauses[] = {"layer", "accumulation", "fusion", "output"};
  if (!comparison.divergence) return {};
  const auto& [cause, index, difference] = *comparison.divergence;
  Json json = cause == Cause::kOutput ? Json::object({{"output", index}})
                                      : layer_json(comparison.layers[index].layer);
  return json.set("cause", kCauses[static_cast<int>(cause)])
      .set("difference", difference_json(difference, comparison.tolerance));
}

}  // namespace

void print_comparison(const Comparison& comparison) {
  std::puts(printable(comparison.model + ": " + comparison.other + " against " + comparison.base +
                      (comparison.has_random_inputs ? ", on random inputs" : ""))
                .c_str());
  std::puts("\nThe largest difference in each layer, as a share of its largest value");
  print_table("lrllrrl", layer_rows(comparison));
  std::vector<Row> outputs;
  for (const auto& [name, type, difference] : comparison.outputs) {
    outputs.push_back({name, describe(type, difference.base_shape), briefly(difference),
                       difference.exceeds(comparison.tolerance) ? "diverges" : ""});
  }
  std::puts("\nOutputs, with the layers fused as in a program");
  print_table("llrl", outputs);
  std::puts("");
  for (const std::string& line : verdict(comparison)) std::puts(printable(line).c_str());
}

Json comparison_as_json(const Comparison& comparison) {
  const double tolerance = comparison.tolerance;
  Json layers = Json::array();
  for (const auto& [layer, is_left, accumulated, own] : comparison.layers) {
    layers.push(layer_json(layer)
                    .set("shape", accumulated.base_shape)
                    .set("left_to_cpu", is_left)
                    .set("own", own ? difference_json(*own, tolerance) : Json())
                    .set("accumulated", difference_json(accumulated, tolerance)));
  }
  Json outputs = Json::array();
  for (const auto& [name, type, difference] : comparison.outputs) {
    outputs.push(Json::object({{"name", name},
                               {"type", type_name(type)},
                               {"shape", difference.base_shape},
                               {"difference", difference_json(difference, tolerance)}}));
  }
  return Json::object({{"model", comparison.model},
                       {"base", comparison.base},
                       {"with", comparison.other},
                       {"random_inputs", comparison.has_random_inputs},
                       {"tolerance", tolerance},
                       {"first_divergence", divergence_json(comparison)},
                       {"outputs", outputs},
                       {"layers", layers}});
}

}  // namespace twite::cli
