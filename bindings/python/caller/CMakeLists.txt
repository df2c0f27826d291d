# The caller of any sealed library. It does not link libcuseal. `cuseal wheel --portable` builds
# this folder alone, and names the kit in CUSEAL_KIT.
cmake_minimum_required(VERSION 3.25)
project(caller LANGUAGES CXX)

include(python.cmake)

function(compile_as_extension target)
  target_compile_options(${target} PRIVATE -fno-plt -ffunction-sections -Wall -Wextra)
  target_link_options(${target} PRIVATE -pthread)  # Before glibc 2.34 it is a library of its own.
  # Loading the system's libstdc++ would break a framework that is imported later and needs its own.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--gc-sections)
  target_link_options(${target} PRIVATE LINKER:--wrap=__gxx_personality_v0)  # See finalization.cpp.
  # A toolchain's static C++ runtime may bring megabytes of debug information.
  target_link_options(${target} PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
  # One unit, because parsing the headers is most of the time.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_STANDARD 20
                        CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endfunction()

# With nothing else exported, each copy in a process keeps its own state. Hidden visibility would
# leave the instances of the standard library's templates.
function(export_only target initializer)
  file(CONFIGURE OUTPUT ${target}.map CONTENT "{ global: ${initializer}; local: *; };\n")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS "${CUSEAL_KIT}/bindings/*.cpp")
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(generator OBJECT ${sources})
target_include_directories(generator PUBLIC "${CUSEAL_KIT}/bindings" "${CUSEAL_KIT}/include")
target_compile_options(generator PRIVATE -Og)  # It runs for a millisecond.
compile_as_extension(generator)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(caller MODULE ${sources})
target_link_libraries(caller PRIVATE generator Python::Module)
target_compile_options(caller PRIVATE -O2)
compile_as_extension(caller)
set_target_properties(caller PROPERTIES PREFIX "" OUTPUT_NAME extension SUFFIX ".abi3.so")
# The limited API of 3.10 has no buffers, and a free-threaded Python loads no abi3 extension.
if(Python_VERSION VERSION_LESS 3.11 OR free_threaded)
  set_target_properties(caller PROPERTIES SUFFIX ".${Python_SOABI}.so")
else()
  target_compile_definitions(caller PRIVATE Py_LIMITED_API=0x030b0000)
endif()
export_only(caller PyInit_extension)
