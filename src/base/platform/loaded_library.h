#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace twite {

// A shared library of this process, or its program.
class LoadedLibrary {
 public:
  static std::optional<LoadedLibrary> containing(const void* address);
  // The one that twite is part of.
  static std::optional<LoadedLibrary> of_twite();
  // Whether `address` lies in that one. It allocates nothing.
  static bool is_in_twite(const void* address);

  // What it exports under `name`, or null.
  void* own_symbol(const char* name) const;
  // The same, or else what the libraries that it links export.
  void* linked_symbol(const char* name) const;

  // The dynamic linker binds a name to the first global library that has it, even in a library that
  // has its own. This points each use of a function named TfLite... at what `choose` gives for that
  // name instead, unless that is null.
  void rebind_c_api(const std::function<void*(const char* name)>& choose) const;

 private:
  struct Image;

  explicit LoadedLibrary(std::shared_ptr<const Image> image) : image_(std::move(image)) {}

  std::shared_ptr<const Image> image_;
};

}  // namespace twite
