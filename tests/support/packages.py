"""What `make dist` leaves."""

import platform
import re

import cuseal
from support import ROOT, cmake_cache, run

WORK = ROOT / "build/dist"
PYTHONS = re.search(r"pythons=\((.*)\)", (ROOT / "scripts/dist.sh").read_text())[1].split()
PYTHONS += ["3.15t"] * (WORK / "python3.15t/installed").exists()


def python_for(version):
    return WORK / f"python{version}/bin/python"


def toolchain_for(processor):
    """The folder of the compilers that built the library."""
    linker = cmake_cache("CMAKE_LINKER", WORK / processor / "library")
    return linker.rpartition("/bin/")[0]


def wheel_for(packages, version, processor=None):
    abi = "cp" + version.replace(".", "")
    tag = f"{abi.removesuffix('t')}-{abi}-manylinux_2_28_{processor or platform.machine()}"
    return packages / f"cuseal-{cuseal.__version__}-{tag}.whl"


def manylinux_of(wheel):
    """The oldest glibc that auditwheel allows it."""
    verdict = " ".join(run("auditwheel", "show", wheel).split())
    return 2, int(re.search(r'platform tag: "manylinux_2_(\d+)_', verdict)[1])


def conda(folder, *arguments):
    """Installs packages of conda-forge below the build's folder, once."""
    run(ROOT / "scripts/conda.sh", WORK / folder, *arguments)
    return WORK / folder
