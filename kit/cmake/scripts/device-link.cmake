# Says so where relocatable device code costs speed and no object needs it. nvlink tells both: it
# links an object that needs no other, and lists the calls that its kernels make.
function(advise_on_device_link)
  set(caller "")
  foreach(object IN LISTS own_inputs)
    if(object MATCHES "cmake_device_link\\.o$")
      continue()
    endif()
    execute_process(COMMAND "${NVLINK}" -arch=sm_${ARCHITECTURE} --ignore-host-info
                            --dump-callgraph "${object}" -o "${RECORDS}/alone.cubin"
                    OUTPUT_VARIABLE graph ERROR_VARIABLE graph RESULT_VARIABLE needs_others)
    if(needs_others OR graph MATCHES "\n[0-9]+: &")  # Another file may call through a pointer.
      return()
    endif()
    # A function with registers is compiled code. printf and its like are the driver's.
    string(REGEX MATCHALL "\n[0-9]+: [^\n]* \\[[0-9]+\\] ->" compiled "${graph}")
    list(TRANSFORM compiled REPLACE "^\n([0-9]+):.*" "\\1")
    list(JOIN compiled "|" compiled)
    if(compiled AND "${graph}\n" MATCHES ": \\^([^\n]+) \\[[0-9]+\\] ->( [0-9]+)* (${compiled})[ \n]")
      set(caller "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  if(caller)
    message(NOTICE "cuseal: note: the kernel ${caller} makes calls, which relocatable device code "
                   "slows, and no file needs another's device code. Build with --no-rdc, or "
                   "relocatable_device_code(false) in Cargo.")
  endif()
endfunction()
