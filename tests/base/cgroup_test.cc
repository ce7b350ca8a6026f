#include "base/platform/cgroup.h"

#include <gtest/gtest.h>

#include "support/temporary_folder.h"

namespace twite {
namespace {

constexpr int64_t kGiB = 1 << 30;
constexpr const char* kOtherMounts =
    "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
    "31 22 0:28 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n";

class Cgroup : public ::testing::Test {
 protected:
  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root() + path).parent_path());
    folder_.write(path, text);
  }

  void use_version_2(const std::string& group, const std::string& top = "/") const {
    write("/proc/self/cgroup", "0::" + group + "\n");
    write("/proc/self/mountinfo", kOtherMounts + ("30 22 0:26 " + top) +
                                      " /sys/fs/cgroup rw shared:4 master:2 - cgroup2 none rw\n");
  }

  void use_version_1(const std::string& group, const std::string& top = "/") const {
    write("/proc/self/cgroup",
          "5:cpuset:/other\n4:cpu,cpuacct:" + group + "\n3:memory:" + group + "\n0::/other\n");
    write("/proc/self/mountinfo",
          kOtherMounts + ("32 22 0:29 " + top) + " /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" +
              "33 22 0:30 " + top + " /cg/memory rw - cgroup cgroup rw,memory\n" +
              "34 22 0:31 / /cg/unified rw - cgroup2 cgroup2 rw\n");
  }

  void set_version_1(const std::string& folder, const std::string& quota) const {
    write(folder + "/cpu.cfs_quota_us", quota + "\n");
    write(folder + "/cpu.cfs_period_us", "50000\n");
  }

  const std::string& root() const { return folder_.path(); }

 private:
  testing::TemporaryFolder folder_;
};

TEST_F(Cgroup, NothingIsLimitedWithoutTheFiles) {
  EXPECT_EQ(cpu_quota(root()), std::nullopt);
  use_version_2("/job");
  EXPECT_EQ(cpu_quota(root()), std::nullopt);
  EXPECT_EQ(memory_allowance(root(), 64 * kGiB, kGiB), 65 * kGiB);
}

TEST_F(Cgroup, QuotasAreRoundedUp) {
  use_version_2("/");
  for (const auto& [text, cores] : {std::pair("1000 100000\n", 1),
                                    {"100000 100000\n", 1},
                                    {"100001 100000\n", 2},
                                    {"400000 100000\n", 4}}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(cpu_quota(root()), cores) << text;
  }
}

TEST_F(Cgroup, WhatIsNoQuotaIsIgnored) {
  use_version_2("/");
  for (const char* text : {"max 100000\n", "", "100000\n", "100000 0\n", "-5 7\n", "\xff\xfe",
                           "99999999999999999999999 1\n"}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(cpu_quota(root()), std::nullopt) << text;
  }
}

TEST_F(Cgroup, TheTightestGroupOnTheWayUpCounts) {
  use_version_2("/pod/app/task");
  write("/sys/fs/cgroup/pod/app/task/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/pod/app/cpu.max", "800000 100000\n");
  write("/sys/fs/cgroup/pod/cpu.max", "300000 100000\n");
  write("/sys/fs/cgroup/pod/sibling/cpu.max", "100000 100000\n");
  EXPECT_EQ(cpu_quota(root()), 3);
}

TEST_F(Cgroup, Version1IsFoundByItsController) {
  use_version_1("/job");
  set_version_1("/cg/cpu", "-1");
  set_version_1("/cg/cpu/other", "50000");
  set_version_1("/sys/fs/cgroup/cpuset", "50000");
  EXPECT_EQ(cpu_quota(root()), std::nullopt);
  set_version_1("/cg/cpu/job", "125000");
  EXPECT_EQ(cpu_quota(root()), 3);
}

TEST_F(Cgroup, AContainerSeesItsOwnGroupAtTheTop) {
  use_version_1("/docker/abc/inner", "/docker/abc");
  set_version_1("/cg/cpu", "200000");
  EXPECT_EQ(cpu_quota(root()), 4);
  set_version_1("/cg/cpu/inner", "100000");
  EXPECT_EQ(cpu_quota(root()), 2);
}

TEST_F(Cgroup, AGroupOutsideTheMountCountsAsItsTop) {
  write("/sys/fs/cgroup/cpu.max", "200000 100000\n");
  write("/sys/fs/outside/cpu.max", "100000 100000\n");
  use_version_2("/../outside");
  EXPECT_EQ(cpu_quota(root()), 2);
  use_version_2("/docker/abcdef", "/docker/abc");
  EXPECT_EQ(cpu_quota(root()), 2);
}

TEST_F(Cgroup, MemoryLimitsAreReadInBothVersions) {
  use_version_2("/pod/app");
  write("/sys/fs/cgroup/pod/app/memory.max", "max\n");
  EXPECT_EQ(memory_allowance(root(), 64 * kGiB, kGiB), 65 * kGiB);
  write("/sys/fs/cgroup/pod/memory.max", "8589934592\n");
  EXPECT_EQ(memory_allowance(root(), 64 * kGiB, 0), 8 * kGiB);
  use_version_1("/job");
  write("/cg/memory/job/memory.limit_in_bytes", "1048576\n");
  EXPECT_EQ(memory_allowance(root(), 64 * kGiB, 0), 1 << 20);
}

TEST_F(Cgroup, SwapCountsOnlyAsFarAsVersion2AllowsIt) {
  use_version_2("/pod/app");
  write("/sys/fs/cgroup/pod/app/memory.max", "1000\n");
  for (const auto& [text, allowed] :
       {std::pair("max\n", 1500), {"0\n", 1000}, {"200\n", 1200}, {"9000\n", 1500}}) {
    write("/sys/fs/cgroup/pod/memory.swap.max", text);
    EXPECT_EQ(memory_allowance(root(), kGiB, 500), allowed) << text;
  }
}

TEST_F(Cgroup, SwapCountsOnlyAsFarAsVersion1AllowsIt) {
  use_version_1("/job");
  write("/cg/memory/job/memory.limit_in_bytes", "1000\n");
  EXPECT_EQ(memory_allowance(root(), kGiB, 500), 1500);
  write("/cg/memory/job/memory.memsw.limit_in_bytes", "1200\n");
  EXPECT_EQ(memory_allowance(root(), kGiB, 500), 1200);
  write("/cg/memory/job/memory.swappiness", "0\n");
  EXPECT_EQ(memory_allowance(root(), kGiB, 500), 1000);
}

}  // namespace
}  // namespace twite
