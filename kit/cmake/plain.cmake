# What plain CUDA needs before the link, where scripts/describe.cmake describes it.

# The types come from the compiler's debug information.
function(_cuseal_record_types target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-g>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-g>")
endfunction()

# That is stripped once it has been read, unless the user has asked for it too.
function(_cuseal_wants_debug_information result target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CUDA_FLAGS} ${arg_NVCC_FLAGS} ${options}")
  if(" ${flags} " MATCHES "[ ;:=,](-g(gdb)?[1-3]?|-gdwarf[-0-9]*|-G|--debug|--device-debug)[ ;>,]")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# A template kernel exists only for the arguments that something uses. So for KERNELS such as
# scale<float>, the first source that names it is compiled inside a file that takes its address.
function(_cuseal_instantiate_kernels sources_variable)
  set(sources ${${sources_variable}})
  set(cuda_sources ${sources})
  list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
  set(hosts)
  set(index -1)
  foreach(kernel IN LISTS arg_KERNELS)
    math(EXPR index "${index} + 1")
    if(NOT cuda_sources OR kernel MATCHES "[?]|[<,] *[*]"
       OR NOT kernel MATCHES "^([A-Za-z0-9_]*::)*([A-Za-z0-9_]+) *<.*>$")
      continue()
    endif()
    set(mention "(^|[^A-Za-z0-9_])${CMAKE_MATCH_2} *[(<]")
    list(GET cuda_sources 0 host)
    foreach(source IN LISTS cuda_sources)
      file(STRINGS "${source}" line REGEX "${mention}" LIMIT_COUNT 1)
      if(NOT line STREQUAL "")
        set(host "${source}")
        break()
      endif()
    endforeach()
    list(FIND sources "${host}" place)
    list(APPEND hosts ${place})
    string(APPEND instances_${place} "extern \"C\" { auto* cuseal_instance_${index} = &${kernel}; }\n")
  endforeach()

  list(REMOVE_DUPLICATES hosts)
  foreach(place IN LISTS hosts)
    list(GET sources ${place} host)
    cmake_path(ABSOLUTE_PATH host)
    set(instances "${instances_${place}}")
    file(CONFIGURE OUTPUT "${folder}/instances-${place}.cu" @ONLY
         CONTENT "#include \"@host@\"\n@instances@")
    list(REMOVE_AT sources ${place})
    list(INSERT sources ${place} "${folder}/instances-${place}.cu")
  endforeach()
  set(${sources_variable} ${sources} PARENT_SCOPE)
endfunction()
