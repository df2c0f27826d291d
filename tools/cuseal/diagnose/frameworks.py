"""What each framework was built for, by the files that it installs."""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from packaging.utils import canonicalize_name

from cuseal.diagnose.elf import Binary
from cuseal.diagnose.environment import Environment, Package, text_of
from cuseal.diagnose.fatbin import Code, Kind
from cuseal.diagnose.files import binaries_in
from cuseal.diagnose.findings import UnusableInputError
from cuseal.diagnose.releases import Release, release_in, release_in_tag
from cuseal.diagnose.requirements import release_required_by
from cuseal.diagnose.will_run import cuda_of

PYTORCH, JAX, CUPY, TENSORFLOW, ONNX_RUNTIME = (
    "PyTorch",
    "JAX",
    "CuPy",
    "TensorFlow",
    "ONNX Runtime",
)


@dataclass
class Framework:
    name: str
    version: str
    packages: list[Package]  # Those that provide it. The first is the one in effect.
    build: str = "unknown"  # Or "cuda", "cpu", "rocm" or "xpu".
    cuda: Release | None = None
    cudnn: int | None = None  # Its major version.
    library: Path | None = None  # The one that holds its kernels, or loads NVIDIA's.
    stated_code: list[Code] = field(default_factory=list)
    why_cpu: str = ""  # Where a CUDA build is installed too, and is not in effect.

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    @cached_property
    def binary(self) -> Binary | None:
        with contextlib.suppress(OSError, UnusableInputError, ValueError):
            [binary] = binaries_in(self.library) if self.library else []
            return binary
        return None


def frameworks_in(environment: Environment) -> list[Framework]:
    readers = (_pytorch, _jax, _cupy, _tensorflow, _onnx_runtime)
    frameworks = [framework for read in readers if (framework := read(environment))]
    for framework in frameworks:
        if framework.build in ("cuda", "unknown") and framework.cuda is None:
            framework.cuda = next(filter(None, _other_records(framework, environment)), None)
            framework.build = "cuda" if framework.cuda else framework.build
    return frameworks


def _other_records(framework: Framework, environment: Environment) -> Iterator[Release | None]:
    """Where else the CUDA release shows, the cheapest first."""
    yield release_in_tag(framework.version.partition("+")[2])
    for package in framework.packages[:1]:
        yield from map(release_required_by, package.requirements)
    yield cuda_of(framework.binary) if framework.binary else None
    if framework.build == "cuda":
        for name in ("cuda-version", "cudatoolkit"):
            if conda := environment.conda_packages.get(name):
                yield release_in(conda.version)


def _pytorch(environment: Environment) -> Framework | None:
    packages, record = _named(environment, "torch"), _first(environment, "torch/version.py")
    if not packages and not record:
        return None
    stated = _constants_in(record)
    framework = Framework(PYTORCH, _version(packages, stated), packages)
    framework.library = _first(environment, "torch/lib/libtorch_cuda.so")
    framework.cuda = release_in(stated.get("cuda"))
    tag = framework.version.partition("+")[2]
    if framework.cuda:
        framework.build = "cuda"
    elif stated.get("hip") or tag.startswith("rocm"):
        framework.build = "rocm"
    elif stated.get("xpu") or tag.startswith("xpu"):
        framework.build = "xpu"
    elif "cuda" in stated or tag.startswith("cpu"):
        framework.build = "cpu"
    return framework


def _jax(environment: Environment) -> Framework | None:
    jaxlib = environment.packages.get("jaxlib")
    if jaxlib is None:
        return None
    framework = Framework(JAX, jaxlib.version, [jaxlib], "cpu")
    plugins = _named(environment, r"jax-cuda\d+-plugin") or _named(environment, r"jax-cuda\d+-pjrt")
    # JAX passes over a plugin of another version than jaxlib's.
    usable = [each for each in plugins if _numbers(each.version) == _numbers(jaxlib.version)]
    conda = environment.conda_packages.get("jaxlib")
    if usable:
        framework.packages, framework.cuda = usable, release_in_tag(usable[0].name)
        pattern = f"jax_plugins/xla_cuda{''.join(map(str, framework.cuda or ()))}/*.so"
        framework.library = _first(environment, pattern)
    else:
        # Before the plugins, jaxlib itself was built for CUDA. conda's still is.
        tag = jaxlib.version.partition("+")[2]
        framework.cuda = release_in_tag(tag) or (release_in_tag(conda.build) if conda else None)
        cudnn = re.search(r"cudnn(\d)", tag)
        framework.cudnn = int(cudnn[1]) if cudnn else None
    if framework.cuda:
        framework.build = "cuda"
    elif _named(environment, r"jax-rocm\d+-(plugin|pjrt)"):
        framework.build = "rocm"
    elif plugins:
        framework.why_cpu = f"it ignores {plugins[0]}, whose version is not jaxlib's"
    return framework


def _cupy(environment: Environment) -> Framework | None:
    packages = _named(environment, r"cupy-cuda\d+x?|cupy-rocm.*|amd-cupy")
    packages = packages or _named(environment, "cupy")
    if not packages:
        return None
    name = packages[0].name
    framework = Framework(CUPY, packages[0].version, packages)
    framework.build = "rocm" if re.search("rocm|amd", name) else "cuda"
    record = _first(environment, "cupy/.data/_wheel.json")
    stated = re.search(r'"cuda": *"(.*?)"', text_of(record)) if record else None
    framework.cuda = release_in(stated[1]) if stated else release_in_tag(name)
    framework.library = _first(environment, "cupy_backends/cuda/libs/cublas.*.so")
    return framework


def _tensorflow(environment: Environment) -> Framework | None:
    packages = _named(environment, r"(tensorflow|tf-nightly)(-(cpu|cpu-aws|gpu|rocm|aarch64))?")
    record = _first(environment, "tensorflow/python/platform/build_info.py")
    if not packages and not record:
        return None
    stated = _constants_in(record)
    framework = Framework(TENSORFLOW, _version(packages, {}), packages)
    names = " ".join(package.name for package in packages)
    if stated.get("is_rocm_build") or "rocm" in names:
        framework.build = "rocm"
    elif stated.get("is_cuda_build", stated.get("cuda_version")):
        framework.build = "cuda"
        framework.cuda = release_in(stated.get("cuda_version", stated.get("cuda_version_number")))
        cudnn = release_in(stated.get("cudnn_version", stated.get("cudnn_version_number")))
        framework.cudnn = cudnn[0] if cudnn else None
        framework.library = _first(environment, "tensorflow/libtensorflow_framework.so.2")
        targets = str(stated.get("cuda_compute_capabilities"))
        for prefix, number in re.findall(r"(sm|compute)_(\d{2,3})", targets):
            # In TensorFlow's notation, compute_90 stands for machine code and PTX.
            kinds = [Kind.MACHINE_CODE, *[Kind.PTX] * (prefix == "compute")]
            framework.stated_code += [Code(int(number), "", kind) for kind in kinds]
    elif "is_cuda_build" in stated or "cpu" in names:
        framework.build = "cpu"
    return framework


def _onnx_runtime(environment: Environment) -> Framework | None:
    pattern = r"(onnxruntime|ort-nightly)(-(gpu|training|rocm|migraphx|openvino))?"
    packages = _named(environment, pattern)
    record = _first(environment, "onnxruntime/capi/build_and_package_info.py")
    if not packages and not record:
        return None
    stated = _constants_in(record)
    # They all install into one folder, and the record is that of the last to be installed.
    in_effect = canonicalize_name(str(stated.get("package_name", "")))
    packages.sort(key=lambda package: (package.name != in_effect, "gpu" not in package.name))
    name = in_effect or (packages[0].name if packages else "")
    framework = Framework(ONNX_RUNTIME, _version(packages, stated), packages, "cpu")
    provider = _first(environment, "onnxruntime/capi/libonnxruntime_providers_cuda.so")
    overwritten = [package for package in packages[1:] if "gpu" in package.name]
    if re.search("rocm|migraphx", name):
        framework.build = "rocm"
    elif overwritten:
        framework.why_cpu = f"{name} has overwritten {overwritten[0]}"
    elif provider or "gpu" in name or stated.get("cuda_version"):
        framework.build, framework.library = "cuda", provider
        framework.cuda = release_in(stated.get("cuda_version"))
    return framework


def _named(environment: Environment, pattern: str) -> list[Package]:
    packages = sorted(environment.packages.items())
    return [package for name, package in packages if re.fullmatch(pattern, name)]


def _first(environment: Environment, pattern: str) -> Path | None:
    return next(iter(environment.find(pattern)), None)


def _version(packages: list[Package], stated: dict[str, object]) -> str:
    return str(stated.get("__version__") or (packages[0].version if packages else ""))


def _numbers(version: str) -> list[str]:
    return re.findall(r"^\d+(?:\.\d+)*", version)


def _constants_in(module: Path | None) -> dict[str, object]:
    """The literals that it assigns, and the items of its dictionaries. It is parsed, never run."""
    try:
        statements = ast.parse(text_of(module)).body if module else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    constants: dict[str, object] = {}
    for statement in statements:
        if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
            continue
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        value = statement.value
        with contextlib.suppress(ValueError, TypeError, IndexError):
            if isinstance(value, ast.Call | ast.Dict):  # Such as OrderedDict([("key", 1)]).
                items = value.args[0] if isinstance(value, ast.Call) else value
                constants.update(ast.literal_eval(items))
            elif isinstance(target, ast.Name):
                constants[target.id] = ast.literal_eval(value)
    return constants
