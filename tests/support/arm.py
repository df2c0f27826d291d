"""Building for Arm, and running that under emulation."""

import platform
import shutil

import pytest

from support import ROOT, run

only_across = pytest.mark.skipif(platform.machine() == "aarch64", reason="all runs natively here")
TOOLCHAIN = ROOT / "kit/cross/aarch64.cmake"
QEMU = (shutil.which("qemu-aarch64") or "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")


def compile_for_arm(output, *arguments, compiler="gcc"):
    run(f"aarch64-linux-gnu-{compiler}", *arguments, "-o", output)
    return output


def emulate(*command, libraries="", **options):
    return run(*QEMU, "-E", f"LD_LIBRARY_PATH={libraries}", *command, **options)
