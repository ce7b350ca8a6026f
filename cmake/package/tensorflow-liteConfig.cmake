# Answers find_package(tensorflow-lite) with twite.
include(${CMAKE_CURRENT_LIST_DIR}/../twite/twiteConfig.cmake)
