# find_package(cuseal-portable), before project(), chooses the portable toolchain.
if(PROJECT_NAME AND NOT CMAKE_TOOLCHAIN_FILE MATCHES "/kit/portable/toolchain\\.cmake$")
  message(FATAL_ERROR "find_package(cuseal-portable) must come before the first project().")
endif()
cmake_path(SET CMAKE_TOOLCHAIN_FILE NORMALIZE
           "${CMAKE_CURRENT_LIST_DIR}/../cuseal/kit/portable/toolchain.cmake")
