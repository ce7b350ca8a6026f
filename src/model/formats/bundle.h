// Finds the models in a zip archive and in the archives inside it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/formats/zip.h"

namespace twite {

struct BundledModel {
  std::string name;  // With those of the archives around it, as a path.
  ZipEntry entry;
  // Of the bytes that `entry` points into, if any were expanded.
  std::shared_ptr<const char> owner;
};

Result<std::vector<BundledModel>> find_models(std::string_view bundle, const Inflate& inflate);

// "'a.tflite', 'b.tflite'". Of a long list, it gives only the start.
std::string quote_names(const std::vector<BundledModel>& models);

}  // namespace twite
