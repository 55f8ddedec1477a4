# These reach what Python cannot, so they see the private headers and need the static library.
find_package(OpenMP COMPONENTS C)
find_package(Threads REQUIRED)

function(add_c_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src_c)
  target_link_libraries(${name} PRIVATE ndsift $<$<BOOL:${ndsift_USES_OPENMP}>:OpenMP::OpenMP_C>)
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})
endfunction()

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
file(GLOB fuzzer CONFIGURE_DEPENDS draw.c fuzz_*.c)
foreach(source ${tests})
  cmake_path(GET source STEM name)
  add_c_program(${name} ${source})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_sources(test_random_calls PRIVATE ${fuzzer})
target_sources(test_stack PRIVATE ${fuzzer})
target_link_libraries(test_stack PRIVATE Threads::Threads)
# Frames are larger without optimisation, and under a sanitizer.
set_tests_properties(test_stack PROPERTIES DISABLED $<NOT:$<CONFIG:Release>>)

if(NDSIFT_FUZZ)
  add_c_program(fuzz_calls ${fuzzer})
  target_link_options(fuzz_calls PRIVATE -fsanitize=fuzzer)
endif()

# The host links neither ndsift nor OpenMP, so that closing the plugin could unload both.
add_library(plugin MODULE unload/plugin.c)
target_link_libraries(plugin PRIVATE ndsift)
add_executable(test_unload unload/host.c)
target_link_libraries(test_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME test_unload COMMAND test_unload $<TARGET_FILE:plugin>)
set_tests_properties(test_unload PROPERTIES TIMEOUT 60)
