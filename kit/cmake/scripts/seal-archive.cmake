# Merges what a sealed library was linked from into one object, in which only the exports are
# global, and puts that in an archive.
# Usage: cmake -DFOLDER=<folder that link.cmake wrote to> -DOUTPUT=<archive> -P seal-archive.cmake
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
include("${FOLDER}/settings.cmake")

file(STRINGS "${FOLDER}/inputs.txt" inputs ENCODING UTF-8)
foreach(runtime libstdc++.a libgcc_eh.a libgcc.a)
  run("${CXX}" -print-file-name=${runtime})
  list(APPEND inputs "${output}")
endforeach()
file(STRINGS "${FOLDER}/exports.txt" wanted)
list(TRANSFORM wanted PREPEND --undefined=)

# Section groups must go too, or the final link swaps ours for the host's copy of the same name.
set(object "${FOLDER}/sealed.o")
run("${LD}" -r -d --force-group-allocation -z noexecstack -o "${object}" ${wanted}
    --start-group ${inputs} --end-group)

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
run("${OBJCOPY}" "--keep-global-symbols=${FOLDER}/exports.txt" --remove-section=.note.cuseal "${object}")

file(REMOVE "${OUTPUT}")
run("${AR}" rcsD "${OUTPUT}" "${object}")
