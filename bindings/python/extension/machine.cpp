// The library and the devices, as Python sees them.
#include "module.hpp"
#include "status.hpp"

#include <pybind11/stl.h>

#include <optional>

namespace cuseal::python {

namespace py = pybind11;
using namespace py::literals;

namespace {

using Unlocked = py::call_guard<py::gil_scoped_release>;

struct DeviceInfo : cuseal_device_info {
  int id;
};

std::pair<int, int> split_cuda_version(int version) {
  return {version / 1000, version % 1000 / 10};
}

py::list split_list(const char* joined) {
  return py::str(joined).attr("replace")(";", " ").attr("split")();
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> found(cuseal_device_count());
  for (int id = 0; DeviceInfo& device : found) {
    device.size = sizeof(cuseal_device_info);
    device.id = id++;
    check(cuseal_get_device_info(device.id, &device));
  }
  return found;
}

std::uint64_t free_memory(const DeviceInfo& device) {
  const py::gil_scoped_release unlocked;
  std::uint64_t bytes = 0;
  check(cuseal_device_free_memory(device.id, &bytes));
  return bytes;
}

int attribute(const DeviceInfo& device, int number) {
  int value = 0;
  check(cuseal_device_attribute(device.id, number, &value));
  return value;
}

py::str uuid(const DeviceInfo& device) {
  const py::bytes bytes(reinterpret_cast<const char*>(device.uuid), sizeof device.uuid);
  return py::str("GPU-{}").format(py::module_::import("uuid").attr("UUID")("bytes"_a = bytes));
}

py::dict build_info() {
  cuseal_build_info info{};
  info.size = sizeof info;
  check(cuseal_get_build_info(&info));
  std::pair<int, int> abi;
  cuseal_abi_version(&abi.first, &abi.second);
  const auto cuda =
      info.cuda_version == 0 ? std::nullopt : std::optional(split_cuda_version(info.cuda_version));
  return py::dict("version"_a = cuseal_version(), "abi_version"_a = abi, "cuda_version"_a = cuda,
                  "architectures"_a = split_list(info.architectures),
                  "modules"_a = split_list(info.modules), "compiler"_a = info.compiler);
}

py::dict cpu_info() {
  cuseal_cpu_info info{sizeof info, 0, 0};
  check(cuseal_get_cpu_info(&info));
  return py::dict("threads"_a = info.threads, "vector_bits"_a = info.vector_bits);
}

py::object library_path() {
  return py::module_::import("os").attr("fsdecode")(py::bytes(library_file()));
}

}  // namespace

void bind_machine(py::module_& module) {
  py::class_<DeviceInfo>(module, "DeviceInfo", "A GPU.")
      .def_readonly("id", &DeviceInfo::id, "The CUDA ordinal.")
      .def_readonly("name", &DeviceInfo::name, "The product's name.")
      .def_readonly("multiprocessors", &DeviceInfo::multiprocessors, "How many it has.")
      .def_readonly("total_memory", &DeviceInfo::total_memory, "In bytes.")
      .def_readonly("pci_id", &DeviceInfo::pci_id, "domain:bus:device.function, in hexadecimal.")
      .def_property_readonly("uuid", &uuid, "As nvidia-smi and CUDA_VISIBLE_DEVICES spell it.")
      .def_property_readonly(
          "usable", [](const DeviceInfo& device) { return device.usable != 0; },
          "Whether this build has code that the device and its driver can run.")
      .def_property_readonly(
          "compute_capability",
          [](const DeviceInfo& device) {
            return std::pair(device.compute_major, device.compute_minor);
          },
          "The major and the minor.")
      .def_property_readonly(
          "driver_version",
          [](const DeviceInfo& device) { return split_cuda_version(device.driver_version); },
          "The newest CUDA that the driver serves.")
      .def_property_readonly("free_memory", &free_memory,
                             "In bytes, now. Takes a few tenths of a second if the process is not "
                             "yet using the device.")
      .def("attribute", &attribute, "number"_a, "Any CUdevice_attribute, by its number in cuda.h.")
      .def("__repr__",
           [](const DeviceInfo& device) {
             return py::str("cuseal.DeviceInfo(id={}, name={!r})").format(device.id, +device.name);
           })
      .attr("__module__") = "cuseal";

  module.def("devices", &devices, Unlocked(),
             "The GPUs. Empty if none is usable; require_gpu() then says why.");
  module.def(
      "require_gpu", [] { check(cuseal_require_gpu()); }, Unlocked(),
      "Raises NoDeviceError, with the cause and its fix, unless some GPU is usable.");
  module.def(
      "best_gpu",
      [] {
        const cuseal_stream best = cuseal_stream_best();
        return best.device_type == CUSEAL_CUDA ? std::optional(best.device_id) : std::nullopt;
      },
      Unlocked());
  module.def("driver_version", [] {
    int version = 0;
    check(cuseal_driver_version(&version));
    return split_cuda_version(version);
  });
  module.def("build_info", &build_info, "What the library was made from. It touches no CUDA.");
  module.def("cpu_info", &cpu_info, "The threads and the vectors that the CPU back end uses.");
  module.def("library_path", &library_path, "The path of the libcuseal that is loaded.");
  module.attr("version") = cuseal_version();
}

}  // namespace cuseal::python
