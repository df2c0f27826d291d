# libcuseal, which is the kit's first user.
include(cmake/units.cmake)

set(sources
  core/os/cpu_quota.cpp core/os/memory.cpp core/os/shared_memory.cpp core/os/threads.cpp
  cpu/chunks.cpp cpu/vectors.cpp
  engine/constants.cpp engine/event.cpp engine/layouts.cpp engine/memory.cpp engine/operands.cpp
  engine/placement.cpp engine/streams.cpp
  capi/src/devices.cpp capi/src/library.cpp capi/src/memory.cpp capi/src/runtime.cpp
  capi/src/shared_memory.cpp capi/src/streams.cpp)
set(cuda_sources
  cuda/runtime/architectures.cpp cuda/runtime/constants.cpp cuda/runtime/devices.cpp
  cuda/runtime/memory.cpp cuda/runtime/retired.cpp cuda/runtime/streams.cpp
  cuda/runtime/strided_copy.cu cuda/runtime/transfer.cpp)

foreach(module IN LISTS CUSEAL_MODULES)
  if(NOT module IN_LIST all_modules)
    message(FATAL_ERROR "CUSEAL_MODULES names `${module}`, but the modules are: ${all_modules}")
  endif()
  include(cmake/modules/${module}.cmake)
endforeach()

set(cuda_version 0)
if(CUSEAL_CUDA)
  _cuseal_enable_languages()
  _cuseal_require_toolkit("Or pass -DCUSEAL_CUDA=OFF for the CPU back end alone.")
  list(PREPEND sources ${cuda_sources})  # They take longest, so they start first.
  string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" cuda_version "${CMAKE_CUDA_COMPILER_VERSION}")
  math(EXPR cuda_version "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
endif()

cuseal_add_library(cuseal SOURCES ${sources} EXPORTS "cuseal_*" DEFINITIONS CUSEAL_OWN_RUNTIME
                   WHOLE_PROGRAM STATIC_TWIN NO_PLAIN_BINDINGS)
add_library(cuseal::cuseal ALIAS cuseal)
add_library(cuseal::static ALIAS cuseal_static)

compile_by_module(${sources})

set(architectures "")
if(CUSEAL_CUDA)
  get_target_property(architectures cuseal CUDA_ARCHITECTURES)
endif()
configure_file(cmake/build_info.hpp.in generated/build_info.hpp @ONLY)

target_include_directories(cuseal
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/capi/include>"
  PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")
# With no errno to set, a square root is an instruction, and the static archive needs no -lm. Fused
# products would make Arm's results differ.
target_compile_options(cuseal PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-math-errno;-ffp-contract=off>")
# Contexts, pools and the deleters of exported arrays must outlive a dlclose.
target_link_options(cuseal PRIVATE "$<HOST_LINK:-Wl$<COMMA>-znodelete>")
set_target_properties(cuseal PROPERTIES SOVERSION ${abi_major})
