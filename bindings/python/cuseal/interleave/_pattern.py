"""A pattern at work on the caller's pictures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cuseal import _native
from cuseal._arguments import kernels, stream_for, unsigned
from cuseal._caller.errors import InvalidArgumentError, public
from cuseal._calling import on_arrays, run, stream_of
from cuseal._frameworks import as_array, gpu_of
from cuseal.typing import Input, StreamLike

LONGEST_SIDE = 16384
_SAMPLINGS = {"nearest": 0, "bilinear": 8}
_BLEND = 16


class Pattern:
    """Which view each subpixel of a panel shows. Make one with this module's functions.

    `views` is how many it takes. `size` is its panel's (width, height), or None if it suits any.
    """

    __module__ = "cuseal.interleave"
    views: int
    size: tuple[int, int] | None

    def __init__(
        self,
        views: int,
        make: Callable[[int | None], _native.InterleavePattern],
        size: tuple[int, int] | None = None,
        growth: tuple[int, int] = (1, 1),
    ) -> None:
        self.views, self.size = views, size
        self._make, self._growth = make, growth
        self._by_gpu: dict[int | None, _native.InterleavePattern] = {}

    @public
    def prepare(self, device: str = "auto") -> None:
        """Does what the first call on a device would, which for a mask blocks."""
        self._on(stream_for(device, None)._gpu)

    @public
    def panel_size(self, view_size: tuple[int, int]) -> tuple[int, int]:
        """The (width, height) of the panel for such views, where a call does not say."""
        return self.size or (view_size[0] * self._growth[0], view_size[1] * self._growth[1])

    @on_arrays
    def interleave(
        self,
        views: Input,
        size: tuple[int, int] | None = None,
        *,
        aspect: float | None = None,
        sampling: str | None = None,
        blend: bool = False,
        out: Any = None,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """The panel's picture, from a list of views or an array of (views, height, width, 3 or 4).

        size:     the panel's (width, height). By default that of `out`, or else `panel_size`.
        aspect:   the width over the height at which a view is shown, between black bars. By
                  default its own. With 0 it is stretched over the panel, as doubled stereo is.
        sampling: "nearest" or "bilinear". By default the latter, except for doubled stereo.
        blend:    mix the two views that a subpixel lies between.
        """
        if not isinstance(views, list | tuple):
            call, arrays = (
                "array_interleave_stacked",
                [_picture("interleave", "views", views, 1)],
            )
        elif len(views) == self.views:
            call = "interleave_views"
            arrays = [_picture("interleave", f"views[{i}]", view) for i, view in enumerate(views)]
        else:
            raise InvalidArgumentError(
                f"interleave: `views` has {len(views)} views, but the pattern is for {self.views}"
            )
        height, width = arrays[0].shape[-3:-1]
        if aspect is None:
            aspect = width / height if self._growth == (1, 1) else 0
        others = (*self._size_for((width, height), size, out), self._flags(sampling, blend), aspect)
        return self._run(call, arrays, others, out, stream_of(arrays[0], stream, device, threads))

    @on_arrays
    def interleave_quilt(
        self,
        quilt: Input,
        tiles: tuple[int, int],
        size: tuple[int, int] | None = None,
        *,
        aspect: float = 0,
        sampling: str | None = None,
        blend: bool = False,
        out: Any = None,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """As `interleave`, from one picture of (columns, rows) `tiles`, the first at bottom left.

        A tile's pixels need not be square, so by default it is stretched over the panel.
        """
        array = _picture("interleave_quilt", "quilt", quilt)
        height, width = array.shape[-3:-1]
        columns, rows = (unsigned("tiles", count, bits=31) for count in tiles)
        if not (1 <= columns <= width and 1 <= rows <= height):
            raise InvalidArgumentError(
                f"a quilt of {width}x{height} pixels cannot have {columns}x{rows} `tiles`"
            )
        size = self._size_for((width // columns, height // rows), size, out)
        others = (columns, rows, *size, self._flags(sampling, blend), aspect)
        stream = stream_of(array, stream, device, threads)
        return self._run("array_interleave_quilt", [array], others, out, stream)

    @on_arrays
    def eye(
        self,
        panel: Input,
        view: int,
        *,
        out: Any = None,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """What an eye at `view` would see: each subpixel becomes the nearest that shows it."""
        array = _picture("eye", "panel", panel)
        stream = stream_of(array, stream, device, threads)
        return self._run("array_interleave_eye", [array], [view], out, stream)

    def _on(self, gpu: int | None) -> _native.InterleavePattern:
        return self._by_gpu.get(gpu) or self._by_gpu.setdefault(gpu, self._make(gpu))

    def _flags(self, sampling: str | None, blend: bool) -> int:
        if sampling is None:
            sampling = "bilinear" if self._growth == (1, 1) else "nearest"
        if sampling not in _SAMPLINGS:
            raise InvalidArgumentError(
                f"`sampling` must be 'nearest' or 'bilinear', not {sampling!r}"
            )
        return _SAMPLINGS[sampling] | _BLEND * bool(blend)

    def _size_for(
        self, view_size: tuple[int, int], size: tuple[int, int] | None, out: Any
    ) -> tuple[int, int]:
        if size is None:
            has_size = len(getattr(out, "shape", ())) >= 3
            size = (out.shape[-2], out.shape[-3]) if has_size else self.panel_size(view_size)
        width, height = checked_size(size)
        if self.size and self.size != (width, height):
            raise InvalidArgumentError(
                "the panel's size is {}x{}, but the calibration is for {}x{}".format(
                    width, height, *self.size
                )
            )
        return width, height

    def _run(
        self,
        call: str,
        arrays: Sequence[Any],
        others: Sequence[object],
        out: Any,
        stream: Any,
    ) -> Any:
        gpus = [gpu_of(each) for each in (*arrays, out) if hasattr(each, "__dlpack_device__")]
        gpu = (
            next((each for each in gpus if each is not None), None)
            if stream is None
            else stream._gpu
        )
        return run(call, tuple(arrays), (self._on(gpu), *others), out, stream, None, None)


def _interleave_list(*arguments: Any, stream: Any = None) -> Any:
    """Takes each view as an argument of its own, as `run` passes them."""
    count = [type(each) for each in arguments].index(_native.InterleavePattern)
    return kernels["array_interleave_list"](arguments[:count], *arguments[count:], stream=stream)


kernels["interleave_views"] = _interleave_list


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = (unsigned("size", side) for side in size)
    if not 1 <= min(width, height) <= max(width, height) <= LONGEST_SIDE:
        raise InvalidArgumentError(
            f"the panel's size is {width}x{height}, but a side must be from 1 to {LONGEST_SIDE}"
        )
    return width, height


def _picture(function: str, name: str, value: Any, leading: int = 0) -> Any:
    array = as_array(value)
    if len(array.shape) - leading not in (3, 4) or 0 in array.shape[-3:]:
        raise InvalidArgumentError(
            f"{function}: `{name}` must have shape ([frames,] {'views, ' * leading}height, width,"
            f" 3 or 4), not {tuple(array.shape)}"
        )
    return array
