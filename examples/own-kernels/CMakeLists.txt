cmake_minimum_required(VERSION 3.25)
if(SKBUILD)  # A wheel goes to other machines.
  find_package(cuseal-portable REQUIRED)
endif()
project(swiglu LANGUAGES C CXX)

find_package(cuseal REQUIRED)
cuseal_add_library(swiglu SOURCES swiglu.cu BINDINGS c pyi)

if(SKBUILD)
  install(TARGETS swiglu DESTINATION swiglu)
  install(FILES "${PROJECT_BINARY_DIR}/swiglu.pyi" DESTINATION swiglu RENAME __init__.pyi)
else()
  add_executable(swiglu_from_c main.c)
  target_link_libraries(swiglu_from_c PRIVATE swiglu)
endif()
