find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(Cython MODULE REQUIRED)
include(UseCython)

cython_transpile(_core.pyx LANGUAGE C OUTPUT_VARIABLE core_c
  CYTHON_ARGS --module-name ndsift._core -I ${PROJECT_SOURCE_DIR}/package)
python_add_library(_core MODULE WITH_SOABI "${core_c}")
target_link_libraries(_core PRIVATE ndsift Python::NumPy)
target_include_directories(_core PRIVATE ../src_c)
target_compile_definitions(_core PRIVATE NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION)
set_target_properties(_core PROPERTIES COMPILE_WARNING_AS_ERROR ${NDSIFT_WERROR})
install(TARGETS _core DESTINATION ndsift)
install(FILES ../src_c/include/ndsift.h DESTINATION ndsift/include)
