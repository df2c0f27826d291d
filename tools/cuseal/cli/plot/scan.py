"""`cuseal plot scan`."""

import argparse
import dataclasses
import json

from cuseal import InvalidArgumentError, NotFoundError, plot
from cuseal._arguments import stream_for
from cuseal._terminal import printable
from cuseal.cli.plot.file_errors import FILE_ERRORS
from cuseal.cli.report import warn
from cuseal.plot._arrays import gensig_bytes


def run(options: argparse.Namespace) -> int:
    """A file that cannot be mined is named and passed over, so that the others still count."""
    if options.base_target == 0:
        raise InvalidArgumentError("--base-target must be positive")
    block = gensig_bytes(options.gensig), options.height, options.base_target
    stream_for(options.device, None)  # Or a bad device would be blamed on each file.
    plots, bids, refused = [], [], []
    for path in options.files:
        try:
            file = plot.inspect(path)
            if file.done > 0:
                bids.append(plot.scan(path, *block, device=options.device))
            plots.append(file)
        except FILE_ERRORS as error:
            refused.append(str(path))
            warn(f"skipped: {error}")
    unfinished = [file for file in plots if not file.is_finished]
    for file in unfinished:
        warn(f"{file.path} is unfinished: only {file.done} of its {file.count} nonces are scanned")
    overlaps = plot.overlaps(plots)
    for first, second, shared in overlaps:
        warn(f"{first.path} and {second.path} overlap in nonces {shared[0]} to {shared[-1]}")

    if not bids:
        raise NotFoundError(
            "no file can be mined" if refused else "there is no written nonce to scan"
        )
    best = min(bids)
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
