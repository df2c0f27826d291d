# The portable toolchain for Arm, on Arm or on x86-64. CUDA 13 is the first whose one runtime serves
# both servers and Jetson Thor.
include("${CMAKE_CURRENT_LIST_DIR}/compilers.cmake")
set(_cuseal_packages
  gxx_linux-aarch64=14.3.0 binutils_linux-aarch64=2.45.1 sysroot_linux-aarch64=2.28 python=3.12 pip)
_cuseal_use_toolchain(aarch64 wheels/nvidia/cu13/bin/nvcc "${_cuseal_packages}"
                      "cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]==13.0.2")
set(_CUSEAL_PYTHON "${_cuseal_toolchain}/bin/python")
if(NOT CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL "aarch64")
  include("${CMAKE_CURRENT_LIST_DIR}/../cross/aarch64.cmake")
endif()
