"""A function as both frameworks want it: from arguments to new arrays, whose shapes are known."""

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
        zeroed: bool = False,
        in_place: bool = False,
    ) -> None:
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
        self.outputs = [] if in_place else written if outputs is None else self._places_of(outputs)
        self.inputs = [each for i, each in enumerate(parameters) if i not in self.outputs]
        self.passed = len(self.inputs)  # Any that are added are only for `results`.
        self.mutates = in_place and any(each.is_written for each in parameters)
        # The arrays that `f` returns, which of a Python function are not known.
        self.returned = None if signature.result is None else self._arrays_in(signature.result)
        self.result_types = [parameters[i].array or {} for i in self.outputs] + (
            self.returned or []
        )
        self.count = signature.python_results or len(self.result_types)
        if self.count == 0 and not self.mutates:
            raise InvalidArgumentError(f"{self.name} neither returns an array nor writes one")

    def _places_of(self, outputs: Sequence[str | int]) -> list[int]:
        parameters = self.signature.parameters
        known: dict[str | int, int] = {
            key: i for i, each in enumerate(parameters) if each.is_written for key in (i, each.name)
        }
        listed = [outputs] if isinstance(outputs, str | int) else outputs
        if unknown := [each for each in listed if each not in known]:
            names = ", ".join(each.name for each in parameters if each.is_written) or "none"
            raise InvalidArgumentError(
                f"`outputs` names {unknown[0]!r}, but the arrays that {self.name}"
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
        kinds = self.result_types
        if self.results is None:
            first = next((each for each in arguments if hasattr(each, "shape")), None)
            if first is None:
                raise InvalidArgumentError(f"{self.name} takes no array, so it needs `results`")
            return [(first, _dtype_of(kind, first)) for kind in kinds or [{}] * self.count]
        given = self.results(*arguments) if callable(self.results) else self.results
        likes = [_like(each) for each in ([given] if _is_one_result(given) else given)]
        if self.returned is not None and len(likes) != len(kinds):
            raise InvalidArgumentError(
                f"`results` gives {len(likes)}, but {self.name} writes or returns"
                f" {len(kinds)} arrays."
                " If it only reads some that are not const, name the others in `outputs`"
            )
        return likes


def _dtype_of(kind: Type, first: Any) -> Any:
    is_vector_of_complex = kind.get("lanes") == 2 and "complex" in str(first.dtype)
    return first.dtype if is_vector_of_complex else kind.get("dtype") or first.dtype


def _is_one_result(given: Any) -> bool:
    if not isinstance(given, tuple | list):
        return True
    return len(given) == 2 and _is_shape(given[0]) and not isinstance(given[1], tuple | list)


def _is_shape(given: Any) -> bool:
    if isinstance(given, tuple | list):
        return not any(isinstance(each, tuple | list) or hasattr(each, "ndim") for each in given)
    return not hasattr(given, "shape")


def _like(given: Any) -> Like:
    if hasattr(given, "shape") and hasattr(given, "dtype"):
        return given, given.dtype
    if not isinstance(given, tuple | list) or len(given) != 2 or not _is_shape(given[0]):
        raise WrongTypeError(
            f"`results` must give arrays or pairs of (shape, dtype), not {given!r}"
        )
    return tuple(given[0]) if isinstance(given[0], tuple | list) else (given[0],), given[1]
