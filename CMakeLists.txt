cmake_minimum_required(VERSION 3.24...4.0)
project(ndsift LANGUAGES C)

option(NDSIFT_WERROR "Treat compiler warnings as errors" OFF)
option(NDSIFT_C_TESTS "Build the C tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_subdirectory(src_c)
if(SKBUILD)
  add_subdirectory(pyx)
endif()
if(NDSIFT_C_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
