cmake_minimum_required(VERSION 3.25)
project(plugin LANGUAGES C CXX)

# libcuseal has its own CUDA inside, so the plugin needs no toolkit.
set(CUSEAL_CUDA OFF)
find_package(cuseal REQUIRED)

# The plugin absorbs libcuseal and exports none of it, so another plugin may have another version.
cuseal_add_library(digest MODULE SOURCES digest.c EXPORTS "plugin_*" LIBRARIES cuseal::static)
set_target_properties(digest PROPERTIES PREFIX "" SUFFIX .plugin)

add_executable(run_plugins run_plugins.c)
target_link_libraries(run_plugins PRIVATE ${CMAKE_DL_LIBS})
