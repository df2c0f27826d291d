# The extension. It sees only the public C headers, and finds libcuseal beside itself.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_native NO_EXTRAS
  extension/array.cpp extension/dlpack_export.cpp extension/machine.cpp extension/module.cpp
  extension/plot.cpp extension/stream.cpp)
target_link_libraries(_native PRIVATE cuseal)
target_compile_options(_native PRIVATE -O2 -Wall -Wextra)
# One unit, because parsing pybind11 is most of the time.
set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      INSTALL_RPATH "$ORIGIN/lib")

install(TARGETS _native DESTINATION cuseal)
install(PROGRAMS "$<TARGET_FILE:cuseal>" DESTINATION cuseal/lib RENAME libcuseal.so.${abi_major})
