# The same source builds for a GPU, or with NDSIFT_CUDA=HOST for Thrust's host system.
if(MSVC)
  message(FATAL_ERROR "The CUDA source needs gcc or clang as its host compiler: MSVC has no __int128")
elseif(CMAKE_CUDA_COMPILER_VERSION AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  message(FATAL_ERROR "ndsift needs CUDA 12.8 or later, not ${CMAKE_CUDA_COMPILER_VERSION}")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(ndsift_cuda STATIC ${sources})
target_include_directories(ndsift_cuda PUBLIC .. ../include)
set_target_properties(ndsift_cuda PROPERTIES
  CXX_STANDARD 17 CUDA_STANDARD 17 CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})

# Newer toolkits deprecate Thrust's iterators for ones that 13.0 lacks.
target_compile_definitions(ndsift_cuda PRIVATE CCCL_IGNORE_DEPRECATED_API)

if(NDSIFT_CUDA STREQUAL "HOST")
  find_path(NDSIFT_THRUST thrust/version.h REQUIRED
    HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include/cccl include)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  target_include_directories(ndsift_cuda SYSTEM PRIVATE ${NDSIFT_THRUST})
  target_compile_definitions(ndsift_cuda PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  # Items are read as whichever integer fits them.
  target_compile_options(ndsift_cuda PRIVATE -Wall -Wextra -fno-strict-aliasing)
else()
  # Calling a host function from device code is only a warning, and would crash on the GPU.
  target_compile_options(ndsift_cuda PRIVATE --Werror=cross-execution-space-call)
endif()
