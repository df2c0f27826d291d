"""What a PyTorch extension asks of the frameworks. None is imported unless no call shows one."""

import contextlib
import ctypes
import sys
from types import SimpleNamespace
from typing import Any

Numbers = tuple[int, ...]


def usual_array() -> Any:
    """One of the kind that a function with no array among its arguments returns."""
    if torch := sys.modules.get("torch"):
        return torch.empty(0, device="cpu")
    if cupy := sys.modules.get("cupy"):
        return cupy.empty(0)
    with contextlib.suppress(ImportError):
        return __import__("numpy").empty(0)
    return None


def records_gradients() -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and bool(torch.is_grad_enabled())


def determinism() -> int:
    torch = sys.modules.get("torch")
    if torch is None or not torch.are_deterministic_algorithms_enabled():
        return 0
    return 1 if torch.is_deterministic_algorithms_warn_only_enabled() else 2


def default_dtype() -> int:
    """256 times DLPack's code, plus the bits."""
    if (torch := sys.modules.get("torch")) is None:
        return 0
    dtype = torch.get_default_dtype()
    return int(256 * (4 if dtype is torch.bfloat16 else 2) + 8 * dtype.itemsize)


def dtype_or_device(name: str) -> Any:
    if (torch := sys.modules.get("torch")) is None:
        return name
    return torch.device(name) if name.startswith(("cpu", "cuda", "meta")) else getattr(torch, name)


def rearrange(array: Any, shape: Numbers, strides: Numbers | None) -> int:
    """Changes the array itself, and returns its address."""
    if not hasattr(array, "as_strided_"):
        raise RuntimeError(
            f"only a tensor of PyTorch can be resized: pass an array of shape {shape}"
        )
    array.resize_(shape) if strides is None else array.as_strided_(shape, strides)
    return address_of(array, 0, array.get_device())


def address_of(tensor: Any, count: int, gpu: int) -> int:
    """0 unless that many bytes follow, on that GPU or with -1 on the host."""
    storage, offset = tensor.untyped_storage(), tensor.storage_offset() * tensor.element_size()
    is_there = tensor.get_device() == gpu and offset + count <= storage.nbytes()
    return int(storage.data_ptr() + offset) if is_there else 0


def bytes_at(framework: str, address: int, count: int, gpu: int | None, owner: object) -> Any:
    """An array of bytes that keeps their owner alive."""
    module = sys.modules[framework]
    if framework == "cupy":
        memory = module.cuda.UnownedMemory(address, count, owner, gpu)
        return module.ndarray(count, "u1", module.cuda.MemoryPointer(memory, 0))
    if count == 0 and framework == "torch":
        return module.empty(0, dtype=module.uint8, device="cpu" if gpu is None else f"cuda:{gpu}")
    if gpu is not None:
        interface = {"data": (address, False), "shape": (count,), "typestr": "|u1", "version": 2}
        holder = SimpleNamespace(__cuda_array_interface__=interface, owner=owner)
        return module.as_tensor(holder, device=f"cuda:{gpu}")
    buffer: Any = (ctypes.c_ubyte * count).from_address(address)
    buffer.owner = owner
    return module.frombuffer(buffer, dtype=module.uint8)


def view_of(
    framework: str,
    base: Any,
    dtype: str,
    shape: Numbers,
    strides: Numbers,
    offset: int,
    is_recorded: bool,
) -> Any:
    """The strides are in elements, and the offset in bytes from the base's first element."""
    module = sys.modules[framework]
    if framework == "torch":
        parsed = getattr(module, dtype)
        start = (base.storage_offset() * base.element_size() + offset) // parsed.itemsize
        if parsed is not base.dtype:
            return base.new_empty(0, dtype=parsed).set_(
                base.untyped_storage(), start, shape, strides
            )
        view = base.as_strided(shape, strides, start)
        return view if is_recorded else view.detach()
    parsed = module.dtype(dtype)
    steps = tuple(stride * parsed.itemsize for stride in strides)
    if framework == "cupy":
        return module.ndarray(shape, parsed, base.data + offset, steps)
    interface = {
        "data": (base.ctypes.data + offset, False),
        "shape": shape,
        "strides": steps,
        "typestr": f"|V{parsed.itemsize}",
        "version": 3,
    }
    return module.asarray(SimpleNamespace(__array_interface__=interface, base=base)).view(parsed)
