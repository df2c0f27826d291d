"""Python's public names, with their parameters and defaults."""

import importlib
import inspect
import re

import cuseal
from support.surface import line

MODULES = [
    "cuseal",
    "cuseal.cpp_extension",
    "cuseal.fft",
    "cuseal.interleave",
    "cuseal.plot",
    "cuseal.typing",
]


def names():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from _object(f"{module.__name__}.{name}", getattr(module, name))
    yield line("cuseal.typing.Place", *cuseal.typing.Place.__annotations__)
    yield line("cuseal.Error", *cuseal.Error.__annotations__)
    for function in ("build_info", "cpu_info"):
        yield line(f"cuseal.{function}()", *getattr(cuseal, function)())


def _object(name, value):
    if name.startswith("cuseal.typing") or not (callable(value) or isinstance(value, int)):
        yield name
    elif isinstance(value, int):
        yield line(name, str(value))
    elif not inspect.isclass(value):
        yield line(name, *_parameters(value))
    elif issubclass(value, Exception):
        yield line(name, *(f"is {base.__name__}" for base in value.__mro__[1:-3]))
    else:
        # Users get a Pattern from a function, and never make one.
        is_made = inspect.isfunction(value.__init__) and value.__name__ != "Pattern"
        yield line(name, *_parameters(value) if is_made else ())
        fields = dict.fromkeys(inspect.get_annotations(value))
        members = {member: getattr(value, member) for member in vars(value)}
        protocols = "__(array|call|dlpack|dlpack_device|enter|getitem|len)__"
        for member, each in (members | fields).items():
            if not member.startswith("_"):
                yield from _object(f"{name}.{member}", each)
            elif re.fullmatch(protocols, member):
                yield line(
                    f"{name}.{member}", *_parameters(each) if inspect.isfunction(each) else ()
                )


def _parameters(function):
    if not (
        inspect.isfunction(getattr(function, "__func__", function)) or inspect.isclass(function)
    ):
        # pybind11 gives a signature only in the docstring.
        arguments = re.findall(r"(\w+): ", re.search(r"\((?!\*args).*\)", function.__doc__)[0])
        return [f"({', '.join(arguments)})"]
    required, optional = [], []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        spelled = str(each.replace(annotation=each.empty))
        if each.default is each.empty and each.kind != each.VAR_KEYWORD:
            required.append("*, " * (each.kind == each.KEYWORD_ONLY) + spelled)
            continue
        # Callers may rely on its place, and on its keyword.
        if each.kind < each.KEYWORD_ONLY:
            optional.append(f"{place}: {spelled}" + ", /" * (each.kind == each.POSITIONAL_ONLY))
        if each.kind not in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL):
            optional.append(spelled)
    return [f"({', '.join(required)})", *optional]
