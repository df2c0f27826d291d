# The project behind `cuseal build` and cuseal-build. cmake/scripts/build.cmake writes its request.
cmake_minimum_required(VERSION 3.25)

set(CMAKE_BUILD_TYPE Release)
# No NDEBUG: as with nvcc itself, assertions stay.
set(CMAKE_C_FLAGS_RELEASE -O3)
set(CMAKE_CXX_FLAGS_RELEASE -O3)
set(CMAKE_CUDA_FLAGS_RELEASE -Xcompiler=-O3)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RULE_MESSAGES OFF)
set(CMAKE_TARGET_MESSAGES OFF)

project(sealed LANGUAGES CXX)
file(READ "${PROJECT_BINARY_DIR}/request.cmake" request)
if(request MATCHES "\\.c]=")
  enable_language(C)
endif()

# Trying nvcc out takes as long as the build itself, and only `native` needs what it finds.
if(NOT "${request}$ENV{CUDAARCHS}" MATCHES "native")
  set(CMAKE_CUDA_COMPILER_FORCED ON)
endif()

set(CUSEAL_BINDINGS_PROGRAM "$ENV{CUSEAL_BINDINGS_PROGRAM}")
set(_CUSEAL_CACHE "$ENV{CUSEAL_CACHE}")
include(../cmake/cuseal-kit.cmake)
_cuseal_enable_languages()
unset(CMAKE_CUDA_STANDARD_DEFAULT)  # So that CMake adds no -std of its own.
unset(CMAKE_CUDA_COMPILE_FEATURES)
include("${PROJECT_BINARY_DIR}/request.cmake")
set_target_properties(sealed PROPERTIES OUTPUT_NAME "${_CUSEAL_LIBRARY_NAME}" NO_SONAME ON
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_link_options(sealed PRIVATE "$<HOST_LINK:-Wl$<COMMA>@soname.txt>")
set_property(TARGET sealed APPEND PROPERTY LINK_DEPENDS "${PROJECT_BINARY_DIR}/soname.txt")
