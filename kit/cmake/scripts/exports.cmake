# Turns EXPORTS and EXPORTS_CXX into the names of symbols, or says why that cannot be done.

# Sets `symbols` to what the files define, and `signatures` to the same in C++'s own spelling.
function(list_symbols)
  foreach(list symbols signatures)
    if(list STREQUAL "signatures")
      set(demangle --demangle)
    endif()
    run("${NM}" --defined-only --extern-only --no-sort ${demangle} ${ARGN})
    string(REGEX MATCHALL "\n[0-9a-f]+ [A-Za-z] [^\n]+" lines "\n${output}")
    list(TRANSFORM lines REPLACE "^\n[0-9a-f]+ . " "")
    set(${list} "${lines}" PARENT_SCOPE)
  endforeach()
endfunction()

# `any` is what a ? matches.
function(regex_of result pattern any)
  string(REGEX REPLACE "[.+^$|(){}\\]" "\\\\\\0" regex "${pattern}")
  string(REPLACE "?" "${any}" regex "${regex}")
  string(REPLACE "*" "${any}*" regex "${regex}")
  set(${result} "${regex}" PARENT_SCOPE)
endfunction()

function(match_c result pattern)
  regex_of(regex "${pattern}" ".")
  list(FILTER symbols INCLUDE REGEX "^${regex}$")
  list(FILTER symbols EXCLUDE REGEX "^(_Z|__cuda|__fatbin|__device_stub|hostRef[A-Z]|cuseal_instance_|DW\\.ref\\.)")
  set(${result} "${symbols}" PARENT_SCOPE)
endfunction()

# Sets `result` and `result`_signatures. A pattern matches a function's name, from any `::` on, or
# its whole signature. Kernels, and the standard library's own templates, never match.
function(match_cxx result pattern)
  regex_of(name "${pattern}" "[^( ]")
  set(regex "^([^(]* )?([^( ]*::)?${name}(\\[abi:[a-z0-9]+\\])?(<.*>)?(\\(.*)?$")
  set(found)
  set(found_signatures)
  foreach(symbol signature IN ZIP_LISTS symbols signatures)
    if(symbol MATCHES "^_Z" AND NOT symbol MATCHES "^_Z[A-Z]*(St|Sa|9__gnu_cxx)|__device_stub_"
       AND signature MATCHES "${regex}")
      string(SUBSTRING "${symbol}" 1 -1 mangled)
      string(FIND "${symbols}" "__device_stub__${mangled}" stub)
      if(stub EQUAL -1)
        list(APPEND found "${symbol}")
        list(APPEND found_signatures "${signature}")
      endif()
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
  set(${result}_signatures "${found_signatures}" PARENT_SCOPE)
endfunction()

function(warn warning)
  message(NOTICE "cuseal: warning: ${warning}")
  file(APPEND "${RECORDS}/warnings.txt" "${warning}\n")
endfunction()

# Sets `result` to the symbols to export from the files in the further arguments.
function(choose_exports result)
  list_symbols(${ARGN})
  set(chosen)
  match_c(prefixed "${PREFIX}*")
  if(EXPORT_ALL)
    match_c(chosen "*")
  elseif(NOT prefixed AND "${EXPORTS}${EXPORTS_CXX}${KERNELS}" STREQUAL "")
    stop_with_findings("there is nothing to export: no source has a CUSEAL_EXPORT, and no function "
                       "matches `${PREFIX}*`. Name what to export, as below, or with `export` and "
                       "`kernel` in Cargo, or EXPORTS and KERNELS in CMake.")
  elseif("${PREFIX}last_error_cause" IN_LIST symbols OR (prefixed AND "${EXPORTS}${EXPORTS_CXX}" STREQUAL ""))
    list(APPEND EXPORTS "${PREFIX}*")
    list(REMOVE_DUPLICATES EXPORTS)
  endif()

  foreach(pattern IN LISTS EXPORTS_CXX)
    match_cxx(cxx "${pattern}")
    match_c(c "${pattern}")
    if(NOT cxx AND NOT c)
      stop_with_findings("the export `${pattern}` matches no function. Check its spelling, and that "
                         "the file which defines it is among the sources.")
    endif()
    list(APPEND chosen ${c} ${cxx})
  endforeach()

  foreach(pattern IN LISTS EXPORTS)
    match_c(c "${pattern}")
    match_cxx(cxx "${pattern}")
    if(pattern IN_LIST EXPORTS_CXX)
      continue()
    endif()
    list(JOIN cxx_signatures ", " listed)
    set(fix "Declare it extern \"C\". If its callers are C++, export it as it is: --export-cxx, "
            "export_cxx in Cargo, or EXPORTS_CXX in CMake.")
    if(NOT c AND cxx)
      stop("the export `${pattern}` matches only ${listed}, which has C++ linkage. " ${fix})
    elseif(NOT c)
      stop_with_findings(
        "the export `${pattern}` matches no function. Name the extern \"C\" functions with "
        "--export, export in Cargo or EXPORTS in CMake, or use CUSEAL_EXPORT. Check that they "
        "are not static, and that their files are among the sources.")
    endif()
    foreach(symbol signature IN ZIP_LISTS cxx cxx_signatures)
      # A namespace sets a function apart on purpose, and CUSEAL_EXPORT has wrapped the others.
      if(NOT symbol IN_LIST chosen AND NOT signature MATCHES "^[^(]*::|cuseal::Stream"
         AND NOT pattern STREQUAL "*")
        string(CONCAT warning "${signature} matches `${pattern}`, but has C++ linkage and is not "
                              "exported. " ${fix})
        warn("${warning}")
      endif()
    endforeach()
    list(APPEND chosen ${c})
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# A version script cannot export what was compiled as hidden.
function(require_exported library)
  list_symbols(--dynamic "${library}")
  set(exported "${symbols}" PARENT_SCOPE)
  # nvcc hides an extern "C" kernel, which has a function that launches it instead.
  list(APPEND symbols ${kernel_symbols})
  foreach(pattern IN LISTS EXPORTS EXPORTS_CXX)
    match_c(c "${pattern}")
    match_cxx(cxx "${pattern}")
    if(NOT c AND NOT cxx)
      file(REMOVE "${library}")
      stop("the export `${pattern}` matches only hidden functions. Compile them without "
           "-fvisibility=hidden, or give them __attribute__((visibility(\"default\"))).")
    endif()
  endforeach()
endfunction()
