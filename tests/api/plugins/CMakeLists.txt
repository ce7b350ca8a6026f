# The delegate plugins that api_test loads. Like many in the field, they link no runtime.

foreach(plugin probe probe_without_destroy)
  string(TOUPPER ${plugin} macro)
  add_library(${plugin} MODULE probe.c)
  target_link_libraries(${plugin} PRIVATE twite_headers)
  add_dependencies(api_test ${plugin})
  list(APPEND paths "${macro}_PATH=\"$<TARGET_FILE:${plugin}>\"")
endforeach()
target_compile_definitions(probe_without_destroy PRIVATE PROBE_WITHOUT_DESTROY)
set_source_files_properties(../external_delegate_test.cc TARGET_DIRECTORY api_test
                            PROPERTIES COMPILE_DEFINITIONS "${paths}")
