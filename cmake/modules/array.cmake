set(cpu_array_sources
  cpu/array/folds.cpp cpu/array/quicksort.cpp cpu/array/select.cpp cpu/array/sort.cpp cpu/array/top_k.cpp)
list(APPEND sources ${cpu_array_sources} engine/array/reduction.cpp capi/src/array.cpp capi/src/array_results.cpp)
list(APPEND cuda_sources
  cuda/array/lockers.cpp cuda/array/merge_sort.cu cuda/array/radix_sort.cu cuda/array/reduce.cu
  cuda/array/scan.cu cuda/array/select.cu cuda/array/sort.cpp cuda/array/top_k.cu)
# Of -O3 these need only the vectoriser, and its copies of each loop would double their compile time.
set(vectors_alone "-O2;-ftree-vectorize;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>")
set_source_files_properties(${cpu_array_sources} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${vectors_alone}>")
