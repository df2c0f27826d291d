"""A wheel of a sealed library, with a private copy of the caller, so that it needs nothing else."""

import dataclasses
import fcntl
import importlib.metadata
import keyword
import re
import sys
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from packaging.version import InvalidVersion, Version
from wheel.wheelfile import WheelFile

from cuseal._caller import extension
from cuseal._caller.errors import Error
from cuseal._installation import CALLER_SOURCES, KIT, PREFIX
from cuseal.building import recipe

_OLDEST_GLIBC = "2.28"
# The extras of NVIDIA's package cuda-toolkit, which keeps its libraries of one release.
_OF_TOOLKIT = re.compile("cublas|cufft|cufile|curand|cusolver|cusparse|npp|nvjitlink|nvjpeg|nvrtc")
_WHEEL_FIELDS = "Generator: cuseal\nRoot-Is-Purelib: false"
_FRONT = '''\
"""Kernels from a library sealed with cuseal."""

from ._caller.errors import Error as Error
from ._caller.library import load as __load

__library = __load(__path__[0] + "/{library}")
__all__ = __library.__all__
globals().update(item for item in vars(__library).items() if not item[0].endswith("__"))
'''


@dataclasses.dataclass
class Project:
    name: str
    version: str
    metadata: str = ""  # The whole of METADATA, where a pyproject.toml has given it.
    licences: Mapping[str, Path] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        is_valid = re.fullmatch(r"[A-Za-z]([-.\w]*[A-Za-z0-9])?", self.name, re.ASCII)
        if not is_valid or keyword.iskeyword(self.package):
            raise Error(f"{self.name!r} cannot name a package: use a name such as mylib")
        try:
            self.version = str(Version(self.version))
        except InvalidVersion:
            raise Error(f"{self.version!r} is not a version such as 1.0") from None
        self.metadata = (
            self.metadata or f"Metadata-Version: 2.4\nName: {self.name}\nVersion: {self.version}\n"
        )

    @property
    def package(self) -> str:
        return re.sub(r"[-_.]+", "_", self.name)

    @property
    def stem(self) -> str:
        return f"{self.package.lower()}-{self.version}"


def require_stable_abi() -> None:
    if sys.version_info < (3, 11):
        raise Error("a wheel is for CPython 3.11 and later, so make it with one of those")


def tag_for(is_portable: bool, target: str) -> str:
    system = f"manylinux_{_OLDEST_GLIBC.replace('.', '_')}" if is_portable else "linux"
    python = "cp311-abi3"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):  # The stable ABI needs the GIL.
        python = "cp{0}{1}-cp{0}{1}t".format(*sys.version_info)
    return f"{python}-{system}_{recipe.processor_for(target)}"


def make_wheel(
    project: Project, request: recipe.Request, output: Path, build_dir: str | None = None
) -> Path:
    require_stable_abi()
    folder = Path(build_dir or recipe.build_folder_for(Path(project.package).absolute())).absolute()
    library = recipe.build(request, f"lib{project.package}.so", folder)
    files = _package(library) | files_of_caller(library, request, folder)
    tag = tag_for(request.portable, request.target)

    licences = {**project.licences, **dict(licences_of_what_is_absorbed(folder))}
    headers = [f"License-File: {name}" for name in licences if name not in project.licences]
    headers += [f"Requires-Dist: {each}" for each in requirements(request, folder)]
    headers += ["Requires-Python: >=3.11"] * ("\nRequires-Python:" not in project.metadata)
    version_line, _, rest = project.metadata.partition("\n")
    version_line = max(version_line, "Metadata-Version: 2.4")  # The first that has License-File.
    about = {
        "METADATA": "\n".join([version_line, *headers, rest]).encode(),
        "WHEEL": f"Wheel-Version: 1.0\n{_WHEEL_FIELDS}\nTag: {tag}\n".encode(),
        **{f"licenses/{name}": path.read_bytes() for name, path in licences.items()},
    }

    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output, prefix=".cuseal-") as temporary:
        path = Path(temporary, f"{project.stem}-{tag}.whl")
        with WheelFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
            for name, content in files.items():
                wheel.writestr(f"{project.package}/{name}", content)
            for name, content in about.items():
                wheel.writestr(f"{project.stem}.dist-info/{name}", content)
        return path.replace(output / path.name)


def _package(library: Path) -> dict[str, bytes]:
    with library.open("rb") as file:
        stub = extension.bindings(file.fileno(), "pyi").replace(
            b"\nfrom cuseal.typing ", b"\nfrom ._typing "
        )
    if not re.search(rb"(?m)^(class|def) Error\b", stub):
        stub += b"\nclass Error(Exception): ...\n"
    return {
        "__init__.py": _FRONT.format(library=library.name).encode(),
        "__init__.pyi": stub,
        "py.typed": b"",
        "_typing.py": Path(PREFIX, "typing.py").read_bytes(),
        library.name: library.read_bytes(),
    }


def files_of_caller(library: Path, request: recipe.Request, folder: Path) -> dict[str, bytes]:
    native = Path(extension.__file__)
    if request.portable and (reason := _why_not_portable(library, must_be_sealed=True)):
        raise Error(f"the wheel would not be manylinux, since its library {reason}")
    # That of cuseal's own wheels is portable. One that was built on this machine may not be.
    if recipe.is_cross(request.target) or (request.portable and _why_not_portable(native)):
        native = _build_caller(request, recipe.compiler_of(folder))
    files = [native, *sorted(filter(Path.is_file, Path(PREFIX, "_caller").glob("*.py*")))]
    return {f"_caller/{path.name}": path.read_bytes() for path in files}


def _why_not_portable(binary: Path, must_be_sealed: bool = False) -> str | None:
    from cuseal.diagnose.check import check

    [report], _, _ = check([binary], ["*"], [])
    if must_be_sealed and report["why_not"]:
        return report["why_not"][0]
    is_too_new = Version(report["glibc"] or "0") > Version(_OLDEST_GLIBC)
    return f"needs glibc {report['glibc']}" if is_too_new else None


def _build_caller(request: recipe.Request, compiler: list[str]) -> Path:
    folder = recipe.build_folder_for(Path(f"{extension.__file__} {compiler}"))
    settings = [
        f"-DCUSEAL_KIT={KIT}",
        f"-DPython_EXECUTABLE={sys.executable}",
        "-DCMAKE_BUILD_TYPE=Release",
    ]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        recipe.run_cmake(
            ["-S", CALLER_SOURCES, "-B", str(folder), "--log-level=WARNING", *settings],
            request.toolchain,
        )
        recipe.run_cmake(["--build", str(folder)], request.toolchain)
    return next(folder.glob("extension.*so"))


def licences_of_what_is_absorbed(folder: Path) -> Iterator[tuple[str, Path]]:
    """cuseal's NOTICE has those of GCC's and CUB's parts. NVIDIA's comes from the toolkit."""
    for file in importlib.metadata.files("cuseal") or ():
        if file.parent.name == "licenses":
            yield f"cuseal/{file.name}", Path(str(file.locate()))
    toolkit = Path(recipe.setting_of(folder, "CMAKE_CUDA_COMPILER") or folder).resolve().parents[1]
    # In NVIDIA's own installation, in conda's, and in its wheels.
    places = [
        "EULA.txt",
        "LICENSE",
        "../../nvidia_cuda_runtime-*/**/License.txt",
        "*/nvidia_cuda_runtime-*/**/License.txt",
    ]
    if terms := next((path for place in places for path in toolkit.glob(place)), None):
        yield "nvidia/EULA.txt", terms


def requirements(request: recipe.Request, folder: Path) -> list[str]:
    major = recipe.setting_of(folder, "CMAKE_CUDA_COMPILER_VERSION").partition(".")[0]
    names = ",".join(request.shared).lower()
    extras = ",".join(sorted(set(_OF_TOOLKIT.findall(names))))
    others = [f"nvidia-{each}-cu{major}" for each in ("cudnn", "nccl") if each in names]
    return [f"cuda-toolkit[{extras}]=={major}.*"] * bool(extras) + others
