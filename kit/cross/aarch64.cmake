# A CMake toolchain file, for building on x86-64 what runs on Arm. The kit sees to CUDA's part.
cmake_policy(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

# Sets `result` to the first that compiles for Arm: of those that Cargo's users name, the one in
# `variable`, and the usual one.
function(_cuseal_find_cross_compiler result variable usual)
  foreach(command "$ENV{${variable}_aarch64_unknown_linux_gnu}" "$ENV{TARGET_${variable}}"
                  "$ENV{${variable}}" aarch64-linux-gnu-${usual})
    separate_arguments(command UNIX_COMMAND "${command}")
    execute_process(COMMAND ${command} -dumpmachine OUTPUT_VARIABLE machine ERROR_QUIET)
    if(machine MATCHES "^aarch64")
      set(${result} ${command} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "Building for aarch64 needs aarch64-linux-gnu-${usual}, which Debian and Ubuntu have in "
                      "g++-aarch64-linux-gnu. Or name another in ${variable}, or use `cuseal build --portable`.")
endfunction()

if(NOT CMAKE_CXX_COMPILER)
  _cuseal_find_cross_compiler(CMAKE_CXX_COMPILER CXX g++)
  _cuseal_find_cross_compiler(CMAKE_C_COMPILER CC gcc)
  # These go with a compiler that was passed over, as in an environment of conda's.
  separate_arguments(_cuseal_named UNIX_COMMAND "$ENV{CXX}")
  if(_cuseal_named AND NOT _cuseal_named STREQUAL CMAKE_CXX_COMPILER)
    foreach(_cuseal_flags CFLAGS CXXFLAGS LDFLAGS NVCC_PREPEND_FLAGS)
      unset(ENV{${_cuseal_flags}})
    endforeach()
  endif()
endif()

# It runs CTest's programs, and the definitions of a PyTorch extension.
find_program(_cuseal_emulator NAMES qemu-aarch64 qemu-aarch64-static NO_CACHE)
if(_cuseal_emulator)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_ARG1} -print-file-name=ld-linux-aarch64.so.1
                  OUTPUT_VARIABLE _cuseal_loader OUTPUT_STRIP_TRAILING_WHITESPACE)
  get_filename_component(_cuseal_root "${_cuseal_loader}/../.." ABSOLUTE)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${_cuseal_emulator}" -L "${_cuseal_root}")
endif()
