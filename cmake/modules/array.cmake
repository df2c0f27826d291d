list(APPEND sources
  engine/array/reduction.cpp engine/array/selection.cpp capi/src/array.cpp capi/src/array_results.cpp)
list(APPEND cuda_sources cuda/array/lockers.cpp cuda/array/sort.cpp)
# Two, so that a first sum need not load the sorts.
add_unit(cuda_sources folds.cu cuda/array/reduce.cu cuda/array/scan.cu cuda/array/select.cu)
add_unit(cuda_sources sorts.cu cuda/array/merge_sort.cu cuda/array/radix_sort.cu cuda/array/top_k.cu)

add_unit(sources cpu_array.cpp
  cpu/array/folds.cpp cpu/array/quicksort.cpp cpu/array/select.cpp cpu/array/sort.cpp cpu/array/top_k.cpp)
# Of -O3 these need only the vectoriser, and its copies of each loop would double their compile time.
set(vectors_alone "-O2;-ftree-vectorize;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>")
set_source_files_properties("${unit}" PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${vectors_alone}>")
