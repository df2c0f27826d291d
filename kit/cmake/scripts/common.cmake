# What the scripts share.

# Sets `output`.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

# The leading space keeps CMake from wrapping the message.
function(stop)
  string(JOIN "" text ${ARGV})
  message(FATAL_ERROR " cuseal: ${text}")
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
