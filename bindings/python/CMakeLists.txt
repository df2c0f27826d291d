# Two extensions. They see only public headers and the kit's generator.
include(caller/python.cmake)
find_package(pybind11 CONFIG REQUIRED)

set(CUSEAL_KIT "${PROJECT_SOURCE_DIR}/kit")
add_subdirectory(caller)

# The handles of libcuseal, which it finds beside itself.
pybind11_add_module(_native NO_EXTRAS
  extension/events.cpp extension/fft.cpp extension/interleave.cpp extension/machine.cpp
  extension/memory.cpp extension/module.cpp extension/plot.cpp caller/finalization.cpp)
target_link_libraries(_native PRIVATE cuseal)
target_compile_options(_native PRIVATE -Og)  # It only forwards.
compile_as_extension(_native)
export_only(_native PyInit__native)
# With a private C++ runtime, pybind11's state must be private too.
target_compile_definitions(_native PRIVATE PYBIND11_COMPILER_TYPE="_cuseal")
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/lib" SUFFIX ".${Python_SOABI}.so")

install(TARGETS caller DESTINATION _caller)
install(DIRECTORY caller DESTINATION share/cuseal)
install(TARGETS _native DESTINATION .)
