"""Interleaving beside torch.gather on a GPU, and beside NumPy on two CPU cores."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import numpy.typing as npt
from timing import report, seconds_per_call

import cuseal
from cuseal import interleave

HAS_GPU = bool(cuseal.devices())
torch: Any = importlib.import_module("torch") if HAS_GPU else None
PORTRAIT = interleave.looking_glass(
    48, interleave.Calibration(1536, 2048, pitch=52.56, slope=-7.142, center=0.4735, dpi=324)
)
TILES = (8, 6)
QUILT = np.random.default_rng(0).integers(0, 256, (3360, 3360, 3), np.uint8)
Pixels = npt.NDArray[np.uint8]


def view_numbers(pattern: interleave.Pattern, size: tuple[int, int] | None = None) -> Any:
    flat = np.arange(pattern.views, dtype=np.uint8).repeat(3).reshape(-1, 1, 1, 3)
    return pattern.interleave(flat, size, aspect=0)


def seven_views() -> None:
    pattern = interleave.seven_views()
    views = torch.randint(256, (7, 4320, 7680, 3), dtype=torch.uint8, device="cuda")
    index = torch.from_numpy(view_numbers(pattern, (7680, 4320))).cuda().long()[None]
    ours, theirs = torch.empty_like(views[0]), torch.empty_like(views[:1])
    half, other_half = torch.empty(2, 4 * ours.numel(), dtype=torch.uint8, device="cuda")
    contenders = {
        "cuseal": partial(pattern.interleave, views, out=ours),
        "torch.gather": partial(torch.gather, views, 0, index, out=theirs),
        "a copy with as much traffic": partial(half.copy_, other_half),
    }
    seconds = seconds_per_call(contenders, calls=20, wait=torch.cuda.synchronize)
    assert torch.equal(ours, theirs[0])
    report("seven views of 7680x4320", seconds, "ms")


def quilt_on_gpu() -> None:
    quilt = torch.from_numpy(QUILT).cuda()
    out = torch.empty(2048, 1536, 3, dtype=torch.uint8, device="cuda")
    pinned, pinned_out = (cuseal.pinned_empty(a.shape, "uint8") for a in (quilt, out))
    cuseal.copy(QUILT, pinned)
    paint = partial(PORTRAIT.interleave_quilt, tiles=TILES)
    contenders = {
        "in device memory": partial(paint, quilt, out=out),
        "from and to pinned memory": partial(paint, pinned, out=pinned_out, device="cuda"),
    }
    seconds = seconds_per_call(contenders, calls=50, wait=torch.cuda.synchronize)
    assert np.array_equal(pinned_out.numpy(), paint(QUILT))
    report("a quilt to a Portrait, bilinear, on the GPU", seconds, "ms")


def numpy_painter() -> Callable[[Pixels], Pixels]:
    """Its indices and weights are ready, as our pattern is."""

    def taps(pixels: int, texels: int) -> tuple[Any, Any]:
        position = ((np.arange(pixels) + 0.5) * texels / pixels - 0.5).clip(0, texels - 1)
        near = np.minimum(position.astype(np.intp), texels - 2)
        return near, (position - near).astype(np.float32)

    (column, right), (row, down) = taps(1536, 420), taps(2048, 560)
    tile_row, tile_column = np.divmod(view_numbers(PORTRAIT).astype(np.intp), 8)
    top = (5 - tile_row) * 560 + row[:, None, None]
    index = (top * 3360 + tile_column * 420 + column[:, None]) * 3 + np.arange(3)
    right, down = right.repeat(3).reshape(-1, 3), down[:, None, None]

    def paint(quilt: Pixels) -> Pixels:
        a, b, c, d = (quilt.ravel()[step:].take(index) for step in (0, 3, 10080, 10083))
        upper, lower = a * (1 - right) + b * right, c * (1 - right) + d * right
        panel: Pixels = (upper + (lower - upper) * down + 0.5).astype(np.uint8)
        return panel

    return paint


def quilt_on_cpu() -> None:
    ours = partial(PORTRAIT.interleave_quilt, QUILT, TILES, threads=2)
    theirs = partial(numpy_painter(), QUILT)
    assert abs(ours().astype(int) - theirs()).max() <= 1
    seconds = seconds_per_call({"cuseal": ours, "NumPy": theirs}, rounds=11)
    report("a quilt to a Portrait, bilinear, on two CPU cores", seconds, "ms")


if __name__ == "__main__":
    for part in [seven_views, quilt_on_gpu] * HAS_GPU + [quilt_on_cpu]:
        part()
