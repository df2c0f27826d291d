# A CMake toolchain file. What it builds runs with glibc 2.28, on this machine's kind of processor.
include("${CMAKE_CURRENT_LIST_DIR}/${CMAKE_HOST_SYSTEM_PROCESSOR}.cmake")
