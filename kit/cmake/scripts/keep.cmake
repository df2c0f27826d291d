# Puts a file into a cache that other builds may be reading. One that cannot be written is left.
# Usage: cmake -DFROM=<file> -DTO=<file> -P keep.cmake
cmake_minimum_required(VERSION 3.25)

cmake_path(GET TO PARENT_PATH folder)
string(MD5 unique "${FROM}")
execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" ERROR_QUIET)
file(COPY_FILE "${FROM}" "${TO}.${unique}" RESULT failed)
if(NOT failed)
  file(RENAME "${TO}.${unique}" "${TO}" RESULT failed)
endif()
