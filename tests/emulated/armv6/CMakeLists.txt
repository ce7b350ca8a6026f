# Links the base layer, which has the 64-bit atomics, with the project's settings and the defaults of
# 32-bit Raspberry Pi OS. `./dev test emulated` builds it; all of twite would take minutes more.

cmake_minimum_required(VERSION 3.24)
project(armv6 LANGUAGES C CXX)

set(root ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/compiler.cmake)

set(sources element_type format memory_budget status thread_pool
  platform/cgroup platform/file platform/fork platform/machine platform/process)
list(TRANSFORM sources REPLACE .+ ${root}/src/base/\\0.cc)
add_library(base SHARED ${sources})
set_target_properties(base PROPERTIES UNITY_BUILD ON CXX_VISIBILITY_PRESET default)
target_compile_options(base PRIVATE -march=armv6 -marm -mfpu=vfp -O0)
target_include_directories(base PRIVATE ${root}/src ${root}/include)
target_link_options(base PRIVATE LINKER:--no-undefined)
