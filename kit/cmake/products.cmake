# What is made from a sealed library once it has linked: its static archive, and its bindings.

# The archive is made of the shared library's own objects, so nothing is compiled twice.
function(_cuseal_add_static_archive target folder dependencies)
  set(archive "${CMAKE_CURRENT_BINARY_DIR}${configuration}/lib${library_name}.a")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/scripts/seal-archive.cmake")
  add_custom_command(OUTPUT "${archive}"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DRECORDS=${folder}${configuration}"
            "-DOUTPUT=${archive}" -P "${script}"
    DEPENDS ${target} "${script}"
    COMMENT "Sealing lib${library_name}.a"
    VERBATIM)
  add_custom_target(${target}_twin ALL DEPENDS "${archive}")

  add_library(${target}_static INTERFACE)
  add_dependencies(${target}_static ${target}_twin)
  target_link_libraries(${target}_static INTERFACE "${archive}" ${dependencies} m pthread rt dl)
  target_link_directories(${target}_static INTERFACE ${arg_LIBRARY_DIRECTORIES})
  target_include_directories(${target}_static INTERFACE
                             "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
endfunction()

# The target cuseal_bindings, which writes bindings and describes plain CUDA.
function(_cuseal_add_bindings_program optimisation)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH kit)
  add_executable(cuseal_bindings)
  foreach(part bindings describe)
    file(GLOB sources "${kit}/${part}/*.cpp")
    target_sources(cuseal_bindings PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${part})
  endforeach()
  target_include_directories(cuseal_bindings PRIVATE "${kit}/include" "${kit}/bindings")
  target_compile_options(cuseal_bindings PRIVATE ${optimisation} -w)
  set_target_properties(cuseal_bindings PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/cuseal_bindings.dir>")
endfunction()

# The same for this machine, in a build for another. CMake knows only one compiler.
function(_cuseal_add_host_bindings_program program)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH kit)
  find_program(compiler NAMES "$ENV{HOST_CXX}" c++ REQUIRED NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  set(objects)
  foreach(part bindings describe)
    file(GLOB sources "${kit}/${part}/*.cpp")
    list(TRANSFORM sources PREPEND -include OUTPUT_VARIABLE included)
    add_custom_command(OUTPUT "${program}-${part}.o" DEPENDS ${sources} VERBATIM
      COMMAND "${compiler}" -std=c++20 -w "-I${kit}/include" "-I${kit}/bindings" ${included}
              -c -x c++ /dev/null -o "${program}-${part}.o")
    list(APPEND objects "${program}-${part}.o")
  endforeach()
  add_custom_command(OUTPUT "${program}" DEPENDS ${objects} VERBATIM
                     COMMAND "${compiler}" ${objects} -o "${program}")
  add_custom_target(cuseal_host_bindings DEPENDS "${program}")
endfunction()

# Sets `result` to that program's path, and has it ready for `target`. An installation has one.
function(_cuseal_use_bindings_program result target)
  if(CUSEAL_BINDINGS_PROGRAM)
    set(${result} "${CUSEAL_BINDINGS_PROGRAM}" PARENT_SCOPE)
    return()
  endif()
  if(CMAKE_CROSSCOMPILING)
    set(program "${CMAKE_BINARY_DIR}/cuseal_host_bindings.out")
    if(NOT TARGET cuseal_host_bindings)
      _cuseal_add_host_bindings_program("${program}")
    endif()
    add_dependencies(${target} cuseal_host_bindings)
    set(${result} "${program}" PARENT_SCOPE)
    return()
  endif()
  if(NOT TARGET cuseal_bindings)
    _cuseal_add_bindings_program(-O0)  # It runs for milliseconds, and should compile soon.
  endif()
  add_dependencies(${target} cuseal_bindings)
  set(${result} "${CMAKE_BINARY_DIR}/cuseal_bindings.dir/cuseal_bindings" PARENT_SCOPE)
endfunction()

# Writes <name>.h, .rs, .pyi or .json into the current binary folder.
function(_cuseal_add_bindings target languages)
  _cuseal_use_bindings_program(program ${target})
  set(c_suffix h)
  set(rust_suffix rs)
  set(pyi_suffix pyi)
  set(json_suffix json)
  set(outputs)
  foreach(language IN LISTS languages)
    if(NOT ${language}_suffix)
      message(FATAL_ERROR "BINDINGS names `${language}`, but the languages are c, rust, pyi and json.")
    endif()
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${library_name}.${${language}_suffix}")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${program}" "$<TARGET_FILE:${target}>" ${language} "${output}"
      DEPENDS ${target} "${program}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${target}_bindings ALL DEPENDS ${outputs})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
  # The header is made from the library, so only what links that library can be made to wait for it.
  add_library(${target}_after_bindings INTERFACE)
  add_dependencies(${target}_after_bindings ${target}_bindings)
  set_property(TARGET ${target} APPEND PROPERTY
               INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${target}_after_bindings>")
  if(TARGET ${target}_static)
    add_dependencies(${target}_static ${target}_bindings)
  endif()
endfunction()
