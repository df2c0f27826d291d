"""The `torch` that a setup.py imports under `cuseal wheel`: one for CUDA, with a GPU."""

import importlib.machinery
import re
import sys
from types import ModuleType, SimpleNamespace
from typing import Any

from packaging.version import Version

from cuseal import cpp_extension
from cuseal._installation import KIT
from cuseal._toolkit import find_toolkit
from cuseal.building.pytorch.commands import BuildExtension

_RELEASE = "2.6.0"  # As in c10/macros/Macros.h.
_USUAL_GPU = 80


class TorchVersion(str):
    """It compares as a version does, with a string or a tuple."""

    __slots__ = ()

    def _pair(self, other: Any) -> tuple[Version, Version]:
        return Version(self), Version(
            ".".join(map(str, other)) if isinstance(other, tuple) else str(other)
        )

    def __lt__(self, other: Any) -> bool:
        return Version.__lt__(*self._pair(other))

    def __gt__(self, other: Any) -> bool:
        return Version.__gt__(*self._pair(other))

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other


def _add(name: str, module: ModuleType | None = None, **members: Any) -> None:
    module = module or ModuleType(name)
    vars(module).update(
        members, __path__=[f"{KIT}/torch"], __spec__=importlib.machinery.ModuleSpec(name, None)
    )
    sys.modules[name] = module
    parent, _, own = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], own, module)


def install(architectures: list[str]) -> None:
    """The GPU that it tells of is the oldest of these."""
    numbers = sorted(map(int, re.findall(r"\d+", " ".join(architectures).replace(".", "")))) or [
        _USUAL_GPU
    ]
    toolkit = find_toolkit()

    def capability(*_: object, **__: object) -> tuple[int, int]:
        BuildExtension._has_guessed_gpu = True
        return divmod(numbers[0], 10)

    def properties(*_: object, **__: object) -> SimpleNamespace:
        major, minor = capability()
        return SimpleNamespace(
            major=major, minor=minor, name="NVIDIA GPU", multi_processor_count=108
        )

    _add(
        "torch",
        __version__=TorchVersion(_RELEASE),
        __file__=__file__,
        compiled_with_cxx11_abi=lambda: True,
    )
    _add("torch.__config__", show=lambda: "", parallel_info=lambda: "ATen parallel backend: native")
    _add("torch._C", _GLIBCXX_USE_CXX11_ABI=True)
    _add(
        "torch.version",
        __version__=_RELEASE,
        cuda=toolkit and toolkit["version"],
        hip=None,
        xpu=None,
    )
    _add("torch.torch_version", TorchVersion=TorchVersion)
    _add(
        "torch.cuda",
        is_available=lambda: toolkit is not None,
        device_count=lambda: int(toolkit is not None),
        get_gencode_flags=lambda: "",
        current_device=lambda: 0,
        get_device_capability=capability,
        get_device_properties=properties,
        get_device_name=lambda *_: "NVIDIA GPU",
        get_arch_list=lambda: [f"sm_{each}" for each in numbers if capability()],
    )
    _add("torch.backends")
    _add("torch.backends.cuda", is_built=lambda: toolkit is not None)
    for absent in (
        "backends.mps",
        "backends.openmp",
        "backends.cudnn",
        "backends.mkl",
        "mps",
        "xpu",
    ):
        _add(f"torch.{absent}", is_available=lambda: False, is_built=lambda: False)
    _add("torch.utils")
    _add("torch.utils.hipify")
    _add("torch.utils.hipify.hipify_python", hipify=None)
    _add("torch.utils.cpp_extension", cpp_extension)
