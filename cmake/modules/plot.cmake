list(APPEND sources
  core/os/file.cpp core/os/memory_file.cpp
  cpu/plot/baseline.cpp cpu/plot/plot.cpp
  engine/plot/batch_on_cpu.cpp engine/plot/file.cpp engine/plot/files.cpp engine/plot/pipeline.cpp
  engine/plot/plot.cpp engine/plot/unfinished_plot.cpp capi/src/plot.cpp capi/src/plot_file.cpp)
list(APPEND cuda_sources engine/plot/batch_on_gpu.cpp engine/plot/staged.cpp)
add_unit(cuda_sources plot.cu cuda/plot/nonces.cu cuda/plot/scoops.cu cuda/plot/shabal.cu)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND sources cpu/plot/avx2.cpp cpu/plot/avx512.cpp)
  set_source_files_properties(cpu/plot/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(cpu/plot/avx512.cpp PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()
