# Most of a small file's time goes on the headers that all share, so files are compiled together.

# One unit for each module's C++ files. Those with options of their own stay apart.
function(compile_by_module)
  set_target_properties(cuseal PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  list(JOIN all_modules | any_module)
  list(FILTER ARGN INCLUDE REGEX "^[^/].*\\.cpp$")
  foreach(source IN LISTS ARGN)
    string(REGEX MATCH "${any_module}" module "${source}")
    set_property(SOURCE "${PROJECT_SOURCE_DIR}/${source}" TARGET_DIRECTORY cuseal
                 PROPERTY UNITY_GROUP "unit_${module}")
  endforeach()
endfunction()

# For those that stay apart, and for CUDA, which CMake joins only from 3.31 on. Adds a file that
# includes the further arguments to `list`, and sets `unit` to its path.
function(add_unit list name)
  set(unit "${PROJECT_BINARY_DIR}/generated/${name}")
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" content ${ARGN})
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${content}")
  list(APPEND ${list} "${unit}")
  return(PROPAGATE ${list} unit)
endfunction()
