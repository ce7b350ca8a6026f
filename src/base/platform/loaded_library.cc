#include "base/platform/loaded_library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <atomic>
#include <span>
#include <string_view>

#include "base/platform/fork.h"
#include "base/platform/pages.h"

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers.
namespace twite {
namespace {

// Guards the protection of pages, and keeps a fork out of the dynamic linker's list.
constinit ForkSafeMutex libraries_mutex;

// The symbol's index is in the high bits of `r_info`, above the relocation's type.
constexpr int kRelocationTypeBits = sizeof(void*) == 8 ? 32 : 8;

const void* library_base(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

}  // namespace

// The ELF file, as it lies in memory.
struct LoadedLibrary::Image {
  using Segment = ElfW(Phdr);

  bool contains(const void* address) const {
    return segment_of(PT_LOAD, reinterpret_cast<uintptr_t>(address)) != nullptr;
  }
  const Segment* segment_of(ElfW(Word) type, uintptr_t address) const;
  uintptr_t dynamic_value(ElfW(Sxword) tag) const;
  uintptr_t dynamic_address(ElfW(Sxword) tag) const;
  void overwrite(uintptr_t slot, void* function) const;

  uintptr_t base = 0;
  std::span<const Segment> segments;
  bool is_program = false;
  std::shared_ptr<void> handle;
};

std::optional<LoadedLibrary> LoadedLibrary::containing(const void* address) {
  struct Search {
    const void* address;
    Image image;
    const char* path;
  } search{address};
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* data) -> int {
    Search& search = *static_cast<Search*>(data);
    search.image.base = info->dlpi_addr;
    search.image.segments = {info->dlpi_phdr, info->dlpi_phnum};
    search.path = info->dlpi_name;
    return search.image.contains(search.address);
  };
  if (const std::lock_guard lock(libraries_mutex); dl_iterate_phdr(visit, &search) == 0) return {};
  search.image.is_program = *search.path == '\0';
  void* handle = dlopen(search.image.is_program ? nullptr : search.path, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return {};
  search.image.handle.reset(handle, dlclose);
  return LoadedLibrary(std::make_shared<Image>(std::move(search.image)));
}

std::optional<LoadedLibrary> LoadedLibrary::of_twite() { return containing(&libraries_mutex); }

bool LoadedLibrary::is_in_twite(const void* address) {
  return library_base(address) == library_base(&libraries_mutex);
}

void* LoadedLibrary::own_symbol(const char* name) const {
  void* symbol = dlsym(image_->handle.get(), name);
  return image_->contains(symbol) ? symbol : nullptr;
}

// The program's handle would search every global library.
void* LoadedLibrary::linked_symbol(const char* name) const {
  return image_->is_program ? own_symbol(name) : dlsym(image_->handle.get(), name);
}

// Position-independent code reaches such a function through a pointer in its data, and each of
// those has a relocation that names the function. Both kinds of relocation begin alike.
void LoadedLibrary::rebind_c_api(const std::function<void*(const char* name)>& choose) const {
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(image_->dynamic_address(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(image_->dynamic_address(DT_STRTAB));
  const auto rebind = [&](ElfW(Sxword) table, ElfW(Sxword) size, bool has_addends) {
    const uintptr_t begin = image_->dynamic_address(table);
    const uintptr_t end = begin + image_->dynamic_value(size);
    const size_t stride = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    for (uintptr_t entry = begin; entry < end; entry += stride) {
      const auto& relocation = *reinterpret_cast<const ElfW(Rel)*>(entry);
      const ElfW(Sym)& symbol = symbols[relocation.r_info >> kRelocationTypeBits];
      const int kind = ELF32_ST_TYPE(symbol.st_info);
      const char* name = names + symbol.st_name;
      if (kind != STT_FUNC && kind != STT_NOTYPE) continue;
      if (!std::string_view(name).starts_with("TfLite")) continue;
      if (void* function = choose(name))
        image_->overwrite(image_->base + relocation.r_offset, function);
    }
  };
  rebind(DT_REL, DT_RELSZ, false);
  rebind(DT_RELA, DT_RELASZ, true);
  rebind(DT_JMPREL, DT_PLTRELSZ, image_->dynamic_value(DT_PLTREL) == DT_RELA);
}

const LoadedLibrary::Image::Segment* LoadedLibrary::Image::segment_of(ElfW(Word) type,
                                                                      uintptr_t address) const {
  for (const Segment& segment : segments) {
    const uintptr_t offset = address - base - segment.p_vaddr;
    if (segment.p_type == type && offset < segment.p_memsz) return &segment;
  }
  return nullptr;
}

// Zero if there is no such entry.
uintptr_t LoadedLibrary::Image::dynamic_value(ElfW(Sxword) tag) const {
  for (const Segment& segment : segments) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + segment.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

// The dynamic linker has added the base, except where the table is read-only.
uintptr_t LoadedLibrary::Image::dynamic_address(ElfW(Sxword) tag) const {
  const uintptr_t value = dynamic_value(tag);
  return segment_of(PT_LOAD, value) ? value : base + value;
}

void LoadedLibrary::Image::overwrite(uintptr_t slot, void* function) const {
  const Segment* home = segment_of(PT_LOAD, slot);
  if (home == nullptr || (home->p_flags & PF_W) == 0) return;
  auto& pointer = *reinterpret_cast<std::atomic<void*>*>(slot);
  if (pointer == function) return;
  // The dynamic linker has made RELRO read-only, up to its last whole page.
  const uintptr_t page_size = page_bytes();
  const bool is_sealed = segment_of(PT_GNU_RELRO, slot | (page_size - 1)) != nullptr;
  auto* page = reinterpret_cast<void*>(slot & ~(page_size - 1));
  const std::lock_guard lock(libraries_mutex);
  if (is_sealed && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  pointer = function;
  if (is_sealed) mprotect(page, page_size, PROT_READ);
}

}  // namespace twite
// NOLINTEND(performance-no-int-to-ptr)
