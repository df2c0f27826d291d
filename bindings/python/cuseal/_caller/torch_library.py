"""Puts what TORCH_LIBRARY defines under torch.ops."""

import importlib.util
from collections.abc import Callable, Sequence
from typing import Any

Function = Callable[..., Any]

# By the operator's name and a dispatch key, or "" for its schema. PyTorch forgets what they have
# registered when they are destroyed.
_libraries: dict[tuple[str, str], Any] = {}


def register(functions: dict[str, Function], placements: Sequence[tuple[str, str, str]]) -> None:
    """Without PyTorch, the operators are only functions of the module."""
    if importlib.util.find_spec("torch") is None:
        return
    torch = importlib.import_module("torch")

    def new_library(name: str, key: str) -> Any:
        # An extension that has been edited and loaded again replaces what it had.
        if earlier := _libraries.get((name, key)):
            earlier._destroy()
        _libraries[name, key] = torch.library.Library(name.partition("::")[0], "FRAGMENT")
        return _libraries[name, key]

    for role, path, value in placements:
        name, _, key = path.partition(" ")
        own_name = name.partition("::")[2]
        if role == "operator":
            tags = [tag for each, of, tag in placements if (each, of) == ("tag", name)]
            known = tuple(getattr(torch.Tag, tag) for tag in tags if hasattr(torch.Tag, tag))
            new_library(name, "").define(own_name + value, tags=known)
        elif role == "kernel":
            kernel = _with_defaults(torch, name, functions[value])
            new_library(name, key).impl(
                own_name, _on_stand_ins(torch, kernel) if key == "Meta" else kernel, key
            )


def _with_defaults(torch: Any, name: str, function: Function) -> Function:
    """The dispatcher leaves out the arguments that have their defaults."""
    qualified, _, overload = name.partition(".")
    try:
        parameters = torch._C._get_schema(qualified, overload).arguments
    except RuntimeError:  # Python or another library is yet to define it.
        return function
    defaults = [(each.name, each.default_value) for each in parameters]
    if not any(each.has_default_value() for each in parameters):
        return function
    return lambda *given, **named: function(
        *given, *(named.get(*each) for each in defaults[len(given) :])
    )


def _on_stand_ins(torch: Any, kernel: Function) -> Function:
    """A kernel of the key Meta gets tensors on the CPU, whose memory it never touches."""

    def moved(value: Any, device: str) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(moved(each, device) for each in value)
        if not isinstance(value, torch.Tensor):
            return value
        shape, strides = ([*map(int, numbers)] for numbers in (value.shape, value.stride()))
        return torch.empty_strided(shape, strides, dtype=value.dtype, device=device)

    def run(*given: Any, **named: Any) -> Any:
        from torch.utils._python_dispatch import _disable_current_modes

        with _disable_current_modes():
            result = kernel(
                *moved(given, "cpu"), **{name: moved(each, "cpu") for name, each in named.items()}
            )
        return moved(result, "meta")

    return run
