// Works out what to run the model on, from the files and folders of the command line.
#pragma once

#include <string>
#include <vector>

#include "feed/input_spec.h"

namespace twite::cli {

struct Case {
  // One for each of the model's inputs.
  std::vector<std::string> files;
  // The one of them that stands for the case, and its path inside the folder that it was found in.
  std::string title;
  std::string short_name;
  // Why it cannot be run, if that is known from the start.
  std::string error;
};

struct Cases {
  std::vector<Case> list;
  // Whether there are several, or the command line names a folder and so could have given several.
  bool is_batch = false;
};

// `paths` holds any number of groups, with a path for each input. Within a group, the files of
// folders are paired by name and the others stay the same. In the folders of `results`, searches
// pass over what twite has written.
Cases list_cases(const std::vector<std::string>& paths, const std::vector<InputSpec>& inputs,
                 const std::vector<std::string>& results);

}  // namespace twite::cli
