// What the two readers of a TFLITE_METADATA entry share.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "private/metadata_generated.h"

namespace twite {

// An aligned and verified copy of the entry, and the first fault that was found in reading it.
class MetadataSource {
 public:
  static Result<MetadataSource> verify(std::string_view bytes) {
    // The verifier visits a shared table once for each use, and each visit may walk a long list.
    constexpr flatbuffers::uoffset_t kDeepest = 16;
    constexpr flatbuffers::uoffset_t kMostTables = 20'000;
    MetadataSource source(bytes.substr(0, FLATBUFFERS_MAX_BUFFER_SIZE - 1));
    flatbuffers::Verifier verifier(source.bytes_.data(), source.bytes_.size(), kDeepest,
                                   kMostTables);
    if (!metadata_format::VerifyModelMetadataBuffer(verifier)) {
      source.fail("it is not a FlatBuffer of the kind 'M001'");
    }
    TWITE_TRY(source.status());
    return source;
  }

  const metadata_format::ModelMetadata& root() const {
    return *metadata_format::GetModelMetadata(bytes_.data());
  }

  // Call it before copying. Many tables may point at one long string or list, so without a budget a
  // small entry could ask for any amount of memory. It is false after any fault.
  bool spend(uint64_t bytes) {
    if (bytes > budget_) fail("it reuses its parts far beyond its own size");
    if (fault_ == nullptr) budget_ -= bytes;
    return fault_ == nullptr;
  }

  void fail(const char* fault) {
    if (fault_ == nullptr) fault_ = fault;
  }

  Status status() const {
    TWITE_REQUIRE(fault_ == nullptr, "the model's metadata is damaged: {}", fault_);
    return {};
  }

 private:
  explicit MetadataSource(std::string_view bytes)
      : bytes_(bytes.begin(), bytes.end()), budget_(uint64_t{32} * bytes.size() + (1 << 20)) {}

  std::vector<uint8_t> bytes_;
  uint64_t budget_;
  const char* fault_ = nullptr;
};

}  // namespace twite
