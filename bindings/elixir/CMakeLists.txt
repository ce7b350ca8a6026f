# The NIF of the Elixir package. `mix compile` builds this target and copies it into priv/.

find_path(TWITE_ERLANG_INCLUDE erl_nif.h
          PATHS /usr/lib/erlang /usr/lib64/erlang /usr/local/lib/erlang PATH_SUFFIXES usr/include)
if(NOT TWITE_ERLANG_INCLUDE)
  message(STATUS "The Elixir NIF is left out: erl_nif.h was not found")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS c_src/*.cc)
add_library(twite_nif MODULE ${sources})
twite_unite_by_folder(twite_nif)
target_include_directories(twite_nif SYSTEM PRIVATE ${TWITE_ERLANG_INCLUDE})
target_link_libraries(twite_nif PRIVATE twite_bound Threads::Threads)
# The time goes to the library and the VM, so optimizing this would only slow the build.
target_compile_options(twite_nif PRIVATE -O0)
# Its thread outlives a purge of the Elixir module.
target_link_options(twite_nif PRIVATE LINKER:-z,nodelete)
set_target_properties(twite_nif PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $ORIGIN)

if(TWITE_BUILD_TESTS)
  add_library(recording_plugin MODULE ${PROJECT_SOURCE_DIR}/tests/elixir/recording_plugin.c)
  target_link_libraries(recording_plugin PRIVATE twite)
endif()
