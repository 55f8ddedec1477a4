file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/simd/[^/]*$")
add_library(ndsift ${sources} simd/tiers/dispatch.c simd/tiers/tables.c)
add_library(ndsift::ndsift ALIAS ndsift)
target_include_directories(ndsift PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE .)
set_target_properties(ndsift PROPERTIES
  C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
  DEFINE_SYMBOL NDS_BUILDING_SHARED SOVERSION ${ndsift_ABI_VERSION}
  COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})

if(MSVC)
  target_compile_options(ndsift PRIVATE /W3 /wd4068) # it does not know the unroll hints
  target_compile_definitions(ndsift PRIVATE _CRT_SECURE_NO_WARNINGS)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  target_compile_options(ndsift PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
    $<$<CONFIG:Release>:-Wframe-larger-than=28672> # a call must fit a thread with a 64 KiB stack
    -fno-fast-math # NaN must compare as NaN, whatever CFLAGS say
    -ffp-contract=off # a fused multiply-add rounds differently, and not every CPU has one
    $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed> # a loop hint is only a hint
    $<$<C_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>) # it can stop a loop from being vectorised
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -mf16c)
  if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # It spills vectors with aligned moves, to a stack that it aligns to only 16 bytes.
    list(APPEND avx2_flags -Wa,-muse-unaligned-vector-move)
  endif()
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi
    -mavx512vbmi2 -mprefer-vector-width=512)
endif()

# Each topic of simd/ is compiled once for each tier. No other file gets a tier's flags, so the
# library loads on any CPU.
file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} simd/*.c)
function(add_tier tier register_bytes)
  string(TOUPPER ${tier} capitals)
  foreach(source ${topics})
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${tier}/${source})
    file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"${source}\"\n")
    target_sources(ndsift PRIVATE ${unit})
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${${tier}_flags}"
      COMPILE_DEFINITIONS "TIER_${capitals}=1;TIER_NAME=${tier};REGISTER_BYTES=${register_bytes}")
  endforeach()
endfunction()

# The compiler is asked for the architecture, since a cross build for macOS or Windows reports the
# host's.
include(CheckSourceCompiles)
check_source_compiles(C "#if !__x86_64__ && !_M_X64\n#error\n#endif\nint main(void) {}" NDSIFT_X86)
check_source_compiles(C "#if !__aarch64__ && !_M_ARM64\n#error\n#endif\nint main(void) {}" NDSIFT_ARM)
if(NDSIFT_EMULATE_X86)
  # The tests' immintrin.h stands in for the compiler's.
  find_path(NDSIFT_SIMDE simde/x86/avx512.h REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)
  # Only SIMDe is linked in, since a cross build must not see the other headers beside it.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/emulated)
  file(CREATE_LINK ${NDSIFT_SIMDE}/simde ${CMAKE_CURRENT_BINARY_DIR}/emulated/simde SYMBOLIC)
  target_include_directories(ndsift SYSTEM PRIVATE ../tests/c/emulated
    ${CMAKE_CURRENT_BINARY_DIR}/emulated)
  target_compile_definitions(ndsift PRIVATE NDS_EMULATED_TIERS)
  set(avx2_flags -Wno-psabi)
  set(avx512_flags -Wno-psabi)
endif()
add_tier(portable 16)
if(NDSIFT_X86 OR NDSIFT_EMULATE_X86)
  add_tier(avx2 32)
  add_tier(avx512 64)
  target_compile_definitions(ndsift PRIVATE NDS_X86_TIERS)
elseif(NDSIFT_ARM)
  add_tier(neon 16)
  target_compile_definitions(ndsift PRIVATE NDS_NEON_TIER)
endif()

find_package(Threads REQUIRED)
target_link_libraries(ndsift PRIVATE Threads::Threads ${CMAKE_DL_LIBS} $<$<BOOL:${UNIX}>:m>)
if(NDSIFT_OPENMP)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(ndsift PRIVATE OpenMP::OpenMP_C)
    set(ndsift_USES_OPENMP ON PARENT_SCOPE)
  endif()
endif()
