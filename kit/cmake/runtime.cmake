# What the entries of a library call, as a static library. It compiles beside the user's files and
# not in them.

# It would be the longest step of a small build, so `cuseal build` keeps one for each toolchain.
function(_cuseal_cached_runtime result target kit)
  set(patterns runtime/* include/* cmake/runtime.cmake)
  if(target MATCHES "^cuseal_torch")
    list(APPEND patterns torch/* cmake/torch.cmake)
  endif()
  list(TRANSFORM patterns PREPEND "${kit}/")
  file(GLOB_RECURSE files ${patterns})
  file(REAL_PATH "${CMAKE_CXX_COMPILER}" compiler)
  file(TIMESTAMP "${compiler}" changed)
  set(key ${target} "${compiler}" ${changed} ${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_COMPILER_VERSION}
      ${CMAKE_CXX_FLAGS} ${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_COMPILER_VERSION} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  foreach(file IN LISTS files)
    file(MD5 "${file}" digest)
    list(APPEND key ${digest})
  endforeach()
  string(MD5 key "${key}")
  set(${result} "${_CUSEAL_CACHE}/runtimes/${key}.a" PARENT_SCOPE)
endfunction()

# Sets `result` to what to link: the target, or what the cache has of it. The further arguments are
# its sources, below the kit's folder.
function(_cuseal_add_runtime result target)
  set(${result} ${target} PARENT_SCOPE)
  if(TARGET ${target})
    return()
  endif()

  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH kit)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.dir")
  if(_CUSEAL_CACHE)
    _cuseal_cached_runtime(cached ${target} "${kit}")
    file(MAKE_DIRECTORY "${folder}")
    file(COPY_FILE "${cached}" "${folder}/lib${target}.a" RESULT is_missing ONLY_IF_DIFFERENT)
    if(NOT is_missing)
      set(${result} "${folder}/lib${target}.a" PARENT_SCOPE)
      return()
    endif()
  endif()

  list(TRANSFORM ARGN PREPEND "${kit}/" OUTPUT_VARIABLE sources)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PRIVATE "${kit}/include" "${kit}/runtime")
  target_compile_definitions(${target} PRIVATE CUSEAL_WITH_CUDA=${with_cuda})
  # More optimisation would make it slower to build, and a call no quicker.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-O1;-fno-lto;-fno-semantic-interposition;-ffunction-sections;-fdata-sections>")
  if(with_cuda)
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  endif()
  # As one unit the headers are parsed once, which is quicker unless there are cores to spare.
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  if(cores LESS 8)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20
    POSITION_INDEPENDENT_CODE ON
    ARCHIVE_OUTPUT_DIRECTORY "${folder}")
  if(_CUSEAL_CACHE)
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-DFROM=$<TARGET_FILE:${target}>" "-DTO=${cached}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/scripts/keep.cmake")
  endif()
endfunction()

function(_cuseal_add_runtime_library result)
  set(target cuseal_runtime)
  set(device gpu.cpp)
  if(NOT with_cuda)
    set(target cuseal_runtime_cpu)
    set(device no_gpu.cpp)
  endif()
  set(sources arrays.cpp calls.cpp objects.cpp table.cpp values.cpp plain.cpp ${device})
  list(TRANSFORM sources PREPEND runtime/)
  _cuseal_add_runtime(library ${target} ${sources})
  set(${result} "${library}" PARENT_SCOPE)
endfunction()
