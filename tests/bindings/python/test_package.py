import ctypes
import importlib.metadata
import json
import re
import sys
from pathlib import Path

import pytest

import cuseal
from cuseal._caller import extension
from support import LIBRARY, audit, global_symbols, needed_libraries, python, run


def test_importing_brings_in_no_framework():
    loaded = python("import sys, cuseal; print(*sys.modules)").split()
    assert {"numpy", "torch", "cupy", "jax", "elftools"}.isdisjoint(loaded)


def test_the_package_carries_the_sealed_library():
    path = Path(cuseal.library_path())
    assert path.is_relative_to(Path(cuseal.__file__).parent)
    assert audit(path, ["cuseal_*"]) == []
    assert global_symbols(path) == global_symbols(LIBRARY)
    assert ctypes.CDLL(str(path)).cuseal_device_count() == len(cuseal.devices())
    assert not any("cuda" in name for name in needed_libraries(Path(cuseal._native.__file__)))


def test_one_version():
    assert cuseal.__version__ == importlib.metadata.version("cuseal")
    assert run(sys.executable, "-m", "cuseal", "--version") == f"cuseal {cuseal.__version__}\n"


@pytest.mark.parametrize(
    ("module", "classes"), [(cuseal._native, ["DeviceInfo", "Event"]), (extension, ["Stream"])]
)
def test_the_stub_has_every_native_name(module, classes):
    path = Path(module.__file__)
    stub = path.with_name(path.name.partition(".")[0] + ".pyi").read_text()
    owners = (module, *(getattr(module, name) for name in classes))
    names = [name for owner in owners for name in vars(owner) if not name.startswith("_")]
    assert [n for n in names if f" {n}(" not in stub and f"{n}:" not in stub] == []


@pytest.mark.gpu
def test_devices_are_described_as_nvidia_smi_describes_them():
    gpu = json.loads(run(sys.executable, "-m", "cuseal", "devices", "--json"))["devices"][0]
    query = "--query-gpu=name,compute_cap,pci.bus_id"
    listed = run("nvidia-smi", "-i", gpu["uuid"], query, "--format=csv,noheader")
    name, capability, pci_id = listed.strip().split(", ")
    assert (gpu["name"], "{}.{}".format(*gpu["compute_capability"])) == (name, capability)
    assert pci_id.endswith(gpu["pci_id"])
    assert 0 < gpu["free_memory"] < gpu["total_memory"]


def test_importing_loads_no_cxx_runtime_that_could_shadow_a_frameworks():
    for module in (cuseal._native, extension):
        assert not any("stdc++" in name for name in needed_libraries(module.__file__))
        assert global_symbols(Path(module.__file__)) == {f"PyInit_{module.__name__.split('.')[-1]}"}


def test_the_licence_and_the_notice_cover_what_the_package_holds():
    package = importlib.metadata.distribution("cuseal")
    terms = set(package.metadata["License-Expression"].split())
    assert {"BSD-3-Clause", "GCC-exception-3.1", "LicenseRef-NVIDIA-Proprietary"} <= terms
    notice = " ".join(package.read_text("licenses/NOTICE").split())
    for holder in ("Duane Merrill", "Wenzel Jakob"):
        assert re.search(f"{holder}.{{0,200}} Redistribution and use in source and binary", notice)
    assert "Thrust" in notice
