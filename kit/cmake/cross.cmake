# CUDA's part in a build for Arm on another processor. kit/cross has the toolchain file.

# Sets `result` to a folder with the static runtime for Arm, from NVIDIA's wheel of nvcc's release.
function(_cuseal_fetch_arm_runtime result nvcc)
  execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "release (([0-9]+)\\.[0-9]+)" banner "${banner}")
  set(wheel "nvidia-cuda-runtime==${CMAKE_MATCH_1}.*")
  set(inside cu${CMAKE_MATCH_2})
  if(CMAKE_MATCH_2 EQUAL 12)
    set(wheel "nvidia-cuda-runtime-cu12==${CMAKE_MATCH_1}.*")
    set(inside cuda_runtime)
  endif()
  _cuseal_cache_folder(cache)
  set(folder "${cache}/toolchain-cudart-${CMAKE_MATCH_1}-aarch64")
  set(libraries "${folder}/nvidia/${inside}/lib")
  set(${result} "${libraries}" PARENT_SCOPE)

  file(LOCK "${folder}.lock" GUARD FUNCTION)
  if(EXISTS "${folder}/installed")
    return()
  endif()
  message(NOTICE "cuseal: installing ${wheel} for aarch64 into ${folder}")
  file(REMOVE_RECURSE "${folder}")
  find_program(python NAMES "${_CUSEAL_PYTHON}" python3 NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  execute_process(COMMAND "${python}" -m pip install --quiet --no-deps --target "${folder}"
                          --platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64 "${wheel}"
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT EXISTS "${libraries}/libcudart_static.a")
    message(FATAL_ERROR "The toolkit of ${nvcc} has no runtime for Arm, and `python3 -m pip` got no static one "
                        "from ${wheel}. Install NVIDIA's cuda-cross-sbsa, or use CUDA 12.9 or later.\n${output}")
  endif()
  file(TOUCH "${folder}/installed")
endfunction()

# Sets `libraries` to their folder, and `target` to the one below targets/ that has the headers.
function(_cuseal_find_arm_toolkit nvcc)
  file(REAL_PATH "${nvcc}" nvcc)
  cmake_path(SET toolkit NORMALIZE "${nvcc}/../..")
  # The second is a Jetson's, before CUDA 13.
  foreach(each sbsa-linux aarch64-linux)
    set(target ${each})
    set(libraries "${toolkit}/targets/${target}/lib")
    if(EXISTS "${libraries}/libcudart_static.a")
      return(PROPAGATE libraries target)
    endif()
  endforeach()

  # The headers are the same for every processor.
  _cuseal_fetch_arm_runtime(libraries "${nvcc}")
  set(target "")
  if(EXISTS "${toolkit}/targets/x86_64-linux")
    set(target x86_64-linux)
  endif()
  return(PROPAGATE libraries target)
endfunction()

# Sets `flags_result` to nvcc's flags, and _CUSEAL_ARM_LIBRARIES to where the toolkit's are.
function(_cuseal_prepare_nvcc_for_arm flags_result nvcc)
  _cuseal_find_arm_toolkit("${nvcc}")
  set(_CUSEAL_ARM_LIBRARIES "${libraries}" CACHE INTERNAL "")
  list(TRANSFORM target PREPEND "-target-dir ")
  set(${flags_result} "\"-L${libraries}\" ${target}" PARENT_SCOPE)
  # CMake identifies nvcc without the flags if any has quotes, so for that they go another way.
  set(ENV{NVCC_APPEND_FLAGS} "$ENV{NVCC_APPEND_FLAGS} ${target}")
  set(ENV{LIBRARIES} "\"-L${libraries}\"")

  if(NOT CMAKE_CUDA_HOST_COMPILER)
    # The last word that is no flag, since a launcher may come first.
    separate_arguments(words UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
    list(FILTER words EXCLUDE REGEX "^-")
    list(PREPEND words "${CMAKE_CXX_COMPILER}")
    list(GET words -1 compiler)
    set(ENV{CUDAHOSTCXX} "${compiler}")
  endif()
endfunction()

function(_cuseal_stop_without_arm_library file)
  message(FATAL_ERROR "There is no ${file} for aarch64, and this machine's own would not link. NVIDIA's "
    "cuda-cross-sbsa has the toolkit's libraries for Arm, and its wheels for aarch64 have the shared ones. "
    "Name the folder with LIBRARY_DIRECTORIES (`cuseal build -L`, or `library_dir` in Cargo).")
endfunction()

# The tools' own words for this are "file in wrong format", or that a symbol is missing.
function(_cuseal_require_processor file)
  if(NOT EXISTS "${file}")
    return()
  endif()
  file(READ "${file}" start LIMIT 262144 HEX)
  set(processor_3e x86_64)
  set(processor_b7 aarch64)
  # The header of an ELF object, or of an archive's first.
  if(start MATCHES "7f454c46020101..................0100(3e|b7)00")
    set(processor ${processor_${CMAKE_MATCH_1}})
    if(NOT processor STREQUAL CMAKE_SYSTEM_PROCESSOR)
      message(FATAL_ERROR "${file} is for ${processor}, and this library is for ${CMAKE_SYSTEM_PROCESSOR}.")
    endif()
  endif()
endfunction()
