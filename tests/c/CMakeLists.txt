# These reach what Python cannot, so they see the private headers and need the static library.
find_package(OpenMP COMPONENTS C)

function(add_c_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src_c)
  target_link_libraries(${name} PRIVATE ndsift $<$<BOOL:${ndsift_USES_OPENMP}>:OpenMP::OpenMP_C>)
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})
endfunction()

foreach(name api cgroup random_calls stream)
  add_c_program(test_${name} test_${name}.c)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
target_sources(test_random_calls PRIVATE draw.c fuzz_calls.c)

if(NDSIFT_FUZZ)
  add_c_program(fuzz_calls draw.c fuzz_calls.c)
  target_link_options(fuzz_calls PRIVATE -fsanitize=fuzzer)
endif()
