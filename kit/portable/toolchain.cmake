# A CMake toolchain file. What it builds runs with glibc 2.28 and with the drivers of CUDA 12. The
# compilers are conda-forge's, and the first use installs them (1 GB) into the user's cache.
cmake_policy(VERSION 3.25)

function(_cuseal_install_toolchain folder)
  file(LOCK "${folder}.lock" GUARD FUNCTION)
  if(EXISTS "${folder}/installed")
    return()
  endif()
  find_program(conda NAMES "$ENV{MAMBA_EXE}" micromamba mamba "$ENV{CONDA_EXE}" conda NO_CACHE)
  if(NOT conda)
    message(FATAL_ERROR "A portable build takes its compilers from conda-forge, and needs "
                        "micromamba, mamba or conda on PATH to install them.")
  endif()
  message(NOTICE "cuseal: installing the portable toolchain into ${folder}")
  file(REMOVE_RECURSE "${folder}")
  execute_process(COMMAND "${conda}" create --yes --quiet --prefix "${folder}" --override-channels
                          --channel conda-forge ${ARGN}
                  COMMAND_ERROR_IS_FATAL ANY)

  # This gcc gives everything an RPATH into its own folder. The file may be a hard link.
  file(GLOB specs "${folder}/lib/gcc/*/*/specs")
  file(READ "${specs}" text)
  string(REGEX REPLACE "%{!static:-rpath [^}]*}" "" text "${text}")
  file(REMOVE "${specs}")
  file(WRITE "${specs}" "${text}")
  file(TOUCH "${folder}/installed")
endfunction()

function(_cuseal_portable_toolchain result)
  set(packages
    cuda-nvcc=12.9.86 cuda-cudart-static=12.9.79 cuda-cccl=12.9.27
    gxx_linux-64=13.4.0 binutils_linux-64=2.46.1 sysroot_linux-64=2.28)
  string(SHA256 name "${packages}")
  string(SUBSTRING "${name}" 0 8 name)
  set(cache "$ENV{XDG_CACHE_HOME}")
  if(NOT cache)
    set(cache "$ENV{HOME}/.cache")
  endif()
  set(${result} "${cache}/cuseal/toolchain-${name}" PARENT_SCOPE)
  _cuseal_install_toolchain("${cache}/cuseal/toolchain-${name}" ${packages})
endfunction()

_cuseal_portable_toolchain(_cuseal_toolchain)
set(CMAKE_C_COMPILER "${_cuseal_toolchain}/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${_cuseal_toolchain}/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_CUDA_COMPILER "${_cuseal_toolchain}/bin/nvcc")
set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
set(ENV{CUDAHOSTCXX} "${CMAKE_CXX_COMPILER}")
# These are for this machine's own compilers, and may hold an RPATH or -march=native.
foreach(_cuseal_flags CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS)
  unset(ENV{${_cuseal_flags}})
endforeach()
# The system's C++ runtime may be older than these programs need.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
