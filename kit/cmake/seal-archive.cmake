# Run at build time: merges a library's objects with the runtimes that they use into one object,
# in which only the exports are global, and puts that in an archive.
#
# Takes OUTPUT, PARTS (an archive, taken whole), ABSORBED (archives, searched), EXPORTS (patterns)
# and the tools CXX, LD, NM, OBJCOPY and AR.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

foreach(runtime libstdc++.a libgcc_eh.a libgcc.a)
  run("${CXX}" -print-file-name=${runtime})
  list(APPEND ABSORBED "${output}")
endforeach()

cmake_path(REPLACE_FILENAME PARTS sealed.o OUTPUT_VARIABLE object)

# Section groups must go too, or the final link swaps ours for the host's copy of the same name.
run("${LD}" -r -d --force-group-allocation -z noexecstack -o "${object}"
    --whole-archive "${PARTS}" --no-whole-archive --start-group ${ABSORBED} --end-group)

# objcopy cannot make a GNU_UNIQUE symbol local, but it can make one weak, and a weak one local.
# Only those: weakening everything would weaken the undefined references too.
run("${NM}" --defined-only --extern-only --portability "${object}")
string(REGEX MATCHALL "[^ \n]+ u " unique "${output}")
if(unique)
  string(REGEX REPLACE " u ;?" "\n" unique "${unique}")
  file(WRITE "${object}.unique" "${unique}")
  run("${OBJCOPY}" "--weaken-symbols=${object}.unique" "${object}")
endif()

list(TRANSFORM EXPORTS PREPEND --keep-global-symbol=)
run("${OBJCOPY}" --wildcard ${EXPORTS} "${object}")

file(REMOVE "${OUTPUT}")
run("${AR}" rcsD "${OUTPUT}" "${object}")
