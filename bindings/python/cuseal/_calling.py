"""How a public function calls its kernel: where it runs, and what becomes of odd arguments."""

from __future__ import annotations

from cuseal._arguments import kernels, stream_for
from cuseal._caller import extension
from cuseal._caller.array import Array
from cuseal._caller.errors import (
    InvalidArgumentError,
    UnsupportedError,
    WrongTypeError,
    named_as,
    public,
)
from cuseal._frameworks import (
    as_array,
    framework_of,
    gpu_of,
    is_numpy,
    is_traced_by_jax,
    is_traced_by_torch,
    to_kind_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

_OPERATORS = tuple(
    f"array_{each}"
    for each in ("sort", "argsort", "sort_pairs", "topk", "scan", "reduce", "fft", "fftn")
)


class _WrongDtypeError(WrongTypeError, InvalidArgumentError):
    """NumPy raises a TypeError for a dtype that a function does not take."""


def on_arrays(function: Function) -> Function:
    """As `public`, for a function that may also have a framework work on its arrays.

    Those steps run on the framework's current stream, and the kernel on the one that `stream`
    names. Each of the two streams waits for the other, so the whole call is in order on both.
    """

    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        if keywords.get("stream") is None:
            return function(*arguments, **keywords)
        return _between_streams(
            function.__name__,
            [*arguments, *keywords.values()],
            keywords["stream"],
            lambda stream: function(*arguments, **keywords | {"stream": stream}),
        )

    return public(named_as(function, wrapper))


def run(
    name: str,
    arrays: tuple[Any, ...],
    others: tuple[object, ...],
    out: Any,
    stream: Any,
    device: object,
    threads: int | None,
    widens: bool = False,
) -> Any:
    """Calls a function of results.h, which takes the arrays, then the others, and then any `out`.

    `widens` says that JAX's own function would give 32 bits where this gives 64.
    """
    if stream is None and device is None and (threads is None or is_numpy(arrays[0])):
        try:
            kernel = kernels[name] if threads is None else _on_threads(kernels[name], threads)
            if out is not None:
                kernel(*arrays, *others, out)
                return out
            result = kernel(*arrays + others)
            if type(result) is not Array:
                return result
        except (InvalidArgumentError, WrongTypeError):
            pass  # It has written nothing. A usual call pays nothing for the conversions below.
        else:
            return adopted(result, arrays[0], widens)
    return _run_slowly(name, arrays, others, out, stream, device, threads, widens)


def _on_threads(kernel: Callable[..., Any], threads: int) -> Callable[..., Any]:
    return lambda *arguments: kernel(*arguments, stream=stream_for("cpu", threads))


def _run_slowly(
    name: str,
    arrays: tuple[Any, ...],
    others: tuple[object, ...],
    out: Any,
    stream: Any,
    device: object,
    threads: int | None,
    widens: bool = False,
) -> Any:
    """`run` where the arguments need converting, or where the kernel is an operator of a trace."""
    has_operator = name in _OPERATORS and stream is None and device is None and threads is None
    if any(is_traced_by_jax(each) for each in arrays):
        if not has_operator or out is not None:
            raise UnsupportedError(
                "JAX can trace only sorts, scans, reductions and FFTs, with no `out`, `stream`,"
                " `device` or `threads`"
            )
        from cuseal._operators import own_jax

        return own_jax.call(name, arrays, others)
    if has_operator and is_traced_by_torch(arrays[0]):
        from cuseal._operators import own_torch

        return own_torch.call(name, arrays, others, out)
    rest = (kernels[name], arrays, others, out, widens, device, threads)
    return _between_streams(name, [*arrays, out], stream, _convert_and_run, *rest)


# torch.compile traces this in its place, so a usual call does not ask whether it is compiled.
vars(run)["_torchdynamo_inline"] = _run_slowly


def _convert_and_run(
    stream: Any,
    kernel: Callable[..., Any],
    given: tuple[Any, ...],
    others: tuple[object, ...],
    out: Any,
    widens: bool,
    device: object,
    threads: int | None,
) -> Any:
    first = _plain(as_array(given[0]))
    arrays = [None if each is None else _plain(as_array(each)) for each in given[1:]]
    written = [] if out is None else [_plain(out) if _is_strided(out) else out]
    stream = stream_of(first, stream, device, threads)
    try:
        result = kernel(first, *arrays, *others, *written, stream=stream)
    except InvalidArgumentError as refusal:
        raise _as_numpy_would(refusal) from None
    if out is None:
        return adopted(result, first, widens) if type(result) is Array else result
    if written[0] is not out:
        out[...] = written[0]
    return out


@public
def adopted(result: Array, source: Any, widens: bool) -> Any:
    return to_kind_of(result, as_array(source), widens)


def _is_strided(out: Any) -> bool:
    """Such as a field of a record or the .imag of a conjugate, which may need a stand-in."""
    return _is_array(out) and not framework_of(type(out)).is_contiguous(out)


def _plain(array: Any) -> Any:
    return framework_of(type(array)).plain(array)


def _as_numpy_would(refusal: Exception) -> Exception:
    import re

    if found := re.search(r"(`\w+`) names axis (\S+), but `\w+` has (\d+)", str(refusal)):
        from numpy.exceptions import AxisError

        return AxisError(int(found[2]), int(found[3]), found[1])
    return _WrongDtypeError(str(refusal)) if "` must hold " in str(refusal) else refusal


def stream_of(array: Any, stream: Any, device: object, threads: int | None) -> Any:
    """What `stream`, `device` and `threads` ask for, or None to run where the arrays live."""
    if device is None and threads is None:
        return stream
    if stream is not None:
        raise InvalidArgumentError(
            "`stream` says where to run, so leave out `device` and `threads`"
        )
    gpu = gpu_of(array) if _is_array(array) else None
    if gpu is None:
        return stream_for(device or "cpu", threads)
    if device is not None and str(device) not in ("auto", "cuda", f"cuda:{gpu}"):
        raise InvalidArgumentError(f"`device` is {device}, but the array is on cuda:{gpu}")
    return None


@public
def _between_streams(
    name: str, values: Iterable[Any], given: Any, call: Callable[..., Any], *rest: Any
) -> Any:
    """Gives call(stream, *rest), in order with the current streams of the arrays among `values`."""
    if given is None or type(given) is extension.Stream:  # Or an outer call has seen to it.
        return call(given, *rest)
    arrays = _arrays_among(values)
    gpus = [gpu_of(array) for array in arrays]
    first_gpu = next((gpu for gpu in gpus if gpu is not None), None)
    stream = extension.borrowed_stream(name, given, first_gpu)
    currents = [
        None if gpu is None else extension.current_stream_for(array, gpu)
        for array, gpu in zip(arrays, gpus, strict=True)
    ]
    others = [current for current in currents if current is not None]
    if stream.is_capturing and not all(other.is_capturing for other in others):
        raise InvalidArgumentError(
            "`stream` is capturing a graph, so it must be the current stream of the framework"
        )
    for other in others:
        stream._wait_for(other)
        other._wait_for(stream)
    is_queue = isinstance(given, extension.Stream)
    # Such an array is read on the host, or on streams that we cannot order. Our own know a queue.
    if any(
        current is None and not (is_queue and isinstance(array, extension.Memory))
        for array, current in zip(arrays, currents, strict=True)
    ):
        stream.synchronize()
    result = call(stream, *rest)
    for other in others:
        stream._wait_for(other)
    return result


def _arrays_among(values: Iterable[Any]) -> list[Any]:
    arrays = []
    for value in values:
        if _is_array(value):
            arrays.append(value)
        elif isinstance(value, list | tuple) and value and _is_array(value[0]):
            arrays += filter(_is_array, value)
    return arrays


def _is_array(value: object) -> bool:
    return hasattr(type(value), "__dlpack_device__")
