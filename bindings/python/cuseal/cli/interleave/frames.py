"""`cuseal interleave --raw`: a filter of video frames."""

import argparse
import contextlib
import itertools
import queue
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO

import cuseal
from cuseal._errors import InvalidArgumentError
from cuseal.cli.interleave.painter import Painter, Pixels
from cuseal.cli.output import replacing
from cuseal.cli.progress import progress
from cuseal.interleave._pattern import LONGEST_SIDE

# One is read and one written, while the others go up to the GPU and back on streams of their own.
_FRAMES_IN_FLIGHT = 4


def convert(options: argparse.Namespace) -> None:
    width, height = options.raw
    if [str(path) for path in options.images] not in ([], ["-"]) or sys.stdin.isatty():
        raise InvalidArgumentError("--raw reads its frames from a pipe on standard input")
    if options.output is None and sys.stdout.isatty():
        raise InvalidArgumentError("--raw writes frames: pipe them on, or name a file with -o")
    if width * height > LONGEST_SIDE**2:
        raise InvalidArgumentError(f"--raw {width}x{height} is more than 2^28 pixels")
    painter = Painter(options, options.raw)
    print("cuseal: writing rgb24 frames of {}x{}".format(*painter.size), file=sys.stderr)
    is_piped = options.output is None or str(options.output) == "-"
    with (
        contextlib.nullcontext(sys.stdout.buffer) if is_piped else replacing(options.output) as out
    ):
        _filter(options, painter, out)


def _filter(options: argparse.Namespace, painter: Painter, out: BinaryIO) -> None:
    def pinned(size: tuple[int, int]) -> Pixels:
        return cuseal.pinned_empty((size[1], size[0], 3), "uint8", options.device).numpy()

    def write(number: int, painted: Future[None], panel: Pixels) -> None:
        painted.result()
        out.write(panel.data)
        out.flush()
        show(number, None)

    buffers = [(pinned(options.raw), pinned(painter.size)) for _ in range(_FRAMES_IN_FLIGHT)]
    unwritten: queue.SimpleQueue[Future[None]] = queue.SimpleQueue()
    with (
        progress("frames") as show,
        ThreadPoolExecutor(2) as painters,
        ThreadPoolExecutor(1) as writer,
    ):
        show(0, None)
        for number, (quilt, panel) in enumerate(itertools.cycle(buffers), start=1):
            if unwritten.qsize() == len(buffers):
                unwritten.get().result()
            filled = sys.stdin.buffer.readinto(quilt.data)  # type: ignore[union-attr]
            if filled < quilt.nbytes:
                break
            painted = painters.submit(painter.paint, [quilt], panel)
            unwritten.put(writer.submit(write, number, painted, panel))
        while not unwritten.empty():
            unwritten.get().result()
    if filled > 0:
        raise InvalidArgumentError(
            f"frame {number} is cut off after {filled:,} of {quilt.nbytes:,} bytes:"
            " is the input rgb24, of {}x{}?".format(*options.raw)
        )
    if number == 1:
        raise InvalidArgumentError("standard input held no frame")
