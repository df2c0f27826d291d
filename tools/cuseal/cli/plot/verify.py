"""`cuseal plot verify`."""

import argparse
from pathlib import Path
from typing import Any

from cuseal import InvalidArgumentError, plot
from cuseal._terminal import printable
from cuseal.cli.plot.file_errors import FILE_ERRORS
from cuseal.cli.plot.resources import advising_on_memory, resources_of
from cuseal.cli.progress import progress
from cuseal.cli.report import warn


def run(options: argparse.Namespace) -> int:
    """A file that cannot be read is named and passed over, so that the others are still checked."""
    if options.sample == 0:
        raise InvalidArgumentError("--sample must be positive; --all checks every nonce")
    sample = None if options.all else options.sample
    paths, good_files = options.file, 0
    with advising_on_memory(options):
        resources = resources_of(options)
        for path in paths:
            try:
                good_files += _verify(path, sample, resources)
            except FILE_ERRORS as error:
                warn(f"skipped: {error}")
    return int(good_files < len(paths))


def _verify(path: Path, sample: int | None, resources: dict[str, Any]) -> bool:
    """Prints what it finds, and tells whether the plot is good and finished."""
    file = plot.inspect(path)
    with progress("nonces") as show:
        bad = plot.verify(path, sample, progress=show, **resources)
    for nonces in bad:
        print(
            f"bad: nonce {nonces[0]}"
            if len(nonces) == 1
            else f"bad: nonces {nonces[0]} to {nonces[-1]}"
        )
    checked = min(sample or file.done, file.done)
    print(
        printable(
            f"{file.path}: {checked} of {file.count} nonces checked, {sum(map(len, bad))} bad"
        )
    )
    if not file.is_finished:
        print(f"It is unfinished: {file.done} nonces are written. `cuseal plot write` carries on.")
    return not bad and file.is_finished
