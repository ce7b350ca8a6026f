# The native half of the Java binding. `./dev jar` compiles the other half and packs both.

find_program(TWITE_JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
if(TWITE_JAVAC)
  file(REAL_PATH ${TWITE_JAVAC} javac)
  cmake_path(GET javac PARENT_PATH jdk_programs)
  find_path(TWITE_JNI_INCLUDE jni.h PATHS ${jdk_programs}/../include NO_DEFAULT_PATH)
endif()
if(NOT TWITE_JNI_INCLUDE)
  message(STATUS "There is no JDK, so the Java binding is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS jni/*.cc)
add_library(twite_jni MODULE ${sources})
twite_unite_by_folder(twite_jni)
target_include_directories(twite_jni SYSTEM PRIVATE ${TWITE_JNI_INCLUDE} ${TWITE_JNI_INCLUDE}/linux)
# Plugins link libtwite.so, and must meet the same copy of the runtime as the interpreter.
target_link_libraries(twite_jni PRIVATE twite_bound ${CMAKE_DL_LIBS})
# The JVM unloads a library with its class loader, but twite's threads and plugins may outlive that.
target_link_options(twite_jni PRIVATE LINKER:-z,nodelete)
set_target_properties(twite_jni PROPERTIES
  OUTPUT_NAME tensorflowlite_jni
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $ORIGIN)

configure_file(twite.pom.in ${PROJECT_BINARY_DIR}/twite.pom @ONLY)
configure_file(twite-opaque.pom.in ${PROJECT_BINARY_DIR}/twite-opaque.pom @ONLY)

# Delegates written in Java use the enumerators of the C headers.
set(constants "")
foreach(header builtin_ops.h c/builtin_op_data.h c/c_api_types.h c/common.h)
  set(path ${PROJECT_SOURCE_DIR}/include/tensorflow/lite/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCHALL "kTfLite[A-Za-z0-9_]+ = -?(0x)?[0-9]+" enumerators "${text}")
  foreach(enumerator IN LISTS enumerators)
    string(APPEND constants "  public static final int ${enumerator};\n")
  endforeach()
endforeach()
configure_file(Constants.java.in Constants.java @ONLY)
