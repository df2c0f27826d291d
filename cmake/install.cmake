# A relocatable installation: the libraries, the headers, a CMake package and a pkg-config file.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cuseal")
configure_package_config_file(cmake/cuseal-config.cmake.in generated/cuseal-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(generated/cuseal-config-version.cmake
  COMPATIBILITY AnyNewerVersion)

file(RELATIVE_PATH includes_from_pkgconfig
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/cuseal.pc.in generated/cuseal.pc @ONLY)

set(generated "${PROJECT_BINARY_DIR}/generated")
install(TARGETS cuseal)
install(FILES "${PROJECT_BINARY_DIR}/libcuseal.a" TYPE LIB)
install(DIRECTORY capi/include/ kit/include/ TYPE INCLUDE)
install(FILES "${generated}/cuseal-config.cmake" "${generated}/cuseal-config-version.cmake"
        DESTINATION "${package_dir}")
install(FILES "${generated}/cuseal.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES LICENSE NOTICE TYPE DOC)
