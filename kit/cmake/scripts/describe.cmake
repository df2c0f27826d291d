# Describes plain functions and kernels from their debug information, and compiles their entries.

# One object is simpler to read than many: the linker opens archives and compiles -flto bytecode.
# The further arguments choose the members of archives.
function(merge_inputs)
  link_relocatable("${RECORDS}/merged.o" -Wl,-zmuldefs,--compress-debug-sections=none
                   ${ARGN} -Wl,--start-group ${own_inputs} -Wl,--end-group)
endfunction()

# Stops, and says what there is to export.
function(stop_with_findings)
  string(CONCAT complaint ${ARGV})
  if(NOT DESCRIBER)
    stop("${complaint}")
  endif()
  merge_inputs(-Wl,--whole-archive)
  run("${DESCRIBER}" "${RECORDS}/merged.o" findings)
  stop("${complaint}\n${output}")
endfunction()

# Sets `result` to what follows `word` on the lines of the report.
function(reported result word)
  string(REPLACE ";" "," lines "\n${report}")
  string(REGEX MATCHALL "\n${word} [^\n]*" lines "${lines}")
  list(TRANSFORM lines REPLACE "^\n${word} " "")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# A static kernel can be reached only from its own file, so the link takes a copy in which it is
# global. Changes `command` and `linked`.
function(expose_static_kernels)
  list(JOIN ARGN "\n" names)
  file(WRITE "${RECORDS}/static-kernels.txt" "${names}\n")
  foreach(list command linked)
    set(changed)
    foreach(argument IN LISTS ${list})
      get_filename_component(path "${argument}" ABSOLUTE)
      list(FIND own_inputs "${path}" index)
      if(index GREATER -1)
        cmake_path(GET path FILENAME name)
        set(argument "${RECORDS}/exposed-${index}-${name}")
        if(list STREQUAL "command")
          run("${OBJCOPY}" "--globalize-symbols=${RECORDS}/static-kernels.txt" "${path}" "${argument}")
          # Each file that uses an instance of a template has its own.
          run("${OBJCOPY}" "--weaken-symbols=${RECORDS}/static-kernels.txt" "${argument}")
        endif()
      endif()
      list(APPEND changed "${argument}")
    endforeach()
    set(${list} "${changed}" PARENT_SCOPE)
  endforeach()
endfunction()

# Adds to `exports`, `command` and `linked`, and sets `kernel_symbols`.
function(describe_plain_exports)
  list(TRANSFORM exports PREPEND "symbol=" OUTPUT_VARIABLE request)
  list(TRANSFORM KERNELS PREPEND "kernel=")
  list(TRANSFORM SHARED PREPEND "shared=")
  if(EXPORT_ALL)
    list(APPEND request every-kernel)
  endif()
  list(TRANSFORM exports PREPEND "-Wl,-u," OUTPUT_VARIABLE members)
  if(KERNELS OR EXPORT_ALL)
    set(members -Wl,--whole-archive)
  endif()
  merge_inputs(${members})
  execute_process(
    COMMAND "${DESCRIBER}" "${RECORDS}/merged.o" describe "${RECORDS}/glue.cpp" "prefix=${PREFIX}"
            ${request} ${KERNELS} ${SHARED}
    OUTPUT_VARIABLE report ERROR_VARIABLE complaint ERROR_STRIP_TRAILING_WHITESPACE
    RESULT_VARIABLE failed)
  file(REMOVE "${RECORDS}/merged.o")
  if(failed AND complaint STREQUAL "")
    stop("${DESCRIBER} failed: ${failed}")
  elseif(failed)
    stop("${complaint}")
  endif()

  reported(warnings warning)
  foreach(warning IN LISTS warnings)
    warn("${warning}")
  endforeach()
  reported(static_kernels local)
  if(static_kernels)
    expose_static_kernels(${static_kernels})
  endif()
  file(SIZE "${RECORDS}/glue.cpp" has_glue)
  if(has_glue)
    run(${CXX} -std=c++17 -w -fPIC -pipe "-I${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../include"
        -c "${RECORDS}/glue.cpp" -o "${RECORDS}/glue.o")
    list(APPEND command "${RECORDS}/glue.o")
    list(APPEND linked "${RECORDS}/glue.o")
  endif()
  reported(wrapped wrap)
  list(TRANSFORM wrapped PREPEND -Wl,--wrap=)
  list(APPEND command ${wrapped})
  list(APPEND linked ${wrapped})
  reported(kernel_symbols kernel)
  reported(entries export)
  list(APPEND exports ${entries})
  list(REMOVE_DUPLICATES exports)
  return(PROPAGATE command exports kernel_symbols linked)
endfunction()
