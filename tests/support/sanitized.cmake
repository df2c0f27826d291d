# Turns a build without CUDA into the one that scripts/sanitize.sh runs: all of libcuseal's host
# code, with stand-ins for its kernels, on the mock driver. It needs CUDA's headers, and no nvcc.
set(CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES "${CUSEAL_MOCK_INCLUDES}")
_cuseal_add_driver_library()

file(GLOB mock_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/mock_driver/*.cpp")
add_library(mock_driver SHARED ${mock_sources})
target_include_directories(mock_driver SYSTEM PRIVATE "${CUSEAL_MOCK_INCLUDES}")
target_compile_options(mock_driver PRIVATE -Wall -Wextra)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD ON)

file(GLOB stand_ins CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_LIST_DIR}/stand_ins/*.cpp")
list(FILTER cuda_sources EXCLUDE REGEX "\\.cu$|^cuda/array/")
list(APPEND cuda_sources ${stand_ins})
compile_by_module(${cuda_sources})
list(TRANSFORM cuda_sources PREPEND "${PROJECT_SOURCE_DIR}/")
target_sources(cuseal PRIVATE ${cuda_sources})
target_sources(keeper PRIVATE "${CMAKE_CURRENT_LIST_DIR}/stand_ins/runtime.cpp")
set(with_cuda 1)
_cuseal_add_runtime_library(runtime)
foreach(target cuseal keeper)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(REMOVE_ITEM libraries cuseal_runtime_cpu)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARIES ${libraries} ${runtime} cuseal_driver)
  get_target_property(definitions ${target} COMPILE_DEFINITIONS)
  list(TRANSFORM definitions REPLACE CUSEAL_WITH_CUDA=0 CUSEAL_WITH_CUDA=1)
  set_property(TARGET ${target} PROPERTY COMPILE_DEFINITIONS ${definitions})
endforeach()

set(architectures 75)
file(STRINGS "${CUSEAL_MOCK_INCLUDES}/cuda.h" cuda_version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
configure_file("${PROJECT_SOURCE_DIR}/cmake/build_info.hpp.in" generated/build_info.hpp @ONLY)
target_include_directories(cuseal BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

# Only the hashes run for long enough to repay an optimiser, and these checks would keep their state
# out of registers. Threads' memory comes and goes by memcpy, which is watched if it is a real call.
set(hash_options -O2 -fno-sanitize=thread,null,alignment,pointer-overflow,object-size
                 -fno-sanitize-address-use-after-scope)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  list(APPEND hash_options -fno-builtin-memcpy)
endif()

list(FILTER sources INCLUDE REGEX "^cpu/plot/(avx|baseline)")
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/")
set_property(SOURCE ${sources} TARGET_DIRECTORY cuseal APPEND PROPERTY COMPILE_OPTIONS ${hash_options})
