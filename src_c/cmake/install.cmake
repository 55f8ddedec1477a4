# Installs the C library, for find_package(ndsift CONFIG).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ndsift)
install(TARGETS ndsift EXPORT ndsift-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src_c/include/ndsift.h TYPE INCLUDE)
install(EXPORT ndsift-targets NAMESPACE ndsift:: DESTINATION ${config_folder})

configure_file(src_c/cmake/ndsift-config.cmake.in ndsift-config.cmake @ONLY)
write_basic_package_version_file(ndsift-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ndsift-config.cmake
  ${PROJECT_BINARY_DIR}/ndsift-config-version.cmake DESTINATION ${config_folder})
