"""Plain CUDA, from an edit to an operator and a wheel.

Usage: plain.py [edit|launch|torch|jax|wheel]...
"""

import importlib
import importlib.util
import itertools
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sealing import GPUS, SOURCES, plain, with_tvm
from timing import report, seconds_per_call

import cuseal

KERNEL = """extern "C" __global__ void add(const float* x, const float* y, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[i] + y[i];
}
"""
DEVICE = "cuda" if GPUS else "cpu"


def edit(folder: Path) -> None:
    edits = (
        f'{KERNEL}extern "C" int edit() {{ return {number}; }}' for number in itertools.count()
    )

    def with_nvcc() -> None:
        (folder / "edited.cu").write_text(next(edits))
        plain(folder, folder / "edited.cu")

    def ours() -> None:
        library = cuseal.compile(next(edits))
        library.add[1, 1](None, None, None, 0) if GPUS else library.edit()

    report(
        "From an edit to a call", seconds_per_call({"cuseal": ours, "nvcc -shared": with_nvcc}), "s"
    )

    cuseal.compile(KERNEL)
    program = (
        "import sys, time; started = time.perf_counter(); import cuseal;"
        "cuseal.compile(sys.argv[1]); print(time.perf_counter() - started)"
    )
    seconds = sorted(
        float(subprocess.check_output([sys.executable, "-c", program, KERNEL])) for _ in range(7)
    )
    report("The same source in a new process", {"import and compile": seconds[3]}, "ms")


def launch(_: Path) -> None:
    if not GPUS:
        return
    cupy, torch = map(importlib.import_module, ("cupy", "torch"))
    ours, theirs = cuseal.compile(KERNEL).add, cupy.RawKernel(KERNEL, "add")
    x, y, out = cupy.ones((3, 16), "f4")
    tensors, count = tuple(torch.ones(3, 16, device="cuda")), np.int32(16)
    contenders: dict[str, Any] = {
        "cuseal": lambda: ours[1, 32](x, y, out, 16),
        "with PyTorch's tensors": lambda: ours[1, 32](*tensors, 16),
        "RawKernel": lambda: theirs((1,), (32,), (x, y, out, count)),
    }
    seconds = seconds_per_call(contenders, calls=1000, rounds=41, wait=torch.cuda.synchronize)
    report("Launching a kernel with three arrays", seconds, "us")


def torch(_: Path) -> None:
    torch = importlib.import_module("torch")
    add = cuseal.compile(SOURCES / "add_cuseal.cu").add

    def by_hand(x: Any, y: Any) -> Any:
        out = x.new_empty(x.shape)
        add(x.contiguous(), y.contiguous(), out)
        return out

    def backward(grad: Any, *_: Any) -> Any:
        return grad, grad

    def save(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(*inputs)

    schema = "(Tensor x, Tensor y) -> Tensor"
    custom = torch.library.custom_op("bench::add", by_hand, mutates_args=(), schema=schema)
    custom.register_autograd(lambda _, grad: backward(grad), setup_context=save)
    library = torch.library.Library("bench", "FRAGMENT")
    library.define(f"bare{schema}")
    library.impl("bare", by_hand, "CompositeExplicitAutograd")
    torch.library.register_autograd(
        "bench::bare", lambda _, grad: backward(grad), setup_context=save, lib=library
    )
    operators = {
        "torch_op": cuseal.torch_op(add, backward=backward),
        "custom_op": custom,
        "Library.impl": torch.ops.bench.bare.default,
    }
    for needs_gradient in (False, True):
        x = torch.ones(16, device=DEVICE, requires_grad=needs_gradient)
        contenders = {name: partial(operator, x, x) for name, operator in operators.items()}
        wait = torch.cuda.synchronize if GPUS else lambda: None
        seconds = seconds_per_call(contenders, calls=500, rounds=21, wait=wait)
        report(f"An operator's call{', recorded' * needs_gradient}", seconds, "us")


def jax(folder: Path) -> None:
    jax = importlib.import_module("jax")
    x = jax.numpy.ones(16, "f4")
    operators = {"jax_op": cuseal.jax_op(cuseal.compile(SOURCES / "add_cuseal.cu").add)}
    if importlib.util.find_spec("jax_tvm_ffi"):
        register = importlib.import_module("jax_tvm_ffi").register_ffi_target
        register("bench.add", with_tvm(folder).add, platform="gpu" if GPUS else "cpu")
        operators["jax-tvm-ffi"] = jax.ffi.ffi_call(
            "bench.add", jax.ShapeDtypeStruct(x.shape, x.dtype)
        )

    def chain(operator: Any, count: int, x: Any) -> Any:
        for _ in range(count):
            x = operator(x, x)
        return x

    for count in (1, 100):
        compiled = {name: jax.jit(partial(chain, each, count)) for name, each in operators.items()}
        contenders = {
            name: partial(lambda f: f(x).block_until_ready(), f) for name, f in compiled.items()
        }
        report(f"{count} under jit", seconds_per_call(contenders, calls=100, rounds=21), "us")


def wheel(folder: Path) -> None:
    (folder / "add.cu").write_text(KERNEL)
    command = [
        sys.executable,
        "-m",
        "cuseal",
        "wheel",
        "add.cu",
        "--name",
        "add",
        "--kernel",
        "add",
    ]
    environment = {name: value for name, value in os.environ.items() if name != "CUDAARCHS"}
    path = subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()
    print(f"The wheel of one kernel, for every GPU: {(folder / path).stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ |= {"XDG_CACHE_HOME": temporary, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
        os.environ.pop("CUDAARCHS", None)
        for part in (edit, launch, torch, jax, wheel):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(temporary))
