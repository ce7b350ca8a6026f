# The public headers: those under include/, and those generated beside them in the build tree.

set(TWITE_GENERATED_INCLUDE ${PROJECT_BINARY_DIR}/include)
set(TWITE_SCHEMA ${PROJECT_SOURCE_DIR}/src/model/schema.fbs)
set(schema_folder ${TWITE_GENERATED_INCLUDE}/tensorflow/lite/schema)

add_custom_command(
  OUTPUT ${schema_folder}/schema_generated.h
  COMMAND ${TWITE_FLATC} --cpp --gen-object-api --no-warnings -o ${schema_folder} ${TWITE_SCHEMA}
  DEPENDS ${TWITE_SCHEMA})
add_custom_target(twite_schema DEPENDS ${schema_folder}/schema_generated.h)

add_library(twite_headers INTERFACE)
add_dependencies(twite_headers twite_schema)
target_include_directories(twite_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(twite_headers SYSTEM INTERFACE
  ${TWITE_GENERATED_INCLUDE} ${TWITE_FLATBUFFERS_INCLUDE})
