# Merges what a sealed library was linked from into one object, in which only the exports are
# global, and puts that in an archive.
# Usage: cmake -DFOLDER=<folder with settings.cmake> -DRECORDS=<folder that link.cmake wrote to>
#              -DOUTPUT=<archive> -P seal-archive.cmake
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
include("${FOLDER}/settings.cmake")

# Not file(STRINGS), which splits a path at each byte that it does not take for text.
function(read_lines path result)
  file(READ "${path}" text)
  string(REGEX MATCHALL "[^\n]+" lines "${text}")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

read_lines("${RECORDS}/linked.txt" inputs)
foreach(runtime libstdc++.a libgcc_eh.a libgcc.a)
  run(${CXX} -print-file-name=${runtime})
  list(APPEND inputs "${output}")
endforeach()
read_lines("${RECORDS}/exports.txt" wanted)
list(TRANSFORM wanted PREPEND -Wl,-u,)

# Section groups must go too, or the final link swaps ours for the host's copy of the same name.
set(object "${RECORDS}/sealed.o")
link_relocatable("${object}" -Wl,-d,--force-group-allocation,-znoexecstack
                 ${wanted} -Wl,--start-group ${inputs} -Wl,--end-group)

# objcopy cannot make a GNU_UNIQUE symbol local, but it can make one weak, and a weak one local.
# Only those: weakening everything would weaken the undefined references too.
run("${NM}" --defined-only --extern-only --portability "${object}")
string(REGEX MATCHALL "[^ \n]+ u " unique "${output}")
if(unique)
  string(REGEX REPLACE " u ;?" "\n" unique "${unique}")
  file(WRITE "${object}.unique" "${unique}")
  run("${OBJCOPY}" "--weaken-symbols=${object}.unique" "${object}")
endif()

# A library that absorbs this one does not export these functions, so it must not describe them.
# Debug information points into the notes, so they cannot be removed. They are no longer loaded.
run("${OBJCOPY}" "--keep-global-symbols=${RECORDS}/exports.txt"
    --rename-section=.note.cuseal=.cuseal.absorbed,contents,readonly "${object}")

file(REMOVE "${OUTPUT}")
cmake_path(GET OUTPUT PARENT_PATH parent)
file(MAKE_DIRECTORY "${parent}")
run("${AR}" rcsD "${OUTPUT}" "${object}")
