cmake_minimum_required(VERSION 3.25)
set(version "${CUSEAL_CRATE_VERSION}")  # A packaged crate has no workspace, and passes its own.
if(NOT version)
  file(STRINGS Cargo.toml version REGEX "^version = ")
  string(REGEX MATCH "[0-9.]+" version "${version}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
endif()
project(cuseal VERSION ${version} LANGUAGES CXX
        DESCRIPTION "CUDA kernels behind a C ABI, in one sealed library")

file(GLOB all_modules RELATIVE "${PROJECT_SOURCE_DIR}/cmake/modules" cmake/modules/*.cmake)
list(TRANSFORM all_modules REPLACE "\\.cmake$" "")
option(CUSEAL_CUDA "Build the CUDA back end as well as the CPU's" ON)
option(CUSEAL_TESTS "Build the tests of the C API, and offer its benchmark" OFF)
set(CUSEAL_MODULES "${all_modules}" CACHE STRING "The modules to build, of: ${all_modules}")
set(CUSEAL_DIR "" CACHE PATH "A built libcuseal for the Python package to reuse")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

file(STRINGS kit/include/cuseal/types.h abi_major REGEX "^#define CUSEAL_ABI_MAJOR")
string(REGEX MATCH "[0-9]+$" abi_major "${abi_major}")
set(public_includes "${PROJECT_SOURCE_DIR}/capi/include" "${PROJECT_SOURCE_DIR}/kit/include")

include(kit/cmake/cuseal-kit.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  # A project that wants only the kit builds none of this.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  include(cmake/library.cmake)
  return()
endif()

if(SKBUILD AND CUSEAL_DIR)
  find_library(prebuilt libcuseal.so PATHS "${CUSEAL_DIR}" PATH_SUFFIXES lib lib64
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(REAL_PATH "${prebuilt}" prebuilt)
  find_program(prebuilt_bindings_program cuseal_bindings PATHS "${CUSEAL_DIR}"
               PATH_SUFFIXES libexec/cuseal cuseal_bindings.dir NO_DEFAULT_PATH NO_CACHE)
  add_library(cuseal SHARED IMPORTED)
  set_target_properties(cuseal PROPERTIES
    IMPORTED_LOCATION "${prebuilt}"
    INTERFACE_INCLUDE_DIRECTORIES "${public_includes}")
else()
  include(cmake/library.cmake)
endif()
include(cmake/install.cmake)

if(SKBUILD)
  add_subdirectory(bindings/python)
  install(DIRECTORY tools/cuseal/ DESTINATION . FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
endif()
if(CUSEAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
