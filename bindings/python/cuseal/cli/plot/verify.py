"""`cuseal plot verify`."""

import argparse

from cuseal import plot
from cuseal.cli.plot.means import means_of
from cuseal.cli.progress import progress
from cuseal.cli.report import printable


def run(options: argparse.Namespace) -> int:
    file = plot.inspect(options.file)
    sample = None if options.all else options.sample
    with progress("nonces") as show:
        bad = plot.verify(file.path, sample, progress=show, **means_of(options))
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
    return int(bool(bad) or not file.is_finished)
