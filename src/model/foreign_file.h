#pragma once

#include <string_view>

namespace twite {

// Says what a file without the .tflite identifier is instead, and what to do about it, in a clause
// such as "it is a gzip archive; unpack it first".
const char* describe_foreign_file(std::string_view bytes);

}  // namespace twite
