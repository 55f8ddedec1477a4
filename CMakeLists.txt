cmake_minimum_required(VERSION 3.24...4.0)

file(READ src_c/include/ndsift.h header)
string(REGEX MATCH "MAJOR ([0-9]+)[^0-9]+([0-9]+)[^0-9]+([0-9]+)" _ "${header}")
project(ndsift VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3} LANGUAGES C)
string(REGEX MATCH "NDS_ABI_VERSION ([0-9]+)" _ "${header}")
set(ndsift_ABI_VERSION ${CMAKE_MATCH_1})

option(NDSIFT_OPENMP "Use OpenMP where the compiler has it" ON)
option(NDSIFT_WERROR "Treat compiler warnings as errors" OFF)
option(NDSIFT_C_TESTS "Build the C tests" OFF)
option(NDSIFT_FUZZ "Build the libFuzzer harness among the C tests (clang)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_subdirectory(src_c)
# Inside another project's wheel, only the C library is wanted.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(pyx)
elseif(PROJECT_IS_TOP_LEVEL)
  include(src_c/cmake/install.cmake)
endif()
if(NDSIFT_C_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
