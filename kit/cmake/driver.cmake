# The lazy stubs of the driver API, as the static library cuseal_driver.

function(_cuseal_write_driver_functions output)
  set(lines)
  foreach(name cuda.h cudaEGL.h cudaGL.h cudaProfiler.h cudaVDPAU.h)
    unset(header)
    find_file(header ${name} NO_CACHE NO_DEFAULT_PATH
              PATHS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    if(header)
      # Not line by line, since a name may be on the line after its CUDAAPI.
      file(READ "${header}" text)
      string(REGEX MATCHALL "CUDAAPI[ \t\r\n]+cu[A-Z][A-Za-z0-9_]*|#[ \t]*define[ \t]+cu[A-Z][^\n]*" found "${text}")
      list(APPEND lines "${found}")
    endif()
  endforeach()

  string(REGEX MATCHALL "cu[A-Z][A-Za-z0-9_]*" functions "${lines}")
  # Code built for the per-thread default stream calls these variants.
  string(REGEX MATCHALL "PT(DS|SZ)\\(cu[A-Za-z0-9_]+\\)" variants "${lines}")
  list(TRANSFORM variants REPLACE "PTDS\\((.*)\\)" "\\1_ptds")
  list(TRANSFORM variants REPLACE "PTSZ\\((.*)\\)" "\\1_ptsz")
  list(APPEND functions ${variants})
  list(REMOVE_DUPLICATES functions)
  list(TRANSFORM functions REPLACE ".+" "CUSEAL_DRIVER_FUNCTION(\\0)\n")
  string(JOIN "" content ${functions})
  file(CONFIGURE OUTPUT "${output}" CONTENT "${content}" @ONLY)
endfunction()

function(_cuseal_add_driver_library)
  if(TARGET cuseal_driver)
    return()
  endif()
  set(sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../driver")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/cuseal_driver.dir")
  _cuseal_write_driver_functions("${generated}/driver_functions.inc")

  set(stubs "${sources}/stubs_${CMAKE_SYSTEM_PROCESSOR}.cpp")
  if(NOT EXISTS "${stubs}")
    message(FATAL_ERROR "cuseal serves x86_64 and aarch64, and CMAKE_SYSTEM_PROCESSOR is ${CMAKE_SYSTEM_PROCESSOR}.")
  endif()
  add_library(cuseal_driver STATIC "${sources}/loader.cpp" "${stubs}")
  target_include_directories(cuseal_driver SYSTEM PRIVATE "${generated}"
                             PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_options(cuseal_driver PRIVATE -fno-lto)
  target_link_libraries(cuseal_driver PUBLIC ${CMAKE_DL_LIBS})
  set_target_properties(cuseal_driver PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    ARCHIVE_OUTPUT_DIRECTORY "${generated}")
endfunction()
