# Finds Python, and sets Python_SOABI and `free_threaded` for the processor that is built for.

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
# Debian's pyconfig.h includes a file that only the system's own compiler would find.
add_compile_options("SHELL:-idirafter /usr/include")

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
  include_directories("${CMAKE_CURRENT_BINARY_DIR}/cross")
endif()
