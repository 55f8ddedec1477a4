# These reach what Python cannot, so they see the private headers.
foreach(name stream)
  add_executable(test_${name} test_${name}.c)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src_c)
  target_link_libraries(test_${name} PRIVATE ndsift)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
