#pragma once

// Files that hold executable code, and so must be the user's alone.

#include <string>
#include <string_view>

#include "base/status.h"

namespace twite {

// Fails for a link, and for a file that anyone else owns or may write.
Result<std::string> read_private_file(const std::string& path);

// As `replace_cache_file` does. The directory is made if need be, with its parents.
Status write_private_file(const std::string& directory, const std::string& name,
                          std::string_view magic, std::string_view contents);

}  // namespace twite
