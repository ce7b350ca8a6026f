# find_package(twite) gives twite::twite (shared) and twite::twite_static, and the names of
# TensorFlow Lite's targets for them.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET twite::twite)
  include(${CMAKE_CURRENT_LIST_DIR}/twiteTargets.cmake)
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(twite::twite INTERFACE cxx_std_17)
    target_compile_features(twite::twite_static INTERFACE cxx_std_17)
  else()
    target_link_libraries(twite::twite_static INTERFACE stdc++ m)
  endif()
  add_library(tensorflowlite_c ALIAS twite::twite)
  add_library(tensorflow-lite ALIAS twite::twite_static)
  add_library(tensorflow-lite::tensorflow-lite ALIAS twite::twite_static)
endif()
