# Describes a PyTorch extension by running its definitions, and names the calls that it may not make.

# Links the library's inputs into a program, which writes the glue. Adds to `exports`, `command` and
# `linked`.
function(describe_extension)
  if(IS_CROSS AND NOT EMULATOR)
    stop("an extension's definitions run while it is built, so building one for Arm needs "
         "qemu-aarch64, which Debian and Ubuntu have in qemu-user.")
  endif()
  set(program "${RECORDS}/describe")
  set(arguments ${command})
  list(FILTER arguments EXCLUDE REGEX "^-shared$|--dependency-file")
  set(folders ${command})
  list(FILTER folders INCLUDE REGEX "^-L|^/.*\\.so[.0-9]*$")
  list(TRANSFORM folders REPLACE "^-L|/[^/]*\\.so[.0-9]*$" "")
  list(JOIN folders ":" folders)
  execute_process(
    COMMAND ${linker} -static-libstdc++ -static-libgcc -pthread
            -Wl,--wrap=main,--gc-sections,--as-needed,--allow-shlib-undefined,--strip-all
            -Wl,--start-group ${arguments} -lrt -ldl -Wl,--end-group -o "${program}"
    RESULT_VARIABLE failed ERROR_VARIABLE errors ECHO_ERROR_VARIABLE)
  if(failed)
    explain_failure("${errors}" ${own_inputs})
  endif()

  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "LD_LIBRARY_PATH=${folders}:$ENV{LD_LIBRARY_PATH}"
            ${EMULATOR} "${program}" "${PREFIX}" "${RECORDS}/module.cpp"
    OUTPUT_VARIABLE report ERROR_VARIABLE remarks ERROR_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
  file(REMOVE "${program}")
  if(failed)
    stop("the extension's definitions, which run while it is built, have failed:\n${remarks}")
  elseif(remarks)
    message(NOTICE "${remarks}")
  endif()

  set(kit "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  run(${CXX} -std=c++20 -w -fPIC -pipe "-I${kit}/include" "-I${kit}/torch/include"
      -c "${RECORDS}/module.cpp" -o "${RECORDS}/module.o")
  list(APPEND command "${RECORDS}/module.o")
  list(APPEND linked "${RECORDS}/module.o")
  reported(entries export)
  list(APPEND exports ${entries})
  list(REMOVE_DUPLICATES exports)
  return(PROPAGATE command exports linked)
endfunction()

# Sets `result` to a line for each error of GCC, Clang or nvcc that is about a name of PyTorch's.
function(list_missing_calls result output)
  string(REGEX REPLACE "‘|’|\"" "'" output "${output}")
  string(REGEX REPLACE "[][;]" "," output "${output}")
  string(REGEX MATCHALL "[^\n]*(:[0-9]+:[0-9]+|\\([0-9]+\\)): (fatal )?error: [^\n]*" errors "${output}")
  set(owner "((at|c10|torch|py|pybind11)(::[A-Za-z0-9_:]+)?)")
  set(word "([A-Za-z0-9_]+)")
  set(lines)
  foreach(error IN LISTS errors)
    if(error MATCHES "'(const )?(class |struct )?${owner}'[^\n]* has no member (named |class )?'${word}'")
      set(name "${CMAKE_MATCH_3}::${CMAKE_MATCH_7}")
    elseif(error MATCHES "'${word}' (is not a member of|in namespace|in) '(class )?${owner}'")
      set(name "${CMAKE_MATCH_4}::${CMAKE_MATCH_1}")
    elseif(error MATCHES "(call to|overloaded function|error:) '${owner}[('].*(declared|argument list|\\))")
      set(name "${CMAKE_MATCH_2}")
    elseif(error MATCHES "error: '?((ATen|c10|torch|THC?|pybind11)/[^:']+)")
      set(name "${CMAKE_MATCH_1}")
    else()
      continue()
    endif()
    string(REGEX REPLACE "[:(]([0-9]+)(:[0-9]+|\\)): .*" ":\\1" place "${error}")
    list(APPEND lines "cuseal: ${place}: the kit does not supply `${name}`, or not in this form.")
  endforeach()
  list(REMOVE_DUPLICATES lines)
  list(JOIN lines "\n" lines)
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()
