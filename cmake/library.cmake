# libcuseal, which is the kit's first user.
set(sources
  core/os/memory.cpp core/os/shared_memory.cpp core/os/threads.cpp
  cpu/vectors_x86_64.cpp
  engine/event.cpp engine/memory.cpp engine/placement.cpp engine/streams.cpp
  capi/src/devices.cpp capi/src/library.cpp capi/src/memory.cpp capi/src/shared_memory.cpp
  capi/src/streams.cpp)
set(cuda_sources
  cuda/runtime/architectures.cpp cuda/runtime/devices.cpp cuda/runtime/memory.cpp
  cuda/runtime/streams.cpp cuda/runtime/transfer.cpp)

set(array_sources cpu/array/folds.cpp cpu/array/select.cpp cpu/array/sort.cpp capi/src/array.cpp)
set(array_cuda_sources
  cuda/array/radix.cu cuda/array/reduce.cu cuda/array/scan.cu cuda/array/select.cu cuda/array/sort.cu)

set(fft_sources
  core/fft/factors.cpp cpu/fft/avx2.cpp cpu/fft/baseline.cpp cpu/fft/fft.cpp
  engine/fft/plan.cpp engine/fft/tables.cpp engine/fft/transform.cpp capi/src/fft.cpp)
set(fft_cuda_sources
  cuda/fft/double.cu cuda/fft/filtering.cu cuda/fft/single.cu cuda/fft/tiling.cpp cuda/fft/wide.cu)
set(at_most_o2 "$<$<CONFIG:Release>:-O2>")
set_source_files_properties(cpu/fft/avx2.cpp PROPERTIES
                            COMPILE_OPTIONS "${at_most_o2};-mavx2;-mfma;-ffp-contract=fast")
set_source_files_properties(cpu/fft/baseline.cpp PROPERTIES COMPILE_OPTIONS "${at_most_o2}")

set(interleave_sources
  core/interleave/patterns.cpp cpu/interleave/interleave.cpp
  engine/interleave/interleave.cpp engine/interleave/pattern.cpp
  capi/src/interleave.cpp capi/src/interleave_pattern.cpp)
set(interleave_cuda_sources cuda/interleave/interleave.cu engine/interleave/pictures.cpp)
# Packing scattered loads into vectors costs more than storing them one by one.
set_source_files_properties(cpu/interleave/interleave.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

set(plot_sources
  core/os/file.cpp core/os/memory_file.cpp
  cpu/plot/avx2.cpp cpu/plot/avx512.cpp cpu/plot/baseline.cpp cpu/plot/plot.cpp
  engine/plot/batch_on_cpu.cpp engine/plot/draft.cpp engine/plot/file.cpp engine/plot/files.cpp
  engine/plot/pipeline.cpp engine/plot/plot.cpp capi/src/plot.cpp capi/src/plot_file.cpp)
set(plot_cuda_sources
  cuda/plot/nonces.cu cuda/plot/scoops.cu cuda/plot/shabal.cu
  engine/plot/batch_on_gpu.cpp engine/plot/staged.cpp)
set_source_files_properties(cpu/plot/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
set_source_files_properties(cpu/plot/avx512.cpp PROPERTIES COMPILE_OPTIONS -mavx512f)

foreach(module IN LISTS CUSEAL_MODULES)
  if(NOT module IN_LIST all_modules)
    message(FATAL_ERROR "CUSEAL_MODULES names `${module}`, but the modules are: ${all_modules}")
  endif()
  list(APPEND sources ${${module}_sources})
  list(APPEND cuda_sources ${${module}_cuda_sources})
endforeach()

set(cuda_version 0)
if(CUSEAL_CUDA)
  _cuseal_enable_languages()
  _cuseal_require_toolkit("Or pass -DCUSEAL_CUDA=OFF for the CPU back end alone.")
  list(APPEND sources ${cuda_sources})
  string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" cuda_version "${CMAKE_CUDA_COMPILER_VERSION}")
  math(EXPR cuda_version "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
endif()

cuseal_add_library(cuseal SOURCES ${sources} EXPORTS "cuseal_*" WHOLE_PROGRAM STATIC_TWIN)
add_library(cuseal::cuseal ALIAS cuseal)
add_library(cuseal::static ALIAS cuseal_static)

set(architectures "")
if(CUSEAL_CUDA)
  get_target_property(architectures cuseal CUDA_ARCHITECTURES)
endif()
configure_file(cmake/build_info.hpp.in generated/build_info.hpp @ONLY)

target_include_directories(cuseal
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/capi/include>"
  PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")
# With no errno to set, a square root is an instruction, and the static twin needs no -lm.
target_compile_options(cuseal PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-math-errno>")
# Contexts, pools and the deleters of exported arrays must outlive a dlclose.
target_link_options(cuseal PRIVATE "$<HOST_LINK:-Wl$<COMMA>-znodelete>")
set_target_properties(cuseal PROPERTIES SOVERSION ${abi_major})
