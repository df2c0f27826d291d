# Builds one sealed library with no project of the user's: this is what Cargo and the command drive.
# Usage: cmake -P build.cmake -- <build folder> <SONAME> <arguments of cuseal_add_library>
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

# A bracket argument is taken as it stands.
function(quote result text)
  set(fence "=")
  while("${text}]" MATCHES "]${fence}]")
    string(APPEND fence "=")
  endwhile()
  set(${result} "[${fence}[\n${text}]${fence}]" PARENT_SCOPE)
endfunction()

function(write_if_changed path content)
  file(WRITE "${path}.new" "${content}")
  file(COPY_FILE "${path}.new" "${path}" ONLY_IF_DIFFERENT)
endfunction()

# The arguments start after `cmake -P build.cmake --`.
set(folder "${CMAKE_ARGV4}")
file(LOCK "${folder}.lock")

set(request "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 7 ${last})
  quote(argument "${CMAKE_ARGV${index}}")
  string(APPEND request " ${argument}")
endforeach()
quote(library_name "${CMAKE_ARGV6}")

# CMake reads the environment only into a new cache.
set(environment "${CMAKE_CURRENT_LIST_DIR} ${CMAKE_COMMAND} ${CMAKE_VERSION}\n")
foreach(name CC CFLAGS CMAKE_C_COMPILER_LAUNCHER CMAKE_CUDA_COMPILER_LAUNCHER
             CMAKE_CXX_COMPILER_LAUNCHER CMAKE_TOOLCHAIN_FILE CUDA_HOME CUDA_PATH CUDAARCHS CUDACXX
             CUDAFLAGS CUDAHOSTCXX CUSEAL_BINDINGS_PROGRAM CUSEAL_CACHE CXX CXXFLAGS LDFLAGS)
  string(APPEND environment "${name}=$ENV{${name}}\n")
endforeach()
if(EXISTS "${folder}/environment.txt")
  file(READ "${folder}/environment.txt" before)
endif()
if(NOT environment STREQUAL before)
  file(REMOVE_RECURSE "${folder}/CMakeCache.txt" "${folder}/CMakeFiles")
endif()
# The linker reads this itself, since CMake's commands would mangle a name with punctuation.
string(REGEX REPLACE "[\\\"]" "\\\\\\0" soname "${CMAKE_ARGV5}")
write_if_changed("${folder}/soname.txt" "\"-soname=${soname}\"\n")

find_program(ninja ninja)
if(EXISTS "${folder}/build.ninja" OR (ninja AND NOT EXISTS "${folder}/Makefile"))
  set(generator Ninja)
  set(build_options --quiet -d keepdepfile)
else()
  set(generator "Unix Makefiles")
  set(build_options --silent)
endif()

cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  set(jobs "$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
endif()

# Sets `failed` and `output`. The arguments are added to the request.
function(build)
  write_if_changed("${folder}/request.cmake"
    "set(_CUSEAL_LIBRARY_NAME ${library_name})\n_cuseal_add_library(sealed ${request} ${ARGN})\n")
  if(NOT EXISTS "${folder}/CMakeCache.txt" OR "${folder}/request.cmake" IS_NEWER_THAN "${folder}/environment.txt")
    file(REMOVE "${folder}/environment.txt")
    execute_process(COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/../../project" -B "${folder}"
                            -G "${generator}"
                    OUTPUT_QUIET RESULT_VARIABLE failed)
    if(failed)
      stop("configuring failed; the message is above.")
    endif()
    file(WRITE "${folder}/environment.txt" "${environment}")
  endif()
  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${folder}" --parallel ${jobs} -- ${build_options}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                  ERROR_VARIABLE output ECHO_ERROR_VARIABLE)
  return(PROPAGATE failed output)
endfunction()

# Code that was written for nvcc's default may give two files' device variables one name. The mark
# remembers that, for as long as the build then succeeds.
set(mark "${folder}/needs-whole-program")
if(NOT EXISTS "${mark}")
  build()
  if(failed AND output MATCHES "nvlink error *: Multiple definition of" AND NOT request MATCHES "WHOLE_PROGRAM")
    message(NOTICE "cuseal: note: these files define the same device symbols, so each is now compiled "
                   "by itself. Ask for that with --no-rdc, or relocatable_device_code(false) in Cargo.")
    file(TOUCH "${mark}")
  endif()
endif()
if(EXISTS "${mark}")
  build(WHOLE_PROGRAM)
endif()
if(failed)
  file(REMOVE "${mark}")
  stop("the build failed; the message is above.")
endif()
