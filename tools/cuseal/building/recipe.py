"""Runs the kit's CMake recipe."""

import dataclasses
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import cuseal
from cuseal._caller.errors import CompileError, Error
from cuseal._installation import BINDINGS_PROGRAM, KIT, cache_folder
from cuseal._terminal import printable

INPUTS = (".cu", ".c", ".cc", ".cpp", ".cxx", ".o", ".a")
# As uname, Debian and Rust spell them.
_PROCESSORS = {"aarch64": "aarch64", "arm64": "aarch64", "x86_64": "x86_64", "amd64": "x86_64"}
_FRAMING = re.compile(
    r"CMake Error at .*/common\.cmake:\d+ \(message\)|Call Stack \(|  .*\.(cmake|txt):\d+ \(\w+\)$"
    r"|.*/scripts/link\.cmake\"? -- |ninja: build stopped"
)


@dataclasses.dataclass(frozen=True)
class Request:
    """What to seal, and how. Each field is named as the option of `cuseal build`."""

    sources: Sequence[str]
    export: Sequence[str] = ()
    export_cxx: Sequence[str] = ()
    export_all: bool = False
    kernel: Sequence[str] = ()
    prefix: str = ""
    arch: Sequence[str] = ()
    include: Sequence[str] = ()
    define: Sequence[str] = ()
    library: Sequence[str] = ()
    library_dir: Sequence[str] = ()
    shared: Sequence[str] = ()
    nvcc_flag: Sequence[str] = ()
    cxx_flag: Sequence[str] = ()
    no_rdc: bool = False
    torch: bool = False
    portable: bool = False
    target: str = ""

    def __post_init__(self) -> None:
        processor_for(self.target)
        for path in map(Path, self.sources):
            if path.suffix not in INPUTS:
                hint = ": name a shared library with --library" if ".so" in path.suffixes else ""
                raise Error(f"{path} is not one of {', '.join(INPUTS)}{hint}")
            if not path.is_file():
                raise Error(f"{path} does not exist")

    @property
    def toolchain(self) -> str | None:
        """CMake's file for it, unless the machine's own compilers serve."""
        if not (self.portable or is_cross(self.target)):
            return None
        folder = "portable" if self.portable else "cross"
        return f"{KIT}/{folder}/{processor_for(self.target)}.cmake"

    def as_arguments(self) -> list[str]:
        """Those of cuseal_add_library."""
        groups = {
            "SOURCES": _absolute(self.sources),
            "EXPORTS": self.export,
            "EXPORTS_CXX": self.export_cxx,
            "KERNELS": self.kernel,
            "PREFIX": [self.prefix] if self.prefix else [],
            "ARCHITECTURES": [",".join(self.arch).replace(";", ",")] if self.arch else [],
            "INCLUDE_DIRECTORIES": _absolute(self.include),
            "DEFINITIONS": [f"-D{definition}" for definition in self.define],
            "LIBRARIES": [
                _absolute([name])[0] if re.match("(?!-).*/", name) else name
                for name in self.library
            ],
            "LIBRARY_DIRECTORIES": _absolute(self.library_dir),
            "SHARED_LIBRARIES": [name for names in self.shared for name in names.split(",")],
            "NVCC_FLAGS": self.nvcc_flag,
            "CXX_FLAGS": self.cxx_flag,
        }
        arguments = [word for key, values in groups.items() if values for word in (key, *values)]
        switches = {
            "WHOLE_PROGRAM": self.no_rdc,
            "EXPORT_ALL": self.export_all,
            "TORCH": self.torch,
        }
        return arguments + [key for key, is_on in switches.items() if is_on]


def processor_for(target: str) -> str:
    """The one that `--target` names, or else this machine's."""
    processor = _PROCESSORS.get(re.sub("(-unknown)?-linux-gnu$", "", target or platform.machine()))
    if processor is None:
        raise Error(f"the target must be aarch64 or x86_64, not {target!r}")
    if processor not in ("aarch64", platform.machine()):
        raise Error("only an x86-64 machine can build for x86_64")
    return processor


def is_cross(target: str) -> bool:
    return processor_for(target) != platform.machine()


def _absolute(paths: Sequence[str]) -> list[str]:
    return [str(Path(path).absolute()) for path in paths]


def say(line: str) -> None:
    print(line, file=sys.stderr)


def build_folder_for(output: Path) -> Path:
    return Path(cache_folder(), hashlib.sha256(os.fsencode(output)).hexdigest()[:16])


def build(
    request: Request,
    file_name: str,
    folder: Path,
    listen: Callable[[str], None] = say,
    locks: Sequence[int] = (),
) -> Path:
    """Builds libNAME.so, or the archive libNAME.a, and returns where in `folder` that is.

    `listen` is given each line that the tools print. They hold the `locks` for as long as they
    run, even if this process is killed.
    """
    stem = file_name.partition(".")[0].removeprefix("lib") or "lib"
    name = re.sub(r"\W", "_", stem, flags=re.ASCII)
    is_archive = file_name.endswith(".a")
    soname = f"lib{name}.so" if is_archive else file_name
    script = ["-P", f"{KIT}/cmake/scripts/build.cmake", "--", str(folder), soname, name]
    arguments = [*script, *request.as_arguments(), *["STATIC_TWIN"] * is_archive]
    run_cmake(arguments, request.toolchain, listen, locks)
    return folder / (f"lib{name}.a" if is_archive else f"lib/lib{name}.so")


def run_cmake(
    arguments: Sequence[str],
    toolchain: str | None,
    listen: Callable[[str], None] = say,
    locks: Sequence[int] = (),
) -> None:
    # The wheels of CMake and Ninja work whether or not their environment is activated.
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    if shutil.which("cmake", path=path) is None:
        raise Error("building needs CMake: install it, or run `pip install 'cuseal[build]'`")
    jobs = str(cuseal.cpu_info()["threads"])  # CMake's own count ignores a cgroup's quota.
    environment = {"CMAKE_BUILD_PARALLEL_LEVEL": jobs} | dict(os.environ)
    if "TORCH" in arguments and os.environ.get("MAX_JOBS", "").isdecimal():
        environment["CMAKE_BUILD_PARALLEL_LEVEL"] = os.environ["MAX_JOBS"]
    environment |= {
        "PATH": path,
        "CLICOLOR_FORCE": "0",  # A notebook asks for colours, which would be spelled out.
        "FORCE_COLOR": "0",
        "CUSEAL_BINDINGS_PROGRAM": BINDINGS_PROGRAM,
        "CUSEAL_CACHE": str(Path(cache_folder()).absolute()),
    }
    if toolchain:
        environment["CMAKE_TOOLCHAIN_FILE"] = toolchain
    with subprocess.Popen(
        ["cmake", *arguments],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="backslashreplace",
        pass_fds=locks,
    ) as process:
        # The tools quote names and source lines as they are, which could drive the terminal.
        for line in _without_framing(process.stdout or ()):
            listen(printable(line.removesuffix("\n").expandtabs()))
    if process.returncode != 0:
        raise CompileError("the build failed")


def _without_framing(lines: Iterable[str]) -> Iterator[str]:
    """How the kit's own scripts were reached would only bury what they say."""
    follows_framing = False
    for line in lines:
        follows_framing = bool(_FRAMING.match(line)) or (follows_framing and line.isspace())
        if not follows_framing:
            yield line.lstrip() if line.lstrip().startswith("cuseal: ") else line


def setting_of(folder: Path, name: str) -> str:
    """What a finished build has found of a compiler, such as CMAKE_CUDA_COMPILER_VERSION."""
    for record in folder.glob("CMakeFiles/*/CMake*Compiler.cmake"):
        if found := re.search(rf'set\({name} "(.*)"\)', record.read_text(errors="replace")):
            return found[1]
    return ""


def compiler_of(folder: Path) -> list[str]:
    """The command that a finished build has compiled C++ with."""
    return [
        setting_of(folder, "CMAKE_CXX_COMPILER"),
        *setting_of(folder, "CMAKE_CXX_COMPILER_ARG1").split(),
    ]


def files_read_in(folder: Path) -> set[str]:
    """The sources, headers and archives that went into a finished build."""
    [record] = folder.glob("*.seal/inputs.txt")
    files = set(os.fsdecode(record.read_bytes()).splitlines())
    for rule in filter(Path.exists, [Path(f"{each}.d") for each in files]):
        prerequisites = os.fsdecode(rule.read_bytes()).partition(": ")[2].replace("\\\n", " ")
        for word in re.findall(r"(?:\\[ #]|\S)+", prerequisites):
            files.add(str(folder / re.sub(r"\\([ #])", r"\1", word)))
    return files
