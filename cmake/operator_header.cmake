# Declares Register_<NAME>() for each line of the operator list, so that the list stands only once.

set(operator_list ${PROJECT_SOURCE_DIR}/src/model/operators.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${operator_list})
foreach(kind BUILTIN CUSTOM)
  file(STRINGS ${operator_list} lines REGEX "^TWITE_${kind}\\(")
  list(TRANSFORM lines REPLACE "^TWITE_${kind}\\(([A-Z0-9_]+),.*"
       "TFL_CAPI_EXPORT TfLiteRegistration* Register_\\1() __asm__(\"twite_Register_\\1\")@\n")
  string(JOIN "" declarations "\n" ${lines})
  string(REPLACE "@" ";" ${kind}_declarations "${declarations}")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/builtin_op_kernels.h.in
               ${PROJECT_BINARY_DIR}/include/tensorflow/lite/kernels/builtin_op_kernels.h @ONLY)
