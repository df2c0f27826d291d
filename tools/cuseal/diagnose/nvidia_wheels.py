"""NVIDIA's wheels in an environment: whether they agree with each other and with the frameworks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from cuseal.diagnose.environment import Environment, Package
from cuseal.diagnose.frameworks import Framework
from cuseal.diagnose.library_path import LibraryFinder
from cuseal.diagnose.problems import Problem
from cuseal.diagnose.releases import dotted, release_in, release_in_tag
from cuseal.diagnose.requirements import is_extra, lower_bound

# The library in each wheel. Its soname ends in the wheel's major version.
_LIBRARIES = {
    "cuda-runtime": "cudart",
    "cuda-nvrtc": "nvrtc",
    "cuda-cupti": "cupti",
    "nvjitlink": "nvJitLink",
    **{name: name for name in ("cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse")},
    "nccl": "nccl",
}
_OPTIONAL = ("cuda-cupti", "nccl", "nvjitlink")  # One GPU computes without them.
_NAME = re.compile(rf"nvidia-({'|'.join(_LIBRARIES)})(?:-cu(\d\d))?")
_FIRST_WITHOUT_SUFFIX = 13
_TOOLKIT_EXTRAS = {"cudart": "cuda-runtime", "nvrtc": "cuda-nvrtc", "cublas": "cublas"}


@dataclass(frozen=True)
class Wheel:
    package: Package
    component: str  # Such as cublas.
    cuda: int  # The major release.


@dataclass(frozen=True)
class _Wanted:
    """A framework's requirement of one of NVIDIA's wheels."""

    requirement: Requirement
    component: str
    is_extra: bool  # So the system's library may stand in for it.

    def __str__(self) -> str:
        return f"{self.requirement.name}{self.requirement.specifier}"


def nvidia_wheels_in(environment: Environment) -> list[Wheel]:
    packages = sorted(environment.packages.items())
    named = [(package, match) for name, package in packages if (match := _NAME.fullmatch(name))]
    runtime = environment.packages.get("nvidia-cuda-runtime")
    unsuffixed = (runtime and release_in(runtime.version)) or (_FIRST_WITHOUT_SUFFIX,)
    return [
        Wheel(package, match[1], int(match[2] or unsuffixed[0]))
        for package, match in named
        if not package.version.startswith("0.0")  # A placeholder, with no library.
    ]


def mixture_problems(
    wheels: Sequence[Wheel], frameworks: Sequence[Framework], environment: Environment
) -> Iterator[Problem]:
    used = {framework.cuda[0] for framework in frameworks if framework.cuda}
    if "nvidia-cuda-nvcc" in environment.packages:
        # The compiler brings a runtime of its own, to link with.
        wheels = [w for w in wheels if w.package.name != "nvidia-cuda-runtime" or w.cuda in used]
    majors = sorted({wheel.cuda for wheel in wheels})
    if len(majors) > 1:
        yield from _mixed_majors(wheels, majors, used, environment)
    for major in majors:
        yield from _old_linker({w.component: w for w in wheels if w.cuda == major}, environment)


def _mixed_majors(
    wheels: Sequence[Wheel], majors: list[int], used: set[int], environment: Environment
) -> Iterator[Problem]:
    kept = max(used.intersection(majors) or majors)
    strays = [wheel for wheel in wheels if wheel.cuda != kept]
    # Two releases of a wheel share a folder, except that CUDA 13 moved most to a new one.
    overwritten = [
        f"{wheel.package.name}=={wheel.package.version}"
        for wheel in wheels
        if wheel.cuda == kept
        and any(
            stray.component == wheel.component
            and (
                wheel.component in ("cudnn", "nccl")
                or max(kept, stray.cuda) < _FIRST_WITHOUT_SUFFIX
            )
            for stray in strays
        )
    ]
    advice = (
        f"Keep CUDA {kept}: run {environment.pip('uninstall', *(w.package.name for w in strays))}"
    )
    if overwritten:
        restore = environment.pip("install", "--force-reinstall", "--no-deps", *overwritten)
        advice += f", then {restore}, since they shared files"
    if len(used) > 1:
        advice = f"Install every framework for CUDA {kept}, or give each its own environment"
    for major in majors:
        names = ", ".join(str(wheel.package) for wheel in wheels if wheel.cuda == major)
        yield Problem(
            "toolkit-mismatch", f"of CUDA {major}: {names}", f"{advice}.", not overwritten
        )


def _old_linker(wheels: dict[str, Wheel], environment: Environment) -> Iterator[Problem]:
    """nvJitLink's symbols carry a release, so it may be later than its callers but not earlier."""
    linker = wheels.get("nvjitlink")
    if linker is None or not (has := release_in(linker.package.version)):
        return
    callers = [wheels[name] for name in ("cuda-runtime", "cusparse") if name in wheels]
    versions = {release_in(caller.package.version) or (): caller for caller in callers}
    # cuSPARSE's version follows the release only in CUDA 12.
    later = [version for version in versions if version[:1] == has[:1] and version > has]
    if later:
        wanted = f"{linker.package.name}>={dotted(max(later))},<{has[0] + 1}"
        evidence = f"{linker.package} is older than {versions[max(later)].package}"
        yield Problem("toolkit-mismatch", evidence, f"Run {environment.pip('install', wanted)}.")


def companion_problems(
    frameworks: Sequence[Framework], environment: Environment
) -> Iterator[Problem]:
    """Packages of one framework that cannot share an environment."""
    for framework in frameworks:
        builds = {release_in_tag(package.name) for package in framework.packages} - {None}
        if len(builds) > 1:
            names = " and ".join(map(str, framework.packages))
            remove = environment.pip("uninstall", *(each.name for each in framework.packages))
            advice = f"Run {remove}, then install one of them again."
            yield Problem("toolkit-mismatch", f"{names} are both installed", advice)
        if framework.cuda and [package.name for package in framework.packages] == ["torch"]:
            for package in filter(
                None, map(environment.packages.get, ("torchvision", "torchaudio"))
            ):
                cuda = release_in_tag(package.version.partition("+")[2])
                if cuda and cuda[0] != framework.cuda[0]:
                    evidence = f"{package} is for CUDA {dotted(cuda)}, unlike {framework}"
                    advice = (
                        f"Install the build of {package.name} for CUDA {dotted(framework.cuda)}."
                    )
                    yield Problem("toolkit-mismatch", evidence, advice)


def need_problems(
    framework: Framework, wheels: Sequence[Wheel], environment: Environment, finder: LibraryFinder
) -> Iterator[Problem]:
    """Libraries that the framework needs, and that are absent or of another version."""
    if framework.build != "cuda" or framework.cuda is None:
        return
    major = framework.cuda[0]
    wanted = {each.component: each for each in _wanted_by(framework, major)}
    missing: list[str] = []
    absent: list[str] = []  # All are advised, so that wheels and system libraries do not mix.
    for component, version in _needed_versions(framework, major, wanted, wheels).items():
        soname = f"lib{_LIBRARIES[component]}.so.{version}"
        of_component = [wheel for wheel in wheels if wheel.component == component]
        own = next((wheel for wheel in of_component if wheel.cuda == major), None)
        spec = str(wanted.get(component) or f"{_wheel_name(component, major)}=={version}.*")
        cause = "cudnn-mismatch" if component == "cudnn" else "toolkit-mismatch"
        advice = f"Run {environment.pip('install', spec)}."
        if own is None:
            absent.append(spec)
        if own and (release_in(own.package.version) or (version,))[0] == version:
            if component in wanted and not _satisfies(own.package, wanted[component].requirement):
                evidence = f"{framework} asks for {spec}, and {own.package} is installed"
                yield Problem(cause, evidence, advice, is_likely=True)
        elif finder.finds(soname, framework):
            continue
        elif of_component:
            has = (own or of_component[0]).package
            yield Problem(cause, f"{framework} needs {soname}, and {has} is installed", advice)
        elif component not in _OPTIONAL or not (component in wanted and wanted[component].is_extra):
            missing.append(soname)
    if missing:
        yield Problem(
            "wheel-needs-cuda-library",
            f"{framework} needs {', '.join(missing)}, in no wheel and not on the loader's path",
            f"Run {environment.pip('install', *absent)}.",
            is_likely=True,  # A program may load them by their paths.
        )


def _needed_versions(
    framework: Framework, major: int, wanted: dict[str, _Wanted], wheels: Sequence[Wheel]
) -> dict[str, int]:
    """The major version of each library, with the surer sources last."""
    versions = {}
    if wheels and all(wheel.cuda != major for wheel in wheels):
        versions = {w.component: major for w in wheels if w.component in _TOOLKIT_EXTRAS.values()}
    for component, each in wanted.items():
        if bound := lower_bound(each.requirement):
            versions[component] = bound[0]
    if framework.cudnn:
        versions["cudnn"] = framework.cudnn
    components = {library: component for component, library in _LIBRARIES.items()}
    for soname in framework.binary.needed if framework.binary else ():
        match = re.match(r"lib(\w+)\.so\.(\d\d?)\b", soname)
        if match and match[1] in components:
            versions[components[match[1]]] = int(match[2])
    return versions


def _wanted_by(framework: Framework, major: int) -> Iterator[_Wanted]:
    for requirement in framework.packages[0].requirements if framework.packages else ():
        is_optional = is_extra(requirement)
        try:
            if requirement.marker and not is_optional and not requirement.marker.evaluate():
                continue
        except (KeyError, ValueError):
            continue
        name = canonicalize_name(requirement.name)
        if (match := _NAME.fullmatch(name)) and int(match[2] or major) == major:
            yield _Wanted(requirement, match[1], is_optional)
        elif name == "cuda-toolkit":  # It only selects wheels, through its extras.
            for extra in sorted(requirement.extras.intersection(_TOOLKIT_EXTRAS)):
                component = _TOOLKIT_EXTRAS[extra]
                selected = Requirement(f"{_wheel_name(component, major)}=={major}.*")
                yield _Wanted(selected, component, is_optional)


def _wheel_name(component: str, major: int) -> str:
    has_suffix = major < _FIRST_WITHOUT_SUFFIX or component in ("cudnn", "nccl")
    return f"nvidia-{component}{f'-cu{major}' * has_suffix}"


def _satisfies(package: Package, requirement: Requirement) -> bool:
    """True where that cannot be told."""
    try:
        return requirement.specifier.contains(Version(package.version), prereleases=True)
    except InvalidVersion:
        return True
