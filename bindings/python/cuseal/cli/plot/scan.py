"""`cuseal plot scan`."""

import argparse
import dataclasses
import json

from cuseal import Error, plot
from cuseal.cli.report import printable, warn


def run(options: argparse.Namespace) -> int:
    """A file that is no plot is named and passed over, so that the others still mine."""
    plots, refused = [], []
    for path in options.files:
        try:
            plots.append(plot.inspect(path))
        except Error as error:
            refused.append(str(path))
            warn(f"skipped: {str(error).partition(': ')[2]}")
    unfinished = [file for file in plots if not file.is_finished]
    for file in unfinished:
        warn(f"{file.path} is unfinished: only {file.done} of its {file.count} nonces are scanned")
    overlaps = plot.overlaps(plots)
    for first, second, shared in overlaps:
        warn(f"{first.path} and {second.path} overlap in nonces {shared[0]} to {shared[-1]}")

    paths = [file.path for file in plots]
    best = plot.scan(
        paths, options.gensig, options.height, options.base_target, device=options.device
    )
    if options.json:
        problems = {
            "unfinished": [file.path for file in unfinished],
            "overlapping": [[first.path, second.path] for first, second, _ in overlaps],
            "skipped": refused,
        }
        print(json.dumps(dataclasses.asdict(best) | problems, indent=2, default=str))
    else:
        print(f"deadline {best.deadline} s: nonce {best.nonce}, scoop {best.scoop}, hit {best.hit}")
        print(printable(f"account {best.account}, in {best.path}"))
    return int(bool(refused))
