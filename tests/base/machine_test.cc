#include "base/platform/machine.h"

#include <gtest/gtest.h>

#include "support/temporary_folder.h"

namespace twite {
namespace {

// Of a CPU with two first-level caches and the given second-level one, in KiB.
int64_t cache_share(const std::string& size, const std::string& sharers,
                    const std::string& siblings) {
  const testing::TemporaryFolder cpu;
  const auto write = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories((std::filesystem::path(cpu.path()) / path).parent_path());
    if (!text.empty()) cpu.write(path, text + "\n");
  };
  for (const std::string index : {"0", "1", "2"}) {
    write("cache/index" + index + "/level", index == "2" ? "2" : "1");
    write("cache/index" + index + "/size", index == "2" ? size : "32K");
  }
  write("cache/index2/type", "Unified");
  write("cache/index2/shared_cpu_list", sharers);
  write("topology/thread_siblings_list", siblings);
  return level2_cache_share(cpu.path()) / 1024;
}

TEST(Level2Cache, IsDividedAmongTheCoresThatShareIt) {
  EXPECT_EQ(cache_share("1024K", "0-3", "0"), 256);
  EXPECT_EQ(cache_share("512K", "2", "2"), 512);
  EXPECT_EQ(cache_share("1280K", "0,8", "0,8"), 1280);
  EXPECT_EQ(cache_share("2048K", "0-1,16-17", "0,16"), 1024);
  EXPECT_EQ(cache_share("512K", "", ""), 512);
}

TEST(Level2Cache, IsUnknownWhereSysfsDoesNotTell) {
  EXPECT_EQ(cache_share("", "0-3", "0"), 0);
  EXPECT_EQ(level2_cache_share("/nonexistent"), 0);
}

}  // namespace
}  // namespace twite
