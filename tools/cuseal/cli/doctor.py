"""`cuseal doctor`."""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

from cuseal.cli.report import add_json_flag, refuse, report
from cuseal.diagnose.findings import UnusableInputError

_WITHOUT_A_GPU = (
    "With no GPU, every function still runs on the CPU, and `cuseal build`, `explain` and `check` "
    "work as ever."
)
_WITHOUT_THE_LIBRARY = "cuseal's own library did not load. `explain` and `check` work without it."
_BUILDS = {
    "cpu": "a CPU build",
    "rocm": "built for ROCm",
    "xpu": "built for Intel's GPUs",
    "cuda": "built for CUDA, of a release that it does not record",
    "unknown": "of a build that it does not record",
}


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("doctor", help="examine this machine and a Python environment")
    parser.add_argument(
        "--python", help="the interpreter, or the environment's folder; by default this one"
    )
    add_json_flag(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    from cuseal.diagnose.doctor import examine

    try:
        facts, findings = examine(options.python)
    except UnusableInputError as error:
        return refuse(str(error))
    machine = _summary(facts) if facts["library"] else [_WITHOUT_THE_LIBRARY]
    summary = [*machine, "", *_python_summary(facts["python"]), ""]
    return report(options, findings, facts, summary, [f"Next: {facts['next']}"])


def _size(size: int | None) -> str:
    if size is None:
        return "unlimited"
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.3g} MiB"


def _cuda(version: tuple[int, int] | None) -> str:
    return "CUDA {}.{}".format(*version) if version else "no CUDA"


def _summary(facts: dict[str, Any]) -> Iterator[str]:
    library, driver, toolkit, cpu = (facts[key] for key in ("library", "driver", "toolkit", "cpu"))
    verdicts = {True: "the test kernel is right", False: "the test kernel FAILED"}
    rows = {
        "cuseal": f"{library['version']}, with {_cuda(library['cuda_version'])} "
        + " ".join(library["architectures"]),
        "driver": driver and f"{driver['path']}, for {_cuda(driver['cuda_version'])}",
    }
    if module := facts["driver_versions"]["module"]:
        rows["module"] = module
    rows["toolkit"] = toolkit and "{nvcc}, CUDA {version}".format(**toolkit)
    if facts["gpus"] and not facts["devices"]:
        rows["GPUs"] = f"{' '.join(facts['gpus'])}, of no use to this build of cuseal"
    for gpu in facts["devices"]:
        verdict = verdicts[gpu["works"]] if gpu["has_code"] else "this build has no code for it"
        major, minor = gpu["compute_capability"]
        rows[f"cuda:{gpu['id']}"] = (
            f"{gpu['name']}, sm_{major}{minor}, {_size(gpu['total_memory'])}: {verdict}"
        )
    rows |= {
        "cpu": "{threads} threads, {vector_bits}-bit vectors: ".format(**cpu)
        + verdicts[cpu["works"]],
        "/dev/shm": f"{_size(facts['shared_memory_free'])} free for named shared memory",
        "memlock": _size(facts["locked_memory_limit"]),
    }
    yield from (f"{label:<9} {value or 'none'}" for label, value in rows.items())
    if not any(gpu["works"] for gpu in facts["devices"]):
        yield from ("", _WITHOUT_A_GPU)


def _python_summary(python: dict[str, Any]) -> Iterator[str]:
    yield f"Python {python['version']}, {python['executable']}"
    for framework in python["frameworks"]:
        cuda = framework["cuda"]
        build = f"built for CUDA {cuda}" if cuda else _BUILDS[framework["build"]]
        yield f"  {framework['name']:<13} {framework['version']}, {build}{_verdict(framework)}"
    if not python["frameworks"]:
        yield "  It has none of PyTorch, JAX, CuPy, TensorFlow and ONNX Runtime."
    if majors := [wheel["cuda"] for wheel in python["nvidia_wheels"]]:
        counts = (f"{majors.count(major)} of CUDA {major}" for major in sorted(set(majors)))
        yield f"  NVIDIA wheels {', '.join(counts)}"
    for shadow in python["shadowed"]:
        if shadow["wins"] is False:
            yield f"  {shadow['library']} is on LD_LIBRARY_PATH, but an RPATH prefers the wheel's."


def _verdict(framework: dict[str, Any]) -> str:
    if framework["build"] != "cuda":
        return ""
    if framework["causes"]:
        modal = "cannot" if framework["runs_on_gpu"] is False else "may not"
        return f": it {modal} use the GPU ({', '.join(framework['causes'])})"
    verdicts = {True: ": this driver and GPU can run it", False: ": no GPU is available", None: ""}
    return verdicts[framework["runs_on_gpu"]]
