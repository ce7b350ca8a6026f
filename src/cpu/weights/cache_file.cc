#include "cpu/weights/cache_file.h"

#include <algorithm>

#include "base/log.h"
#include "base/platform/file.h"
#include "base/platform/file_mappings.h"
#include "base/platform/snapshot.h"

namespace twite::cpu {
namespace {

// The file is written again once it has this share to gain. A model of many partitions then writes
// it a few times, and not once for each.
constexpr int kGrowthShare = 4;

}  // namespace

Result<WeightCache::Mapped> WeightCache::Mapped::open(const std::string& path) {
  TWITE_ASSIGN(MappedFile file, map_file(path));
  Mapped cache;
  cache.mapping = std::move(file.owner);
  TWITE_ASSIGN(cache.contents, read_cache(file.bytes));
  return cache;
}

std::shared_ptr<const std::byte> WeightCache::Mapped::find(const Digest& key, size_t bytes) const {
  const auto found = contents.find(key);
  if (found == contents.end() || found->second.size() != bytes) return nullptr;
  if (!check_mapping_intact(mapping.get()).ok()) return nullptr;
  return {mapping, reinterpret_cast<const std::byte*>(found->second.data())};
}

WeightCache::~WeightCache() {
  try {
    flush();
  } catch (const std::bad_alloc&) {
    // The next process writes the file.
  }
}

std::shared_ptr<const std::byte> WeightCache::find(const Digest& key, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_opened_, true)) open();
  std::shared_ptr<const std::byte> found = latest_.find(key, bytes);
  return found ? found : first_.find(key, bytes);
}

void WeightCache::keep(std::span<const WeightRequest> requests) {
  const std::lock_guard lock(mutex_);
  if (!is_writable_) return;
  for (const WeightRequest& request : requests) {
    const auto size = static_cast<size_t>(request.weights->form.bytes());
    if (!kept_.try_emplace(request.key, Kept{request.weights->bytes, size}).second) continue;
    kept_bytes_ += size;
    if (!latest_.find(request.key, size)) missing_bytes_ += size;
  }
  if (missing_bytes_ == 0 || missing_bytes_ < kept_bytes_ / kGrowthShare) return;
  rebuild();
  for (const WeightRequest& request : requests) {
    if (auto mapped = latest_.find(request.key, request.weights->form.bytes()))
      request.weights->bytes = std::move(mapped);
  }
}

void WeightCache::flush() {
  const std::lock_guard lock(mutex_);
  if (missing_bytes_ > 0) rebuild();
}

Status WeightCache::check_intact() {
  const std::lock_guard lock(mutex_);
  TWITE_REQUIRE_OR(
      !has_lost_bytes(),
      system_failure("This process could not save a copy of the weight cache '{}' when "
                     "that was opened for writing, or its descriptor was closed. "
                     "Create the delegate and the interpreter again.",
                     path_));
  return {};
}

bool WeightCache::has_lost_bytes() const {
  return std::ranges::any_of(mappings_, [](const std::weak_ptr<void>& mapping) {
    return !check_mapping_intact(mapping.lock().get()).ok();
  });
}

void WeightCache::open() {
  Result<Mapped> cache = Mapped::open(path_);
  if (cache.ok()) {
    mappings_.push_back(cache->mapping);
    first_ = latest_ = *std::move(cache);
  } else {
    log_info("the weight cache {} is built anew: {}", path_, cache.message());
  }
}

Status WeightCache::write() const {
  CacheContents contents;
  std::vector<std::string_view> parts(1);
  for (const auto& [key, kept] : kept_)
    contents[key] = parts.emplace_back(reinterpret_cast<const char*>(kept.bytes.get()), kept.size);
  const std::string index = cache_index(contents);
  // Bytes that are lost from here on will not match the checksum.
  TWITE_REQUIRE_OR(!has_lost_bytes(), system_failure("'{}' was changed while in use", path_));
  parts.front() = index;
  // A link stays, and the file that it leads to is replaced.
  return replace_cache_file(follow_links(path_), {kCacheMagic.data(), kCacheMagic.size()}, parts);
}

void WeightCache::rebuild() {
  const Status status = write();
  missing_bytes_ = 0;
  if (!status.ok()) {
    is_writable_ = false;
    kept_.clear();
    return log_warning("the weight cache cannot be written: {}", status.message());
  }
  log_info("the weight cache {} now holds {} bytes", path_, kept_bytes_);
  // Another process may have replaced the file already. What that lacks stays in memory.
  Result<Mapped> cache = Mapped::open(path_);
  if (cache.ok()) {
    mappings_.push_back(cache->mapping);
    latest_ = *std::move(cache);
  }
  for (auto& [key, kept] : kept_) {
    if (auto mapped = latest_.find(key, kept.size)) kept.bytes = std::move(mapped);
  }
}

}  // namespace twite::cpu
