# A user's project as of version 1.1. Never edit this folder: every later version must run the two
# binaries as they are, and build these sources. The binaries were made with the portable toolchain.
cmake_minimum_required(VERSION 3.25)
project(frozen LANGUAGES C CXX)

set(CUSEAL_CUDA OFF)  # NVIDIA's runtime may not be kept under this licence.
find_package(cuseal 1.1 REQUIRED)
cuseal_add_library(frozen SOURCES kernels.cpp PREFIX old_ EXPORTS plain_* WHOLE_PROGRAM)

add_executable(client client.c)
target_link_libraries(client PRIVATE cuseal::cuseal frozen)
set_target_properties(client PROPERTIES SKIP_BUILD_RPATH ON)
