#include "cpu/weights/cache_format.h"

#include <cstring>

#include "cpu/weights/packing.h"

namespace twite::cpu {
namespace {

constexpr uint64_t kAlignment = AlignedBuffer::kAlignment;

struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t count;
  Digest checksum;
};

struct Record {
  Digest key;
  uint64_t bytes;
};

static_assert(sizeof(Header) == 32 && sizeof(Record) == 24);

uint64_t index_bytes(uint32_t count) {
  return round_up(int64_t{sizeof(Header)} + int64_t{sizeof(Record)} * count, kAlignment);
}

Digest checksum_of(std::string_view index, const CacheContents& contents) {
  Digest checksum;
  checksum.add(index.substr(sizeof(Header)));
  for (const auto& [key, bytes] : contents) checksum.add(bytes);
  return checksum;
}

}  // namespace

std::string cache_index(const CacheContents& contents) {
  Header header{kCacheMagic, kCacheVersion, static_cast<uint32_t>(contents.size())};
  std::string index(index_bytes(header.count), '\0');
  char* to = index.data() + sizeof header;
  for (const auto& [key, bytes] : contents) {
    const Record record{key, bytes.size()};
    std::memcpy(to, &record, sizeof record);
    to += sizeof record;
  }
  header.checksum = checksum_of(index, contents);
  std::memcpy(index.data(), &header, sizeof header);
  return index;
}

Result<CacheContents> read_cache(std::string_view file) {
  Header header{};
  TWITE_REQUIRE(file.size() >= sizeof header, "it is cut short");
  std::memcpy(&header, file.data(), sizeof header);
  TWITE_REQUIRE(header.magic == kCacheMagic, "it is no weight cache of twite's");
  TWITE_REQUIRE(header.version == kCacheVersion, "it has version {}, not {}", header.version,
                kCacheVersion);
  TWITE_REQUIRE(index_bytes(header.count) <= file.size(), "it is cut short");
  const std::string_view index = file.substr(0, index_bytes(header.count));
  std::string_view rest = file.substr(index.size());

  CacheContents contents;
  for (size_t i = 0; i < header.count; ++i) {
    Record record{};
    std::memcpy(&record, index.data() + sizeof header + i * sizeof record, sizeof record);
    TWITE_REQUIRE(record.bytes <= rest.size(), "it is cut short");
    TWITE_REQUIRE(
        record.bytes % kAlignment == 0 && (i == 0 || contents.rbegin()->first < record.key),
        "its index is damaged");
    contents[record.key] = rest.substr(0, record.bytes);
    rest.remove_prefix(record.bytes);
  }
  TWITE_REQUIRE(rest.empty(), "it is longer than its index says");
  TWITE_REQUIRE(header.checksum == checksum_of(index, contents), "its checksum is wrong");
  return contents;
}

}  // namespace twite::cpu
