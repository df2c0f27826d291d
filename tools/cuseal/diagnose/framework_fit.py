"""Whether this driver and these GPUs can run a framework, and what to install if they cannot."""

from collections.abc import Iterator

from cuseal.diagnose import releases
from cuseal.diagnose.coverage import listed
from cuseal.diagnose.environment import Environment
from cuseal.diagnose.fatbin import Code, Kind
from cuseal.diagnose.frameworks import CUPY, JAX, ONNX_RUNTIME, PYTORCH, TENSORFLOW, Framework
from cuseal.diagnose.machine import Machine
from cuseal.diagnose.problems import Problem
from cuseal.diagnose.releases import Release, dotted, drivers_from

_MAJORS = (13, 12, 11)  # Those for which the frameworks have wheels.
_COMPILE_AS_THEY_RUN = (JAX, CUPY)
_CONDA_NAMES = {
    PYTORCH: "pytorch",
    JAX: "jaxlib",
    CUPY: "cupy",
    TENSORFLOW: "tensorflow",
    ONNX_RUNTIME: "onnxruntime",
}


def fit_problems(
    framework: Framework, environment: Environment, machine: Machine
) -> Iterator[Problem]:
    driver, cuda = machine.driver, framework.cuda
    install = _installation(framework, environment, machine)
    otherwise = f", or {install}" if install else ""
    instead = f"{install[:1].upper()}{install[1:]}."
    if not install:
        instead = f"Install a build of {framework.name} for this GPU, and a driver that serves it."
    if framework.build == "cpu" and machine.gpus:
        reason = f"runs on the CPU: {framework.why_cpu}" if framework.why_cpu else "is a CPU build"
        yield Problem("cpu-only-build", f"{framework} {reason}", instead)
    if framework.build != "cuda" or cuda is None or driver is None:
        return
    built = f"{framework} was built for CUDA {dotted(cuda)}"
    if driver.cuda < (oldest := releases.oldest_driver_for_runtime(cuda)):
        evidence = f"{built}, and this machine has {driver}"
        if any(cuda[0] > (releases.last_major_for(gpu) or cuda[0]) for gpu in machine.gpus):
            yield Problem("driver-too-old", evidence, instead)  # A later driver would not do.
        else:
            yield Problem("driver-too-old", evidence, f"Install {drivers_from(oldest)}{otherwise}.")
        return
    for gpu in dict.fromkeys(machine.gpus):
        code = _code_of(framework)
        fitting = [oldest for each, oldest in code.items() if each.serves(gpu)]
        last_major = releases.last_major_for(gpu)
        if driver.cuda < (first := releases.first_release_for(gpu)):
            evidence = f"sm_{gpu} needs {drivers_from(first)}, not {driver}"
            yield Problem("driver-too-old", evidence, f"Install {drivers_from(first)}.")
        if fitting and driver.cuda < min(fitting):
            update = f"Install {drivers_from(min(fitting))}."
            if any(each.serves(gpu) and each.kind is Kind.MACHINE_CODE for each in code):
                evidence = f"{built}, and {driver} cannot unpack its code"
                yield Problem("driver-too-old", evidence, update)
            else:
                evidence = f"{built}, has only PTX for sm_{gpu}, and {driver} cannot compile that"
                yield Problem("ptx-too-new", evidence, update)
        elif code and not fitting:
            yield Problem("no-kernel-image", f"{built}, with {listed(code)}: not sm_{gpu}", instead)
        elif not code and last_major and cuda[0] > last_major:
            yield Problem("no-kernel-image", f"{built}, which has dropped sm_{gpu}", instead)
        elif not code and _usually_lacks(framework, cuda, gpu):
            evidence = f"{built}, and such builds have no code for sm_{gpu}"
            yield Problem("no-kernel-image", evidence, instead, is_likely=True)


def _code_of(framework: Framework) -> dict[Code, Release]:
    """Each with the oldest driver that loads it. A framework picks among its parts as it runs."""
    if framework.stated_code:
        compiler = (framework.cuda or ())[:2]
        return {each: compiler if each.kind is Kind.PTX else () for each in framework.stated_code}
    parts = framework.binary.device_code.parts if framework.binary else []
    return {
        code: oldest
        for part in parts
        for code, oldest in part.fat_binary.oldest_drivers.items()
        if code.kind is not Kind.LTO_IR
    }


def _usually_lacks(framework: Framework, cuda: Release, gpu: int) -> bool:
    """For a build whose code cannot be read."""
    if framework.name in (*_COMPILE_AS_THEY_RUN, TENSORFLOW):  # TensorFlow always has PTX.
        return False
    if framework.name == PYTORCH and cuda >= (12, 8) and gpu < 70:
        return True
    # Machine code serves the later GPUs of its generation.
    return cuda < releases.first_release_for(gpu // 10 * 10)[: len(cuda)]


def _installation(framework: Framework, environment: Environment, machine: Machine) -> str:
    """How to get a build that suits the machine, as a clause. Empty if there is none."""
    if machine.driver is None:
        return ""
    limits = [machine.driver.cuda[0], *filter(None, map(releases.last_major_for, machine.gpus))]
    major = next((each for each in _MAJORS if each <= min(limits)), None)
    if major is None:
        return ""
    # TensorFlow's wheels stop at CUDA 12.
    major = min(major, 12) if framework.name == TENSORFLOW else major
    is_blackwell = any(gpu >= 100 for gpu in machine.gpus)
    cuda = "12.8" if major == 12 and is_blackwell else str(major)
    installed = [package.name for package in framework.packages]
    remove = f"run {environment.pip('uninstall', *installed)}, then" if installed else "run"

    if (conda_name := _CONDA_NAMES[framework.name]) in environment.conda_packages:
        build = "" if framework.name == CUPY else "=*=*cuda*"
        return f"run `conda install '{conda_name}{build}' cuda-version={cuda}`"
    if framework.name == PYTORCH:
        tag = {11: "cu118", 12: "cu128" if is_blackwell else "cu126", 13: "cu130"}[major]
        return (
            f"replace {framework} with a {tag} build (CUDA {tag[2:4]}.{tag[4]}), from the package "
            "index that PyTorch keeps for that"
        )
    if framework.name == JAX:
        wanted = "jax[cuda11_pip]==0.4.25" if major == 11 else f"jax[cuda{major}]"
        is_other_plugin = framework.cuda and framework.cuda[0] != major and installed != ["jaxlib"]
        return f"{remove if is_other_plugin else 'run'} {environment.pip('install', '-U', wanted)}"
    if framework.name == CUPY:
        return f"{remove} {environment.pip('install', f'cupy-cuda{major}x')}"
    if framework.name == TENSORFLOW:
        wanted = f"tensorflow[and-cuda]{'==2.14.*' * (major == 11)}"
        return f"{remove} {environment.pip('install', wanted)}"
    return f"{remove} install a build of onnxruntime-gpu for CUDA {cuda}"
