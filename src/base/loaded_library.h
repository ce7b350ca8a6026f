#pragma once

#include <link.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace twite {

// A shared library of this process, or its program.
class LoadedLibrary {
 public:
  static std::optional<LoadedLibrary> containing(const void* address);
  // The one that twite is part of.
  static std::optional<LoadedLibrary> of_twite();

  // What it exports under `name`, or null.
  void* own_symbol(const char* name) const;
  // The same, or else what the libraries that it links export.
  void* linked_symbol(const char* name) const;

  // The dynamic linker binds a name to the first global library that has it, even in a library that
  // has its own. This points each use of a function named TfLite... at what `choose` gives for that
  // name instead, unless that is null.
  void rebind_c_api(const std::function<void*(const char* name)>& choose) const;

 private:
  using Segment = ElfW(Phdr);

  bool contains(const void* address) const;
  const Segment* segment_of(ElfW(Word) type, uintptr_t address) const;
  uintptr_t dynamic_value(ElfW(Sxword) tag) const;
  uintptr_t dynamic_address(ElfW(Sxword) tag) const;
  void overwrite(uintptr_t slot, void* function) const;

  uintptr_t base_ = 0;
  std::span<const Segment> segments_;
  bool is_program_ = false;
  std::shared_ptr<void> handle_;
};

}  // namespace twite
