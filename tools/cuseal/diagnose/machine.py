"""The driver and its GPUs. It asks libcuda itself, which answers even if cuseal cannot use it."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cuseal.diagnose.environment import entries_of, text_of
from cuseal.diagnose.problems import Problem
from cuseal.diagnose.releases import Driver

MODULE_VERSION_FILES = (Path("/proc/driver/nvidia/version"), Path("/sys/module/nvidia/version"))
_PCI_DEVICES = Path("/sys/bus/pci/devices")
_NVIDIA_VENDOR = "0x10de"
_DRIVER_VERSION = re.compile(r"(?<!\d)\d{3}\.\d+(?:\.\d+)?")
_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # Of CUdevice_attribute.
_FORWARD_COMPATIBILITY_REFUSED = 804


@dataclass
class Machine:
    driver: Driver | None = None
    gpus: list[int] = field(default_factory=list)  # Their capabilities, such as 89.
    library: str | None = None  # The libcuda that the loader chose, with links resolved.
    library_version: str | None = None
    module_version: str | None = None
    start_status: int | None = None  # What cuInit returned.


def this_machine() -> Machine:
    versions = (_version_in(text_of(path).partition("\n")[0]) for path in MODULE_VERSION_FILES)
    machine = Machine(module_version=next(filter(None, versions), None))
    try:
        libcuda = ctypes.CDLL("libcuda.so.1")
        maps = Path("/proc/self/maps").read_text(errors="replace")
        if path := re.search(r"/.*/(libcuda\.so[.\d]*)$", maps, re.MULTILINE):
            machine.library, machine.library_version = path[0], _version_in(path[1])
        version = ctypes.c_int()
        if libcuda.cuDriverGetVersion(ctypes.byref(version)) == 0 and version.value:
            cuda = version.value // 1000, version.value % 1000 // 10
            machine.driver = Driver(cuda, machine.library_version or "")
        machine.start_status = libcuda.cuInit(0)
        if machine.start_status == 0:
            machine.gpus = list(_capabilities(libcuda))
    except (OSError, AttributeError):
        pass  # There is no driver, or it lacks a function. cuseal's own start reports that.
    return machine


def has_nvidia_hardware() -> bool:
    vendors = (text_of(device / "vendor").strip() for device in entries_of(_PCI_DEVICES))
    return _NVIDIA_VENDOR in vendors


def version_problems(machine: Machine) -> Iterator[Problem]:
    module, library = machine.module_version, machine.library_version
    if not module or not library or module == library:
        return
    is_newer = [*map(int, library.split("."))] > [*map(int, module.split("."))]
    is_compat = "compat" in Path(machine.library or "").parent.parts
    has_started = machine.start_status == 0
    if has_started and is_newer and is_compat:
        return  # This is forward compatibility at work.
    advice = (
        f"Take {Path(machine.library or '').parent} off the loader's path, so that the libcuda of "
        f"driver {module} loads."
        if is_compat
        else f"Reboot, so that the module {library} loads."
        if is_newer
        else f"Remove {machine.library}, so that the libcuda of driver {module} loads; or, if you "
        "have just downgraded the driver, reboot."
    )
    is_refused = machine.start_status == _FORWARD_COMPATIBILITY_REFUSED
    yield Problem(
        "forward-compat-unsupported" if is_refused else "driver-library-mismatch",
        f"the kernel's module is {module}, but {machine.library} is {library}",
        advice,
        is_likely=has_started,
    )


def _version_in(text: str) -> str | None:
    match = _DRIVER_VERSION.search(text)
    return match[0] if match else None


def _capabilities(libcuda: ctypes.CDLL) -> Iterator[int]:
    count, device, major, minor = (ctypes.c_int() for _ in range(4))
    libcuda.cuDeviceGetCount(ctypes.byref(count))
    for index in range(count.value):
        if not (
            libcuda.cuDeviceGet(ctypes.byref(device), index)
            or libcuda.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, device)
            or libcuda.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, device)
        ):
            yield 10 * major.value + minor.value
