# find_package(cuseal-portable), before project(), chooses the portable toolchain.
cmake_path(SET CMAKE_TOOLCHAIN_FILE NORMALIZE
           "${CMAKE_CURRENT_LIST_DIR}/../cuseal/kit/portable/toolchain.cmake")
