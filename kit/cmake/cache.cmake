# Sets `result` to where downloaded compilers and runtimes are kept.
function(_cuseal_cache_folder result)
  set(cache "$ENV{XDG_CACHE_HOME}")
  if(NOT cache)
    set(cache "$ENV{HOME}/.cache")
  endif()
  set(${result} "${cache}/cuseal" PARENT_SCOPE)
endfunction()
