# The portable toolchain for x86-64. CUDA 12 serves more drivers than 13.
include("${CMAKE_CURRENT_LIST_DIR}/compilers.cmake")
set(_cuseal_packages
  cuda-nvcc=12.9.86 cuda-cudart-static=12.9.79 cuda-cccl=12.9.27
  gxx_linux-64=13.4.0 binutils_linux-64=2.46.1 sysroot_linux-64=2.28)
_cuseal_use_toolchain(x86_64 bin/nvcc "${_cuseal_packages}" "")
