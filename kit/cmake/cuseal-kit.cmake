# The sealing recipe. docs/architecture.md says what "sealed" means, and why each step is here.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/driver.cmake")

# cuseal_add_library(<name> SOURCES <file>... EXPORTS <pattern>...
#                    [ARCHITECTURES <architecture>...] [WHOLE_PROGRAM] [STATIC_TWIN])
#
# Adds the target <name>, a sealed shared library that exports the C functions matching EXPORTS.
# WHOLE_PROGRAM turns relocatable device code off, which saves registers; a source that needs it
# can still be given -rdc=true. STATIC_TWIN also makes lib<name>.a, as the target <name>_static.
function(cuseal_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WHOLE_PROGRAM;STATIC_TWIN" ""
                        "SOURCES;EXPORTS;ARCHITECTURES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES OR NOT arg_EXPORTS)
    message(FATAL_ERROR "Usage: cuseal_add_library(${name} SOURCES <file>... EXPORTS <pattern>...)")
  endif()

  add_library(${name} SHARED ${arg_SOURCES})
  cmake_path(SET includes NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include")
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${includes}>")
  target_compile_features(${name} PRIVATE cxx_std_20)
  # Only exports can be interposed, so the compiler may inline as it does in a program.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition;-ffunction-sections;-fdata-sections>")

  set(absorbed)
  if(CMAKE_CUDA_COMPILER_LOADED)
    _cuseal_architectures(architectures ${arg_ARCHITECTURES})
    _cuseal_link_device_code(${name} "${architectures}")
    if(NOT arg_WHOLE_PROGRAM)
      set_target_properties(${name} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
    endif()
    _cuseal_absorb_cuda(${name} absorbed)
  endif()

  _cuseal_seal_link(${name} "${arg_EXPORTS}")
  if(arg_STATIC_TWIN)
    _cuseal_add_static_twin(${name} "${arg_EXPORTS}" "${absorbed}")
  endif()
endfunction()

function(_cuseal_link_device_code target architectures)
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES "${architectures}"
    CUDA_RESOLVE_DEVICE_SYMBOLS ON
    CUDA_RUNTIME_LIBRARY None
    LINKER_LANGUAGE CXX
    POSITION_INDEPENDENT_CODE ON)
endfunction()

# Sets `result` to the archives that stand in for -lcudart and -lcuda.
function(_cuseal_absorb_cuda target result)
  _cuseal_add_driver_library()
  _cuseal_find_toolkit_archive(runtime cudart_static)
  _cuseal_find_toolkit_archive(device_runtime cudadevrt)
  if(NOT runtime OR NOT device_runtime)
    message(FATAL_ERROR "The toolkit of ${CMAKE_CUDA_COMPILER} lacks libcudart_static.a or "
                        "libcudadevrt.a. Install its static runtime.")
  endif()
  target_link_libraries(${target} PRIVATE cuseal_driver "${device_runtime}" "${runtime}" rt)
  # CMake 3.25 does not know that nvcc has C++20.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;-Xfatbin=-compress-all>")
  target_link_options(${target} PRIVATE "$<DEVICE_LINK:-Xfatbin=-compress-all>")
  set(${result} "$<TARGET_FILE:cuseal_driver>" "${device_runtime}" "${runtime}" PARENT_SCOPE)
endfunction()

function(_cuseal_seal_link target exports)
  # Hidden visibility is not enough: it does not reach the absorbed archives.
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.seal/exports.map")
  list(JOIN exports "; " patterns)
  file(CONFIGURE OUTPUT "${script}" CONTENT "{ global: @patterns@; local: *; };\n" @ONLY)

  set(strict -zdefs -ztext -znoexecstack -zrelro --gc-sections --as-needed)
  list(TRANSFORM strict PREPEND -Wl$<COMMA>)
  target_link_options(${target} PRIVATE
    "$<HOST_LINK:-static-libstdc++;-static-libgcc;-pthread>"
    "$<HOST_LINK:SHELL:-Xlinker \"--version-script=${script}\">"
    "$<HOST_LINK:${strict}>")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")
endfunction()

# The twin is made of the shared library's own objects, so nothing is compiled twice.
function(_cuseal_add_static_twin target exports absorbed)
  add_library(${target}_parts STATIC "$<TARGET_OBJECTS:${target}>")
  add_dependencies(${target}_parts ${target})
  set_target_properties(${target}_parts PROPERTIES
    LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${target}.seal")
  if(CMAKE_CUDA_COMPILER_LOADED)
    get_target_property(architectures ${target} CUDA_ARCHITECTURES)
    _cuseal_link_device_code(${target}_parts "${architectures}")
    _cuseal_absorb_cuda(${target}_parts unused)
  endif()

  set(archive "${CMAKE_CURRENT_BINARY_DIR}/lib${target}.a")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/seal-archive.cmake")
  add_custom_command(OUTPUT "${archive}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${archive}" "-DPARTS=$<TARGET_FILE:${target}_parts>"
            "-DABSORBED=${absorbed}" "-DEXPORTS=${exports}" "-DCXX=${CMAKE_CXX_COMPILER}"
            "-DLD=${CMAKE_LINKER}" "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
            "-DAR=${CMAKE_AR}" -P "${script}"
    DEPENDS ${target}_parts "${script}"
    COMMENT "Sealing lib${target}.a"
    VERBATIM)
  add_custom_target(${target}_twin ALL DEPENDS "${archive}")

  add_library(${target}_static INTERFACE)
  add_dependencies(${target}_static ${target}_twin)
  target_link_libraries(${target}_static INTERFACE "${archive}" m pthread rt ${CMAKE_DL_LIBS})
  target_include_directories(${target}_static INTERFACE
                             "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
endfunction()
