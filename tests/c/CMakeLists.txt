# Tests of the C API. One list of cases runs on each back end; see main.cpp.
find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)

add_executable(cuseal_tests
  main.cpp support.cpp arguments_test.cpp array_test.cpp fft_test.cpp host_memory_test.cpp
  interleave_test.cpp library_test.cpp memory_test.cpp nonces_test.cpp plot_file_test.cpp
  process_test.cpp scoops_test.cpp shabal_test.cpp streams_test.cpp)
target_include_directories(cuseal_tests SYSTEM PRIVATE "${DOCTEST_INCLUDE_DIR}")
target_compile_options(cuseal_tests PRIVATE -O0 -Wall -Wextra)
target_link_libraries(cuseal_tests PRIVATE cuseal::cuseal pthread)

function(add_suite name backend suite)
  add_test(NAME ${name} COMMAND cuseal_tests ${backend} --test-suite=${suite}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/vectors")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

add_suite(library cpu library)
add_suite(fork cpu fork)
foreach(bits 128 256 512)
  add_suite(cpu-${bits} cpu-${bits} any-backend)
  add_suite(cpu-${bits}-vectors cpu-${bits} plot-vectors)
endforeach()

if(CUSEAL_CUDA)
  target_sources(cuseal_tests PRIVATE architectures_test.cpp gpu_guest_test.cpp gpu_memory_test.cpp
                 "${PROJECT_SOURCE_DIR}/cuda/runtime/architectures.cpp")
  target_include_directories(cuseal_tests PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(cuseal_tests PRIVATE cuseal_driver)
  add_suite(cuda cuda any-backend)
  add_suite(cuda-vectors cuda plot-vectors)
  add_suite(cuda-guest cuda gpu-guest)
  add_suite(cuda-memory cuda gpu-memory)
  add_suite(cuda-device-lost cuda device-lost)
  set_tests_properties(cuda-memory PROPERTIES RUN_SERIAL ON)
endif()
