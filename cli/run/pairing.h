#pragma once

#include <string>
#include <vector>

namespace twite::cli {

struct FolderFiles {
  std::string folder;
  std::vector<std::string> paths;  // Each starts with the folder.
};

// The files of `other`, in the order of those of `leading` with the same paths inside their folder.
// Extensions count only where they have to. Throws unless each file has one partner.
std::vector<std::string> pair_by_name(const FolderFiles& leading, const FolderFiles& other);

}  // namespace twite::cli
