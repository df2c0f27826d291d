# Finding the CUDA toolkit, and choosing the GPU architectures.

# Macros, because CMake enables a language only at file scope.

# Enables CUDA if there is a toolkit, unless CUSEAL_CUDA is off.
macro(_cuseal_enable_languages)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    enable_language(CXX)
  endif()
  if(NOT CMAKE_CUDA_COMPILER_LOADED AND (CUSEAL_CUDA OR NOT DEFINED CUSEAL_CUDA))
    _cuseal_split_off_launchers()
    _cuseal_find_nvcc()
    if(CMAKE_CUDA_COMPILER OR NOT "$ENV{CUDACXX}" STREQUAL "")
      _cuseal_prepare_nvcc()
      enable_language(CUDA)
    endif()
  endif()
endmacro()

function(_cuseal_require_toolkit advice)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "No CUDA toolkit: nvcc is not on PATH. Install one, set CUDACXX to its "
                        "nvcc, or pip install cuseal with its extra `build`. No GPU is needed. ${advice}")
  elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
    message(FATAL_ERROR "cuseal needs CUDA 12 or later, and ${CMAKE_CUDA_COMPILER} is "
                        "${CMAKE_CUDA_COMPILER_VERSION}. Set CUDACXX to a newer nvcc.")
  endif()
endfunction()

# Sets `result` to the folders in which pip may have put NVIDIA's wheels: that of this kit's own
# wheel, that of CMake's, and those of the Python environments on PATH and PYTHONPATH.
function(_cuseal_python_packages result)
  string(REPLACE ":" ";" packages "$ENV{PATH}")
  list(TRANSFORM packages REPLACE "/bin/?$" "/lib/python3*/*-packages")
  string(REPLACE ":" ";" imported "$ENV{PYTHONPATH}")
  list(APPEND packages ${imported})
  foreach(path "${CMAKE_COMMAND}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    if(path MATCHES "^(.*/(site|dist)-packages)/")
      list(PREPEND packages "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  file(GLOB packages ${packages})
  set(${result} ${packages} PARENT_SCOPE)
endfunction()

# Takes a launcher, as in "ccache nvcc", off the front of an environment variable.
function(_cuseal_pop_launcher variable result)
  set(${result} "" PARENT_SCOPE)
  get_filename_component(program "$ENV{${variable}}" PROGRAM PROGRAM_ARGS arguments)
  if(arguments MATCHES "^ +([^- ].*)")
    set(ENV{${variable}} "${CMAKE_MATCH_1}")
    set(${result} "${program}" PARENT_SCOPE)
  endif()
endfunction()

# CMake would take the launcher itself for nvcc, and nvcc can run no launcher of its host compiler.
function(_cuseal_split_off_launchers)
  _cuseal_pop_launcher(CUDAHOSTCXX launcher)
  _cuseal_pop_launcher(CUDACXX launcher)
  if(launcher)
    set(CMAKE_CUDA_COMPILER_LAUNCHER "${launcher}" CACHE STRING "Compiler launcher for CUDA.")
  endif()
endfunction()

function(_cuseal_find_nvcc)
  if(NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
    _cuseal_python_packages(wheels)
    list(TRANSFORM wheels APPEND /nvidia/cu13)
    find_program(nvcc nvcc NO_CACHE HINTS ENV CUDA_PATH ENV CUDA_HOME
                 PATHS /usr/local/cuda ${wheels} PATH_SUFFIXES bin)
    if(nvcc)
      set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler")
    endif()
  endif()
endfunction()

# pip replaces one of NVIDIA's wheels without the others. Some code still builds, and the rest fails
# in obscure ways.
function(_cuseal_warn_of_mixed_releases toolkit)
  get_filename_component(packages "${toolkit}/../.." ABSOLUTE)
  set(wheels)
  foreach(name nvidia_cuda_nvcc nvidia_nvvm nvidia_cuda_crt nvidia_cuda_runtime)
    file(GLOB found RELATIVE "${packages}" "${packages}/${name}-*.dist-info")
    list(APPEND wheels ${found})
  endforeach()
  list(TRANSFORM wheels REPLACE ".+" "${packages}/\\0/METADATA" OUTPUT_VARIABLE records)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${records})
  list(TRANSFORM wheels REPLACE "-(.*)\\.dist-info" " \\1")
  list(TRANSFORM wheels REPLACE "_" "-")
  list(TRANSFORM wheels REPLACE ".* ([0-9]+\\.[0-9]+).*" "\\1" OUTPUT_VARIABLE releases)
  list(POP_BACK releases runtime_release)  # The one that frameworks pin.
  list(REMOVE_ITEM releases "${runtime_release}")
  if(releases)
    list(JOIN wheels ", " wheels)
    message(WARNING "NVIDIA's wheels in ${packages} are not of one CUDA release: ${wheels}. "
      "Set CUDACXX to another toolkit's nvcc, or match them to the runtime:\n"
      "  pip install 'cuda-toolkit[cccl,crt,nvcc,nvvm]==${runtime_release}.*'\n")
  endif()
endfunction()

# What nvcc needs before CMake first tries it.
function(_cuseal_prepare_nvcc)
  set(nvcc ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX})
  list(GET nvcc 0 nvcc)
  get_filename_component(nvcc "${nvcc}" PROGRAM PROGRAM_ARGS flags)
  cmake_path(SET toolkit NORMALIZE "${nvcc}/../..")
  _cuseal_warn_of_mixed_releases("${toolkit}")

  cmake_path(SET glibc NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../glibc")
  set(flags "\"-I${glibc}\"")
  cmake_path(APPEND toolkit lib OUTPUT_VARIABLE libraries)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND NOT CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL "aarch64")
    _cuseal_prepare_nvcc_for_arm(for_arm "${nvcc}")
    string(APPEND flags " ${for_arm}")
  elseif(EXISTS "${libraries}/libcudart_static.a" AND NOT EXISTS "${libraries}64")
    # In NVIDIA's Python wheels the libraries are in lib, but nvcc looks in lib64.
    set(ENV{CUDAFLAGS} "$ENV{CUDAFLAGS} \"-L${libraries}\"")
    set(ENV{LIBRARY_PATH} "${libraries}:$ENV{LIBRARY_PATH}")
  endif()

  string(FIND "${CMAKE_CUDA_FLAGS}" "-I${glibc}" place)
  if(NOT DEFINED CMAKE_CUDA_FLAGS)  # Only then does CMake read CUDAFLAGS.
    set(ENV{CUDAFLAGS} "${flags} $ENV{CUDAFLAGS}")
  elseif(place EQUAL -1)
    set(CMAKE_CUDA_FLAGS "${flags} ${CMAKE_CUDA_FLAGS}" PARENT_SCOPE)
  endif()
endfunction()

function(_cuseal_supported_architectures result)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" supported "${listing}")
  list(SORT supported COMPARE NATURAL)
  set(${result} ${supported} PARENT_SCOPE)
endfunction()

# Left alone, CMake fills CMAKE_CUDA_ARCHITECTURES with nvcc's one oldest architecture.
function(_cuseal_architectures_were_chosen result)
  set(_CUSEAL_CUDAARCHS "$ENV{CUDAARCHS}" CACHE STRING "CUDAARCHS at the first configuration")
  mark_as_advanced(_CUSEAL_CUDAARCHS)
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(_CUSEAL_CUDAARCHS OR NOT help STREQUAL "CUDA architectures"
     OR NOT CMAKE_CUDA_ARCHITECTURES STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to an explicit list such as 86-real;90-virtual: the further arguments if there are
# any, else what the user told CMake, else every GPU from Turing on.
function(_cuseal_architectures result)
  set(wanted ${ARGN})
  _cuseal_architectures_were_chosen(chosen)
  if(NOT wanted AND chosen)
    set(wanted ${CMAKE_CUDA_ARCHITECTURES})
  endif()

  # As people also write them: sm_90, compute_90, 9.0, and with commas or spaces between.
  string(REGEX REPLACE "[, ]+" ";" wanted "${wanted}")
  list(TRANSFORM wanted REPLACE "^sm_|\\." "")
  list(TRANSFORM wanted REPLACE "^compute_(.*)" "\\1-virtual")

  if(wanted STREQUAL "native")
    set(wanted ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
    if(NOT wanted MATCHES "^[0-9]")
      message(FATAL_ERROR "The architecture `native` needs a GPU. Name one, such as 90.")
    endif()
  elseif(NOT wanted OR wanted MATCHES "^all(-major)?$")
    _cuseal_supported_architectures(machine_code)
    if(NOT wanted AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
      # NVIDIA promises a Jetson only its own machine code. Cards of 86 and 89 run that of 80.
      list(FILTER machine_code INCLUDE REGEX "^(75|80|87|90|100|110|120)$")
    elseif(NOT wanted)
      list(FILTER machine_code INCLUDE REGEX "^(75|80|86|89|90|100|120)$")
    elseif(wanted STREQUAL "all-major")
      list(FILTER machine_code INCLUDE REGEX "^(75|[0-9]+0)$")
    endif()
    list(TRANSFORM machine_code APPEND -real OUTPUT_VARIABLE wanted)
    # Every GPU without machine code here is newer than Hopper, so its PTX serves them all.
    list(APPEND wanted 90-virtual)
  endif()
  foreach(architecture IN LISTS wanted)
    if(NOT architecture MATCHES "^[0-9]+[af]?(-real|-virtual)?$")
      message(FATAL_ERROR "`${architecture}` is not an architecture. Name one such as 90 or sm_90.")
    endif()
  endforeach()
  set(${result} ${wanted} PARENT_SCOPE)
endfunction()
