file(GLOB sources CONFIGURE_DEPENDS array/*.c coords/*.c find/*.c ragged/*.c
  runtime/*.c select/*.c shuffle/*.c)
add_library(ndsift STATIC ${sources} simd/dispatch.c simd/portable.c simd/tables.c)
target_include_directories(ndsift PUBLIC include PRIVATE .)
set_target_properties(ndsift PROPERTIES
  C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
  COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})
target_compile_options(ndsift PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)

# Only a tier's own file gets its flags, so the library loads on any CPU.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(ndsift PRIVATE simd/avx2.c)
  set_source_files_properties(simd/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt")
  target_compile_definitions(ndsift PRIVATE NDS_HAVE_AVX2)
endif()

find_package(Threads REQUIRED)
target_link_libraries(ndsift PRIVATE Threads::Threads)
find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  target_link_libraries(ndsift PRIVATE OpenMP::OpenMP_C)
endif()
