// All that `twite run` has to say about one case, and the forms in which it says so.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/cases.h"
#include "run/destinations.h"
#include "run/findings.h"
#include "run/outputs.h"

namespace twite::cli {

struct Result {
  // For a sound, their mean over the windows.
  std::vector<Output> outputs;
  Findings findings;
  // Of the upright picture, in pixels. Boxes are given as shares if there is none.
  std::optional<Size> picture;
  // For a sound, each with its findings.
  std::vector<Window> windows;
  std::vector<Findings> window_findings;
  // About the inputs and the findings, each worded to follow "assumed".
  std::vector<std::string> assumed;
  // What was written, with the caption of each output.
  Destinations::Paths written;
  std::vector<std::string> written_captions;

  Box in_pixels(const Box& box) const {
    const Size size = picture.value_or(Size{1, 1});
    return {box.left * size.width, box.top * size.height, box.right * size.width,
            box.bottom * size.height};
  }
};

void print_result(const Result& result);

// Each is one line.
void print_json_result(const Case& one, const Result& result);
void print_json_failure(const Case& one, const std::string& error);

}  // namespace twite::cli
