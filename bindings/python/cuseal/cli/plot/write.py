"""`cuseal plot write`."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from cuseal import Error, InvalidArgumentError, UnsupportedError, plot
from cuseal.cli.plot.means import devices_of, means_of
from cuseal.cli.progress import progress
from cuseal.cli.report import printable, warn


def run(options: argparse.Namespace) -> int:
    if options.files is not None and options.scheduler is None:
        raise InvalidArgumentError("--files is for a cluster, which --scheduler names")
    if options.nonces == 0 and options.scheduler is not None:
        raise InvalidArgumentError("-n 0 fills one disk, so give a cluster a number of nonces")
    count = options.nonces or plot.count_to_fill(options.path, options.id, options.start)
    if count % 64:
        warn(f"{count} nonces are no multiple of 64, which miners' direct reads want")
    try:
        (_write_here if options.scheduler is None else _write_on_cluster)(options, count)
    except KeyboardInterrupt:
        print("cuseal: interrupted. The same command carries on.", file=sys.stderr)
        raise
    return 0


def _write_here(options: argparse.Namespace, count: int) -> None:
    wanted = (options.id, options.start, count)
    ours = plot.PlotInfo(options.path, *wanted, done=0)
    for other in _plots_in(options.path):
        if (other.account, other.start, other.count) != wanted:
            for *_, shared in plot.overlaps([ours, other]):
                warn(f"{other.path} has nonces {shared[0]} to {shared[-1]} too, and they win once")
        elif other.is_finished:
            print(printable(f"cuseal: {other.path} is already written"), file=sys.stderr)
    with progress("nonces") as show:
        path = plot.write(options.path, *wanted, progress=show, **means_of(options))
    print(printable(str(path)))


def _plots_in(folder: Path) -> Iterator[plot.PlotInfo]:
    for path in sorted(folder.iterdir()):
        with contextlib.suppress(Error):
            yield plot.inspect(path)


def _write_on_cluster(options: argparse.Namespace, count: int) -> None:
    try:
        import distributed
    except ImportError:
        raise UnsupportedError('--scheduler needs Dask: pip install "cuseal[dask]"') from None

    device, *more = devices_of(options)
    if more:
        raise InvalidArgumentError("on a cluster each worker has one GPU, so start one for each")
    means = {"device": device, "threads": options.cpu, "memory": options.mem}
    files = 16 if options.files is None else options.files
    try:
        client = distributed.Client(options.scheduler)
    except ValueError as error:
        raise InvalidArgumentError(
            f"--scheduler must be such as tcp://host:8786: {error}"
        ) from None
    with client, progress("nonces") as show:
        if not client.nthreads():
            warn("the cluster has no worker yet: waiting for one")
        try:
            hosts = plot.write_on_cluster(
                client,
                options.path,
                options.id,
                options.start,
                count,
                files=files,
                progress=show,
                **means,
            )
        except distributed.KilledWorker as error:
            raise Error(str(error)) from None
    for path, host in sorted(hosts.items()):
        print(printable(f"{host}:{path}"))
