"""A function as both frameworks want it: from arguments to new arrays, whose shapes are known."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

from cuseal._caller.errors import InvalidArgumentError, UnsupportedError, WrongTypeError
from cuseal._operators.parameters import REQUIRED, Type, signature_of

# An array whose shape it has, or a shape; and a dtype, which may be NumPy's name for one.
Like = tuple[Any, Any]


class Operation:
    def __init__(
        self,
        f: Any,
        results: Any = None,
        launch: Callable[..., Any] | None = None,
        outputs: Sequence[str | int] | None = None,
        updated: Sequence[str | int] = (),
        zeroed: bool = False,
        in_place: bool = False,
    ) -> None:
        self._f = f
        self.signature = signature = signature_of(f)
        self.name, self.results, self.launch, self.zeroed = signature.name, results, launch, zeroed
        if signature.is_kernel and not (launch or signature.launch):
            raise InvalidArgumentError(
                f"{self.name} is a kernel, so it needs `launch`: a function from the operator's"
                " arguments to (grid, block)"
            )
        if launch and not signature.is_kernel:
            raise InvalidArgumentError(f"`launch` is for a kernel, which {self.name} is not")
        parameters = signature.parameters
        written = [
            i for i, each in enumerate(parameters) if each.is_written and each.default is REQUIRED
        ]
        # The places of the arrays that the operator makes and `f` writes.
        copied = self._places_of(updated)
        chosen = [] if in_place else written if outputs is None else self._places_of(outputs)
        self.outputs = [i for i in chosen if i not in copied]
        self.inputs = [each for i, each in enumerate(parameters) if i not in self.outputs]
        self.passed = len(self.inputs)  # Any that are added are only for `results`.
        # The places among those of the arrays that `f` is given a copy of, which is a result.
        self.updated = [self.inputs.index(parameters[i]) for i in copied]
        self.mutates = in_place and any(each.is_written for each in parameters)
        # The arrays that `f` returns, which of a Python function are not known.
        self.returned = None if signature.result is None else self._arrays_in(signature.result)
        self.result_types = [parameters[i].array or {} for i in self.outputs] + (
            self.returned or []
        )
        self.count = signature.python_results or len(self.result_types) + len(self.updated)
        if self.count == 0 and not self.mutates:
            raise InvalidArgumentError(f"{self.name} neither returns an array nor writes one")

    def updating_its_outputs(self) -> "Operation":
        places = [self.signature.parameters.index(self.inputs[i]) for i in self.updated]
        return Operation(self._f, launch=self.launch, outputs=(), updated=self.outputs + places)

    def _places_of(self, outputs: Sequence[str | int]) -> list[int]:
        parameters = self.signature.parameters
        known: dict[str | int, int] = {
            key: i for i, each in enumerate(parameters) if each.is_written for key in (i, each.name)
        }
        listed = [outputs] if isinstance(outputs, str | int) else outputs
        if unknown := [each for each in listed if each not in known]:
            names = ", ".join(each.name for each in parameters if each.is_written) or "none"
            raise InvalidArgumentError(
                f"{unknown[0]!r} cannot be a result: the arrays that {self.name}"
                f" may write are: {names}"
            )
        return sorted({known[each] for each in listed})

    def _arrays_in(self, result: Type) -> list[Type]:
        if result["kind"] == "array":
            return [result]
        if result["kind"] in ("tuple", "optional"):
            return [
                each
                for item in result.get("items", [result.get("item")])
                for each in self._arrays_in(item)
            ]
        is_status = self.signature.is_plain and (
            result["kind"] == "enum" or "int" in result.get("dtype", "")
        )
        if result["kind"] == "none" or (is_status and result["kind"] != "pointer"):
            return []
        raise UnsupportedError(
            f"an operator returns only arrays, and {self.name} returns a {result['kind']}"
        )

    def launch_for(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        if self.launch is None:
            return self.signature.launch
        shape = self.launch(*arguments)
        if not isinstance(shape, tuple | list) or len(shape) not in (2, 3):
            raise WrongTypeError(
                f"`launch` must give (grid, block) or (grid, block, shared_bytes), not {shape!r}"
            )
        return (*shape, 0)[:3]

    def results_for(self, arguments: Sequence[Any]) -> list[Like]:
        """The outputs, the updated arrays, and those that are returned."""
        kinds = self.result_types if self.returned is not None else [{}] * self.count
        given = self.results(*arguments) if callable(self.results) else self.results
        listed = (
            [None] * len(kinds) if given is None else [given] if _is_one_result(given) else given
        )
        if kinds and len(listed) != len(kinds):
            raise InvalidArgumentError(
                f"`results` gives {len(listed)}, but {self.name} has {len(kinds)}. If it only reads"
                " some arrays that are not const, name the others in `outputs`. A Python function"
                " has one, unless it is annotated such as -> tuple[Tensor, Tensor]"
            )
        likes = [self._like(*each, arguments) for each in zip(listed, kinds, strict=False)]
        place = len(self.outputs)
        likes[place:place] = [(arguments[i], arguments[i].dtype) for i in self.updated]
        return likes

    def _like(self, given: Any, kind: Type, arguments: Sequence[Any]) -> Like:
        if hasattr(given, "dtype") and hasattr(given, "shape"):
            return given, given.dtype
        if _is_pair(given):
            return tuple(given[0]) if isinstance(given[0], tuple | list) else (given[0],), given[1]
        if given is not None and not _is_shape(given):
            raise WrongTypeError(
                f"`results` must give arrays, shapes or pairs of (shape, dtype), not {given!r}"
            )
        first = next((each for each in arguments if hasattr(each, "shape")), None)
        if first is None and (given is None or not kind.get("dtype")):
            raise InvalidArgumentError(
                f"{self.name} takes no array, so `results` must give (shape, dtype)"
            )
        return first if given is None else tuple(given), _dtype_of(kind, first)


def _dtype_of(kind: Type, first: Any) -> Any:
    is_complex = kind.get("lanes") == 2 and "complex" in str(getattr(first, "dtype", ""))
    return first.dtype if is_complex else kind.get("dtype") or first.dtype


def _is_extent(given: Any) -> bool:
    """An integer, or a symbol for one."""
    return isinstance(given, numbers.Integral) or type(given).__name__ in ("SymInt", "_DimExpr")


def _is_shape(given: Any) -> bool:
    return isinstance(given, tuple | list) and all(map(_is_extent, given))


def _is_pair(given: Any) -> bool:
    """Of a shape or one extent, and a dtype."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    shape, dtype = given
    is_dtype = isinstance(dtype, str | type) or type(dtype).__name__.lower().endswith("dtype")
    return is_dtype and (_is_shape(shape) or _is_extent(shape))


def _is_one_result(given: Any) -> bool:
    return not isinstance(given, tuple | list) or _is_pair(given) or _is_shape(given)
