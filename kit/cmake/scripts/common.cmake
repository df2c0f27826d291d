# What the scripts share.

# Sets `output`.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

# Links the arguments into one relocatable object. It holds no -flto bytecode, in which objcopy
# could hide no symbol and the describer would find no debug information.
function(link_relocatable object)
  if(CXX_ID STREQUAL "GNU")
    set(compile_bytecode -flinker-output=nolto-rel)
  endif()
  run(${CXX} -r -nostdlib ${compile_bytecode} -o "${object}" ${ARGN})
endfunction()

function(stop)
  set(text "cuseal: ")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    string(APPEND text "${ARGV${index}}")
  endforeach()
  if(CMAKE_VERSION VERSION_LESS 3.29)
    string(REPLACE "\n" "\n " text "${text}")
    message(FATAL_ERROR " ${text}")  # A leading space keeps CMake from wrapping a line.
  endif()
  message(NOTICE "${text}")
  cmake_language(EXIT 1)
endfunction()

# Sets `result` to the script's arguments after `--`.
function(script_arguments result)
  set(arguments)
  set(started FALSE)
  math(EXPR last "${CMAKE_ARGC} - 1")
  foreach(index RANGE ${last})
    if(started)
      string(REPLACE ";" "\\;" argument "${CMAKE_ARGV${index}}")
      list(APPEND arguments "${argument}")
    elseif(CMAKE_ARGV${index} STREQUAL "--")
      set(started TRUE)
    endif()
  endforeach()
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()
