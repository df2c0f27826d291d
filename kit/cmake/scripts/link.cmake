# Stands before the link command of a sealed library, and makes it a sealing one.
# Usage: cmake -DFOLDER=<folder with settings.cmake> -P link.cmake -- <link command>
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/describe.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/device-link.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/exports.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/torch.cmake")
include("${FOLDER}/settings.cmake")

function(expand_response_files result)
  set(expanded)
  foreach(argument IN LISTS ${result})
    if(argument MATCHES "^@(.+)")
      file(READ "${CMAKE_MATCH_1}" argument)
      separate_arguments(argument UNIX_COMMAND "${argument}")
    endif()
    list(APPEND expanded "${argument}")
  endforeach()
  set(${result} "${expanded}" PARENT_SCOPE)
endfunction()

# The linker has listed symbols. This adds the reason, where it is an input that cannot be sealed.
function(explain_failure errors)
  # bfd and gold name the object before the complaint, and lld after it.
  set(object "([^\n: ][^\n:]*\\.o\\)?)")
  foreach(pattern "${object}:[^\n]*reloc[^\n]*-fPIC" "-fPIC\n>>> defined in ${object}")
    if(errors MATCHES "${pattern}")
      stop("${CMAKE_MATCH_1} was built without -fPIC. Rebuild it with -fPIC (nvcc: -Xcompiler -fPIC).")
    endif()
  endforeach()
  set(removed "cudaSetupArgument|cudaConfigureCall|cudaLaunch|cuda(Un)?[bB]indTexture[A-Za-z0-9]*"
              "cudaBindSurfaceToArray|__cudaRegister(Texture|Surface)|__cudaTextureFetch")
  list(JOIN removed "|" removed)
  run("${NM}" --undefined-only --print-file-name ${ARGN})
  if("\n${output}\n" MATCHES "\n([^\n]+): +U (${removed})\n")
    stop("${CMAKE_MATCH_1} is from a CUDA toolkit too old to link: it calls ${CMAKE_MATCH_2}, "
         "which CUDA 12 and later lack. Recompile it, and port texture references to texture objects.")
  endif()
  set(libraries "cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|nvrtc")
  if(errors MATCHES "undefined (reference to .|symbol: )(${libraries})[A-Z]")
    stop("the code calls ${CMAKE_MATCH_2}, which is not among the libraries. Add --shared "
         "${CMAKE_MATCH_2}, shared_library in Cargo, or SHARED_LIBRARIES in CMake.")
  endif()
  stop("the link failed; the linker's message is above.")
endfunction()

script_arguments(command)
expand_response_files(command)
list(LENGTH CXX words)
list(SUBLIST command 0 ${words} linker)
list(SUBLIST command ${words} -1 command)
# What this link writes down is kept apart from that of other configurations.
string(REGEX MATCH "-DCUSEAL_CONFIGURATION=([^;]*)" option "${command}")
set(RECORDS "${FOLDER}${CMAKE_MATCH_1}")
list(REMOVE_ITEM command "${option}")
# The runtimes are absorbed, and one group below makes the order of the libraries irrelevant.
list(FILTER command EXCLUDE REGEX
     "^-l(cuda|cudart|stdc\\+\\+|gcc_s)$|/lib(cuda|cudart)\\.so[.0-9]*$|^-Wl,--(start|end)-group$")

list(FIND command -o library)
math(EXPR library "${library} + 1")
list(GET command ${library} library)

set(inputs)
foreach(argument IN LISTS command)
  if(argument MATCHES "^[^-].*\\.(o|a)$")
    get_filename_component(argument "${argument}" ABSOLUTE)
    list(APPEND inputs "${argument}")
  endif()
endforeach()
list(REMOVE_DUPLICATES inputs)
set(own_inputs ${inputs})
list(REMOVE_ITEM own_inputs ${TOOLKIT_ARCHIVES} "")
list(FILTER own_inputs EXCLUDE REGEX "/libcuseal_(driver|runtime|runtime_cpu|torch_[a-z0-9]+)\\.a$")

# Hidden visibility is not enough: it does not reach the absorbed archives.
file(WRITE "${RECORDS}/warnings.txt" "")
if(NOT TORCH OR NOT "${EXPORTS}${EXPORTS_CXX}${KERNELS}" STREQUAL "")
  choose_exports(exports ${own_inputs})
endif()
set(linked ${inputs})
if(DESCRIBER)
  describe_plain_exports()
  if(NOT KEEPS_DEBUG_INFORMATION AND NOT "${command};" MATCHES "(^|;)-g[1-3]?;")
    list(APPEND command -Wl,--strip-debug)
  endif()
endif()
if(TORCH)
  describe_extension()
endif()
list(JOIN exports "\";\n\"" names)  # In quotes, or linkers take ASCII alone.
if(exports)
  set(names "global:\n\"${names}\";")
endif()
file(WRITE "${RECORDS}/exports.map" "{ ${names}\nlocal: *; };\n")
list(TRANSFORM exports PREPEND "-Wl,-u," OUTPUT_VARIABLE wanted)

execute_process(
  COMMAND ${linker} -static-libstdc++ -static-libgcc -pthread ${wanted}
          -Xlinker "--version-script=${RECORDS}/exports.map"
          -Wl,-zdefs,-ztext,-znoexecstack,-zrelro,-Bsymbolic,--gc-sections,--as-needed
          -Wl,--start-group ${command} -lrt -ldl -Wl,--end-group
  RESULT_VARIABLE failed ERROR_VARIABLE errors ECHO_ERROR_VARIABLE)
if(failed)
  explain_failure("${errors}" ${own_inputs})
endif()
require_exported("${library}")
if(NVLINK)
  advise_on_device_link()
endif()

# A new linker lists what this script has written among its inputs, so every build would link again.
if("${command}" MATCHES "--dependency-file[=,]([^;]+)")
  set(dependency_file "${CMAKE_MATCH_1}")
  file(READ "${dependency_file}" dependencies)
  string(REGEX REPLACE "[^\n]*\\.seal/([^/\n]*/)?(exports\\.map|(glue|module)\\.o|exposed-)[^\n]*\n" "" dependencies "${dependencies}")
  file(WRITE "${dependency_file}" "${dependencies}")
endif()

# For the static archive, and for Cargo.
if(-Wl,--strip-debug IN_LIST command)
  list(APPEND linked -Wl,--strip-debug)
endif()
list(FILTER command INCLUDE REGEX "^-[lL]|^[^-].*\\.so[.0-9]*$")
list(REMOVE_ITEM command "${library}")
foreach(list inputs linked exported command)
  list(JOIN ${list} "\n" ${list})
endforeach()
file(WRITE "${RECORDS}/inputs.txt" "${inputs}\n")
file(WRITE "${RECORDS}/linked.txt" "${linked}\n")
file(WRITE "${RECORDS}/exports.txt" "${exported}\n")
file(WRITE "${RECORDS}/dependencies.txt" "${command}\n")
