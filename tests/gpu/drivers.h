// Tests that need a driver are skipped where none is installed. One that is installed must work.
#pragma once

#include <dlfcn.h>
#include <glob.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "twite/gpu_acceleration_config.h"

namespace twite::testing {

// It opens no driver, so a test may still hide one. A software one will do for checking answers.
inline bool has_driver(GpuBackend backend) {
  setenv("TWITE_GPU_SOFTWARE", "1", /*overwrite=*/0);
  const bool is_opencl = backend == GpuBackend::kOpenCl;
  const char* vendors =
      is_opencl ? "/etc/OpenCL/vendors/*.icd" : "/usr/share/glvnd/egl_vendor.d/*.json";
  glob_t found{};
  const bool has_vendor = glob(vendors, 0, nullptr, &found) == 0;
  globfree(&found);
  return has_vendor && dlopen(is_opencl ? "libOpenCL.so.1" : "libEGL.so.1", RTLD_LAZY) != nullptr;
}

}  // namespace twite::testing

#define TWITE_NEED_DRIVER(backend) \
  if (!::twite::testing::has_driver(backend)) GTEST_SKIP() << "its GPU driver is not installed"
