"""The extensions and the command that a setup.py hands to setuptools."""

import dataclasses
import os
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import setuptools
from setuptools.command.build_ext import build_ext

from cuseal.building import recipe
from cuseal.building.pytorch.module import package_beside, write_module
from cuseal.building.pytorch.request import for_pytorch, optimised_if_asked, with_link_flags


class CppExtension(setuptools.Extension):
    """As PyTorch's. BuildExtension seals it."""

    def __init__(
        self,
        name: str,
        sources: Sequence[Any],
        *arguments: Any,
        dlink: bool = False,
        dlink_libraries: Sequence[str] = (),
        **keywords: Any,
    ) -> None:
        super().__init__(name, [*map(os.fspath, sources)], *arguments, **keywords)
        self.libraries = [*self.libraries, *dlink_libraries]
        self.dlink = dlink


class CUDAExtension(CppExtension):
    """As PyTorch's. BuildExtension seals it."""


def request_of(extension: CppExtension) -> recipe.Request:
    flags: Any = extension.extra_compile_args
    if not isinstance(flags, dict):
        flags = {"cxx": flags, "nvcc": flags}
    macros = [
        name if value is None else f"{name}={value}" for name, value in extension.define_macros
    ]
    undefined = [f"-U{name}" for name in extension.undef_macros]
    request = recipe.Request(
        [
            each
            for each in map(str, [*extension.sources, *extension.extra_objects])
            if not each.endswith((".h", ".hpp", ".cuh"))
        ],
        include=[*map(os.fspath, extension.include_dirs)],
        define=[f"TORCH_EXTENSION_NAME={extension.name.rpartition('.')[2]}", *macros],
        library=extension.libraries,
        library_dir=[*map(os.fspath, extension.library_dirs)],
        cxx_flag=["-DNDEBUG", *undefined, *flags.get("cxx", ())],  # As Python's own flags have it.
        nvcc_flag=[
            *undefined,
            *optimised_if_asked(flags.get("nvcc", ()), "-Xcompiler=-O0"),
            *["-rdc=true"] * extension.dlink,
        ],
    )
    paths = [f"-Wl,-rpath,{each}" for each in extension.runtime_library_dirs]
    return with_link_flags(request, [*extension.extra_link_args, *paths])


class BuildExtension(build_ext):
    """Seals each CppExtension and CUDAExtension, and leaves any other to setuptools."""

    # What `cuseal wheel` has been told, and has told the setup.py.
    _changes: ClassVar[dict[str, Any]] = {}
    _has_guessed_gpu: ClassVar[bool] = False

    no_python_abi_suffix = False

    def __init__(
        self,
        *arguments: Any,
        use_ninja: bool = True,
        no_python_abi_suffix: bool = False,
        **keywords: Any,
    ) -> None:
        super().__init__(*arguments, **keywords)
        self.no_python_abi_suffix |= no_python_abi_suffix
        self.use_ninja = use_ninja

    @classmethod
    def with_options(cls, **options: Any) -> type["BuildExtension"]:
        """This command with its options set, for `cmdclass`."""
        return type(
            cls.__name__,
            (cls,),
            {"no_python_abi_suffix": options.get("no_python_abi_suffix", False)},
        )

    def get_ext_filename(self, fullname: str) -> str:
        """The module's file, whose name for a sealed one is that of every CPython."""
        # setuptools also asks with the last part alone.
        sealed = [each.name for each in self.extensions or () if isinstance(each, CppExtension)]
        if not any(f".{each}".endswith(f".{fullname}") for each in sealed):
            return str(super().get_ext_filename(fullname))  # type: ignore[no-untyped-call]
        is_plain = self.no_python_abi_suffix or sysconfig.get_config_var("Py_GIL_DISABLED")
        return fullname.replace(".", "/") + (".so" if is_plain else ".abi3.so")

    def build_extension(self, ext: Any) -> None:
        """Builds one extension, and adds what it needs to the project's requirements."""
        if not isinstance(ext, CppExtension):
            super().build_extension(ext)
            return
        request = request_of(ext)
        changes: dict[str, Any] = {
            name: [*getattr(request, name), *value] if isinstance(value, list) else value
            for name, value in self._changes.items()
        }
        request = for_pytorch(dataclasses.replace(request, **changes), self._has_guessed_gpu)
        folder = Path(self.build_temp, ext.name).absolute()
        needed = write_module(ext.name, request, Path(self.get_ext_fullpath(ext.name)), folder)
        records: list[Any] = [self.distribution, self.distribution.metadata]
        for record in records:
            record.install_requires = [
                *dict.fromkeys([*(getattr(record, "install_requires", None) or ()), *needed])
            ]

    def copy_extensions_to_source(self) -> None:
        """For a build in place: copies each module, and the package that holds its library."""
        super().copy_extensions_to_source()
        for each in self.extensions:
            if isinstance(each, CppExtension):
                built = Path(
                    self.build_lib, self.get_ext_filename(self.get_ext_fullname(each.name))
                )
                target = package_beside(Path(self.get_ext_fullpath(each.name)))
                shutil.rmtree(target, ignore_errors=True)
                shutil.copytree(package_beside(built), target)
