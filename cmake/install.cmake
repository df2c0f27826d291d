# A relocatable installation: the libraries, the headers, the kit and a CMake package. In a wheel it
# lies inside the Python package, with no links and no archive.
if(SKBUILD)
  set(CMAKE_INSTALL_LIBDIR lib)
  set(CMAKE_INSTALL_LIBEXECDIR libexec)
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(generated "${PROJECT_BINARY_DIR}/generated")
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cuseal")
configure_package_config_file(cmake/cuseal-config.cmake.in "${generated}/cuseal-config.cmake"
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_DATADIR CMAKE_INSTALL_LIBEXECDIR)
write_basic_package_version_file("${generated}/cuseal-config-version.cmake"
  COMPATIBILITY AnyNewerVersion)
install(FILES "${generated}/cuseal-config.cmake" "${generated}/cuseal-config-version.cmake"
        DESTINATION "${package_dir}")
install(DIRECTORY capi/include/cuseal TYPE INCLUDE)
install(FILES kit/include/cuseal/entry.h kit/include/cuseal/host.h kit/include/cuseal/types.h
        DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/cuseal")
install(DIRECTORY kit DESTINATION "${CMAKE_INSTALL_DATADIR}/cuseal")
install(FILES cmake/cuseal-portable-config.cmake DESTINATION "${CMAKE_INSTALL_DATADIR}/cuseal-portable")

if(prebuilt_bindings_program)
  install(PROGRAMS "${prebuilt_bindings_program}" DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/cuseal")
else()
  _cuseal_add_bindings_program(-Og)
  target_link_options(cuseal_bindings PRIVATE -static-libstdc++ -static-libgcc -s LINKER:--gc-sections)
  install(TARGETS cuseal_bindings DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/cuseal")
endif()

if(SKBUILD)
  install(PROGRAMS "$<TARGET_FILE:cuseal>" TYPE LIB RENAME libcuseal.so.${abi_major})
  return()
endif()

file(RELATIVE_PATH includes_from_pkgconfig
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/cuseal.pc.in "${generated}/cuseal.pc" @ONLY)
install(FILES "${generated}/cuseal.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(TARGETS cuseal)
install(FILES "$<TARGET_FILE_DIR:cuseal>/libcuseal.a" TYPE LIB)
install(FILES LICENSE NOTICE TYPE DOC)
