find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(Cython MODULE REQUIRED)
include(UseCython)

set(declarations ${CMAKE_CURRENT_BINARY_DIR}/declarations)
file(GLOB_RECURSE declared_from CONFIGURE_DEPENDS ../src_c/*.h *.pxi *.pyx declare.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${declared_from})
execute_process(COMMAND ${Python_EXECUTABLE} declare.py ../src_c . ${declarations}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${declarations}/ndsift/capi.pxd ${declarations}/ndsift/capi_types.pxd
  DESTINATION ndsift)

function(add_extension name library)
  cython_transpile(${name}.pyx LANGUAGE C OUTPUT_VARIABLE source
    CYTHON_ARGS --module-name ndsift.${name} -I ${declarations})
  python_add_library(${name} MODULE WITH_SOABI "${source}")
  target_link_libraries(${name} PRIVATE ${library} Python::NumPy)
  target_include_directories(${name} PRIVATE ../src_c)
  target_compile_definitions(${name} PRIVATE
    NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION NPY_TARGET_VERSION=NPY_2_0_API_VERSION)
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})
  install(TARGETS ${name} DESTINATION ndsift COMPONENT ${name})
endfunction()

add_extension(_core ndsift)
install(FILES ../src_c/include/ndsift.h DESTINATION ndsift/include)
if(NDSIFT_CUDA)
  add_extension(_cuda ndsift_cuda)
endif()
