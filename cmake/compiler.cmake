# Language, warnings and code generation for every target of the project.

set(TWITE_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(TWITE_COVERAGE "Count the lines that run in src/model, src/runtime and src/ops" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The hot loops are written with vector instructions; -O3 would only make the rest larger.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(
  -Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare -Wno-psabi
  -ffp-contract=off # A product that is fused on one machine only would change 8-bit answers.
  -fno-math-errno
  -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Or `stat` fails for large files, and on a file system with large inode numbers.
  add_compile_definitions(_FILE_OFFSET_BITS=64)
  # ARMv6, which Raspberry Pi OS compiles for, has no instructions for 64-bit atomics.
  link_libraries(atomic)
  set(TWITE_ATOMIC_FLAG -latomic)
endif()

if(TWITE_SANITIZERS)
  add_compile_options(-fsanitize=${TWITE_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TWITE_SANITIZERS})
endif()

find_program(TWITE_CCACHE ccache)
if(TWITE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${TWITE_CCACHE})
endif()

# The sources of a folder are compiled as one, in a third of the time. So names that are private to
# a file must still be unique in its folder.
function(twite_unite_by_folder)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
endfunction()
