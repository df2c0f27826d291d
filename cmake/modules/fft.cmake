list(APPEND sources
  core/fft/planner.cpp cpu/fft/baseline.cpp cpu/fft/fft.cpp
  engine/fft/axes_transform.cpp engine/fft/convolution.cpp engine/fft/cyclic_convolution.cpp
  engine/fft/execution.cpp engine/fft/pairing.cpp engine/fft/plan.cpp
  engine/fft/plan_cache.cpp engine/fft/tables.cpp engine/fft/transform.cpp
  capi/src/convolve_results.cpp capi/src/fft.cpp capi/src/fft_results.cpp)
list(APPEND cuda_sources
  cuda/fft/wide.cu cuda/fft/double.cu cuda/fft/filtering.cu cuda/fft/single.cu
  cuda/fft/tile_shape.cpp cuda/fft/tiling.cpp)
set(options "$<$<CONFIG:Release>:-O2>;-ffp-contract=fast")
set_source_files_properties(cpu/fft/baseline.cpp PROPERTIES COMPILE_OPTIONS "${options}")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND sources cpu/fft/avx2.cpp)
  set_source_files_properties(cpu/fft/avx2.cpp PROPERTIES COMPILE_OPTIONS "${options};-mavx2;-mfma")
endif()
