#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/platform/fork.h"
#include "cpu/weights/cache_format.h"
#include "cpu/weights/request.h"

namespace twite::cpu {

// Maps packed weights from a file, so that processes share them. If the file lacks some, or is
// damaged, it is replaced by one with all that this cache was asked to keep. A path that cannot be
// used, or that holds something else, is logged, and the weights then stay in memory.
//
// Any thread may call it, and it fails no caller but by std::bad_alloc.
class WeightCache {
 public:
  explicit WeightCache(std::string path) : path_(std::move(path)) {}
  WeightCache(const WeightCache&) = delete;
  WeightCache& operator=(const WeightCache&) = delete;
  ~WeightCache();

  // Null unless it has exactly `bytes` bytes under `key`.
  std::shared_ptr<const std::byte> find(const Digest& key, size_t bytes);
  // Takes note of requests that are met. It may exchange their bytes for its own copy.
  void keep(std::span<const WeightRequest> requests);
  // Finishes what `keep` has put off.
  void flush();
  // Fails if bytes that it gave out are lost, because their file could not be saved from a writer.
  Status check_intact();

 private:
  // A file that has been checked. Its bytes stay mapped for as long as any of them are in use.
  struct Mapped {
    static Result<Mapped> open(const std::string& path);
    std::shared_ptr<const std::byte> find(const Digest& key, size_t bytes) const;

    std::shared_ptr<void> mapping;
    CacheContents contents;
  };

  struct Kept {
    std::shared_ptr<const std::byte> bytes;
    size_t size;
  };

  void open();
  bool has_lost_bytes() const;
  Status write() const;
  void rebuild();

  const std::string path_;
  ForkSafeMutex mutex_;
  bool is_opened_ = false;
  bool is_writable_ = true;
  // The file as it was found, which may hold more than has been asked for yet, and as it is now.
  Mapped first_;
  Mapped latest_;
  std::vector<std::weak_ptr<void>> mappings_;  // Those two, and any between them.
  std::map<Digest, Kept> kept_;
  uint64_t kept_bytes_ = 0;
  uint64_t missing_bytes_ = 0;  // Of those, the ones that the file lacks.
};

}  // namespace twite::cpu
