# The portable compilers are conda-forge's, and the first use installs them (1 GB) into the user's cache.
cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/cache.cmake")

function(_cuseal_install_toolchain folder packages wheels)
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
                          --channel conda-forge ${packages}
                  COMMAND_ERROR_IS_FATAL ANY)
  if(wheels)
    execute_process(COMMAND "${folder}/bin/python" -m pip install --quiet --root-user-action=ignore
                            --target "${folder}/wheels" ${wheels}
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()

  # This gcc gives everything an RPATH into its own folder. The file may be a hard link.
  file(GLOB all_specs "${folder}/lib/gcc/*/*/specs")
  foreach(specs IN LISTS all_specs)
    file(READ "${specs}" text)
    string(REGEX REPLACE "%{!static:-rpath [^}]*}" "" text "${text}")
    file(REMOVE "${specs}")
    file(WRITE "${specs}" "${text}")
  endforeach()
  file(TOUCH "${folder}/installed")
endfunction()

# `nvcc` is its path in the toolchain's folder, `packages` are conda's and `wheels` are pip's.
macro(_cuseal_use_toolchain processor nvcc packages wheels)
  string(SHA256 _cuseal_digest "${packages}${wheels}")
  string(SUBSTRING "${_cuseal_digest}" 0 8 _cuseal_digest)
  _cuseal_cache_folder(_cuseal_toolchain)
  string(APPEND _cuseal_toolchain "/toolchain-${_cuseal_digest}")
  _cuseal_install_toolchain("${_cuseal_toolchain}" "${packages}" "${wheels}")

  set(CMAKE_C_COMPILER "${_cuseal_toolchain}/bin/${processor}-conda-linux-gnu-gcc")
  set(CMAKE_CXX_COMPILER "${_cuseal_toolchain}/bin/${processor}-conda-linux-gnu-g++")
  set(CMAKE_CUDA_COMPILER "${_cuseal_toolchain}/${nvcc}")
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
  set(ENV{CUDAHOSTCXX} "${CMAKE_CXX_COMPILER}")
  # These are for this machine's own compilers, and may hold an RPATH or -march=native.
  foreach(_cuseal_flags CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS)
    unset(ENV{${_cuseal_flags}})
  endforeach()
  # The system's C++ runtime may be older than these programs need.
  set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
endmacro()
