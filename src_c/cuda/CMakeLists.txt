# The same source builds for a GPU, or with NDSIFT_CUDA=HOST for the emulator in tests/.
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

if(NDSIFT_CUDA STREQUAL "HOST")
  set(emulator ${PROJECT_SOURCE_DIR}/tests/emulator)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  target_sources(ndsift_cuda PRIVATE ${emulator}/scheduler.cpp)
  target_include_directories(ndsift_cuda PRIVATE ${emulator})
  # Items are read as whichever integer fits them. Fibers cannot return through a shadow stack.
  target_compile_options(ndsift_cuda PRIVATE
    -O1 -Wall -Wextra -fno-strict-aliasing -fcf-protection=none)
else()
  # Calling a host function from device code is only a warning, and would crash on the GPU.
  target_compile_options(ndsift_cuda PRIVATE --extended-lambda --Werror=cross-execution-space-call)
  if(NDSIFT_WERROR)
    # A spill or a local array makes a kernel slow. CUB's own are its business.
    list(FILTER sources EXCLUDE REGEX "/sort.cu$")
    set_source_files_properties(${sources} PROPERTIES
      COMPILE_OPTIONS "-Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error")
  endif()
endif()
