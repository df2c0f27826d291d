# Tests of the C API. One list of cases runs on each back end; see support/native/main.cpp.
find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)
set(CUSEAL_MOCK_INCLUDES "" CACHE PATH "CUDA's headers, to build for the mock driver without nvcc")

add_executable(cuseal_tests
  support/native/main.cpp support/native/support.cpp kit/entry_test.cpp kit/tensor_test.cpp
  capi/arguments_test.cpp capi/array_test.cpp capi/fft_test.cpp capi/host_memory_test.cpp
  capi/interleave_test.cpp capi/library_test.cpp capi/memory_test.cpp capi/nonces_test.cpp
  capi/plot_file_test.cpp capi/process_test.cpp capi/results_test.cpp capi/scoops_test.cpp
  capi/shabal_test.cpp capi/streams_test.cpp)
target_include_directories(cuseal_tests PRIVATE support/native)
target_include_directories(cuseal_tests SYSTEM PRIVATE "${DOCTEST_INCLUDE_DIR}")
target_compile_options(cuseal_tests PRIVATE -O0 -Wall -Wextra)
target_compile_definitions(cuseal_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(cuseal_tests PRIVATE cuseal::cuseal pthread)
# The cases are one unit, which is several times quicker, so their helpers need distinct names.
set_target_properties(cuseal_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It holds doctest's own code, which is not under test.
set_source_files_properties(support/native/main.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

cuseal_add_library(keeper MODULE NO_PLAIN_BINDINGS SOURCES kit/keeper.cpp)
target_compile_options(keeper PRIVATE -O0 -Wall -Wextra)
target_compile_definitions(cuseal_tests PRIVATE CUSEAL_KEEPER_PATH="$<TARGET_FILE:keeper>")
add_dependencies(cuseal_tests keeper)

# The further arguments are doctest's options.
function(add_suite name backend suite)
  add_test(NAME ${name} COMMAND cuseal_tests ${backend} --test-suite=${suite} ${ARGN}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/support/vectors")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  if(CUSEAL_MOCK_INCLUDES)
    set(environment "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}")
    if(backend STREQUAL "cuda")
      list(APPEND environment CUSEAL_REQUIRE_GPU=1 MOCK_GPU0=75 MOCK_GPU1=90)
    endif()
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
endfunction()

add_suite(library cpu library)
add_suite(kit cpu kit)
add_suite(entry cpu entry)
add_suite(fork cpu fork)
add_suite(empty-suite-fails cpu no-such-suite)
set_tests_properties(empty-suite-fails PROPERTIES WILL_FAIL ON)
foreach(bits 128 256 512)
  add_suite(cpu-${bits} cpu-${bits} any-backend)
  add_suite(cpu-${bits}-vectors cpu-${bits} plot-vectors)
endforeach()

if(CUSEAL_MOCK_INCLUDES)
  include(support/sanitized.cmake)
  target_sources(cuseal_tests PRIVATE
    support/native/mock_capture_test.cpp support/native/mock_driver_test.cpp
    capi/mock_lifetime_test.cpp capi/mock_machines_test.cpp capi/mock_staging_test.cpp)
  add_dependencies(cuseal_tests mock_driver)
  foreach(suite driver exclusive lifetimes no-pools staging)
    add_suite(mock-${suite} cuda mock-${suite})
  endforeach()
  add_suite(mock-mismatch cpu mock-mismatch)
endif()

if(CUSEAL_CUDA OR CUSEAL_MOCK_INCLUDES)
  target_sources(cuseal_tests PRIVATE
    capi/gpu_fft_test.cpp capi/gpu_guest_test.cpp capi/gpu_lifetime_test.cpp capi/gpu_memory_test.cpp
    cuda/architectures_test.cpp "${PROJECT_SOURCE_DIR}/cuda/runtime/architectures.cpp")
  target_include_directories(cuseal_tests PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(cuseal_tests PRIVATE cuseal_driver)
  target_compile_definitions(cuseal_tests PRIVATE CUSEAL_TESTS_HAVE_DRIVER=1)
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    # On the mock, only these cases have more than one thread.
    add_suite(cuda cuda any-backend --test-case=*threads*,*stream*)
  else()
    add_suite(cuda cuda any-backend)
  endif()
  add_suite(cuda-entry cuda entry)
  add_suite(cuda-fft cuda gpu-fft)
  add_suite(cuda-first-call cuda gpu-first-call)
  add_suite(cuda-guest cuda gpu-guest)
  add_suite(cuda-lifetimes cuda gpu-lifetimes)
endif()

if(CUSEAL_CUDA)
  add_suite(cuda-vectors cuda plot-vectors)
  add_suite(cuda-memory cuda gpu-memory)
  add_suite(cuda-device-lost cuda device-lost)
  set_tests_properties(cuda-memory PROPERTIES RUN_SERIAL ON)
endif()
