# The caller of any sealed library. It does not link libcuseal. `cuseal wheel --portable` builds
# this folder alone, and names the kit in CUSEAL_KIT.
cmake_minimum_required(VERSION 3.25)
project(caller LANGUAGES CXX)

function(ask_python result expression)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sysconfig; print(sysconfig.${expression}, end='')"
                  OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# When cross-compiling, CMake does not ask Python itself, and misses a free-threaded one's headers.
if(CMAKE_CROSSCOMPILING AND Python_EXECUTABLE)
  ask_python(Python_INCLUDE_DIR "get_path('include')")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
ask_python(Python_SOABI "get_config_var('SOABI')")

function(compile_as_extension target)
  target_compile_options(${target} PRIVATE -fno-plt -ffunction-sections -Wall -Wextra)
  # Loading the system's libstdc++ would break a framework that is imported later and needs its own.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--gc-sections)
  target_link_options(${target} PRIVATE LINKER:--wrap=__gxx_personality_v0)  # See finalization.cpp.
  # One unit, because parsing the headers is most of the time.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_STANDARD 20
                        CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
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
# Debian's pyconfig.h includes a file that only the system's own compiler would find.
target_compile_options(caller PRIVATE -O2 "SHELL:-idirafter /usr/include")
compile_as_extension(caller)
if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  set(free_threaded t)
endif()
if(CMAKE_CROSSCOMPILING)
  # This machine's Python serves, since its headers are the same for x86-64 and Arm. Debian's look
  # for their configuration under the processor's name.
  string(REPLACE ${CMAKE_HOST_SYSTEM_PROCESSOR} ${CMAKE_SYSTEM_PROCESSOR} Python_SOABI "${Python_SOABI}")
  set(configuration
      "linux-gnu/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}${free_threaded}/pyconfig.h")
  file(CONFIGURE OUTPUT "cross/${CMAKE_SYSTEM_PROCESSOR}-${configuration}"
       CONTENT "#include <${CMAKE_HOST_SYSTEM_PROCESSOR}-${configuration}>\n")
  target_include_directories(caller PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/cross")
endif()
set_target_properties(caller PROPERTIES PREFIX "" OUTPUT_NAME extension SUFFIX ".abi3.so")
# The limited API of 3.10 has no buffers, and a free-threaded Python loads no abi3 extension.
if(Python_VERSION VERSION_LESS 3.11 OR free_threaded)
  set_target_properties(caller PROPERTIES SUFFIX ".${Python_SOABI}.so")
else()
  target_compile_definitions(caller PRIVATE Py_LIMITED_API=0x030b0000)
endif()
# With nothing else exported, each copy in a process keeps its own state.
file(CONFIGURE OUTPUT caller.map CONTENT "{ global: PyInit_extension; local: *; };\n")
target_link_options(caller PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/caller.map")
