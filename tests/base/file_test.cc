#include "base/platform/file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <filesystem>

#include "support/temporary_folder.h"

namespace twite {
namespace {

TEST(ReplaceFile, FailsWithoutASignalPastTheLimitOfTheProcess) {
  const testing::TemporaryFolder folder;
  const std::string_view parts[] = {"four", "more"};
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const std::string path = folder.write("file", "four, old");
  const rlimit tight = {7, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const Status status = replace_cache_file(path, "four", parts);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_THAT(status.message(), ::testing::HasSubstr("may not write 8 bytes"));
  EXPECT_EQ(read_text(path), "four, old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(ReplaceFile, ReplacesOnlyACacheOrAnEmptyFile) {
  const testing::TemporaryFolder folder;
  const std::string_view parts[] = {"magic", " new"};
  for (const std::string old : {"", "magic", "magic old", "mag", "my notes"}) {
    const std::string path = folder.write("file", old);
    const bool is_ours = old.empty() || old.starts_with("magic");
    EXPECT_EQ(replace_cache_file(path, "magic", parts).ok(), is_ours) << old;
    EXPECT_EQ(read_text(path), is_ours ? "magic new" : old);
  }
  const std::string link = folder.path() + "/link";
  std::filesystem::create_symlink("nowhere", link);
  EXPECT_FALSE(replace_cache_file(link, "", parts).ok());
  EXPECT_TRUE(std::filesystem::is_symlink(link));
}

}  // namespace
}  // namespace twite
