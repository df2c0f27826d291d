"""`cuseal plot write`."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from cuseal import Error, InvalidArgumentError, UnsupportedError, plot
from cuseal._terminal import printable
from cuseal.cli.plot.resources import advising_on_memory, devices_of, resources_of
from cuseal.cli.progress import progress
from cuseal.cli.report import warn
from cuseal.plot._files import file_names

_NONCES_CHECKED = 256  # By `plot.write`, of those that a file already has.


def run(options: argparse.Namespace) -> int:
    if options.files is not None and options.scheduler is None:
        raise InvalidArgumentError("--files is for a cluster, which --scheduler names")
    if options.nonces == 0 and options.scheduler is not None:
        raise InvalidArgumentError("-n 0 fills one disk, so give a cluster a number of nonces")
    count = options.nonces or plot.count_to_fill(options.path, options.id, options.start)
    if count % 64:
        warn(f"{count} nonces are no multiple of 64, which miners' direct reads want")
    try:
        with advising_on_memory(options):
            (_write_here if options.scheduler is None else _write_on_cluster)(options, count)
    except KeyboardInterrupt:
        print("cuseal: interrupted. The same command carries on.", file=sys.stderr)
        raise
    return 0


def _write_here(options: argparse.Namespace, count: int) -> None:
    wanted = (options.id, options.start, count)
    path, unfinished = (options.path / name for name in file_names(*wanted))
    ours = plot.PlotInfo(path, *wanted, done=count)
    present = list(_plots_in(options.path))
    for other in present:
        if other.path not in (path, unfinished):
            for *_, shared in plot.overlaps([ours, other]):
                warn(f"{other.path} has nonces {shared[0]} to {shared[-1]} too, and they win once")

    with progress("nonces") as show:
        is_first_report = True

        def watch(done: int, total: int) -> None:
            nonlocal is_first_report
            if is_first_report and _is_short(unfinished, count):
                warn(
                    "this file system has no sparse files, so it fills the plot with zeros first."
                    " That takes as long as writing it once, and no nonce is counted meanwhile"
                )
            is_first_report = False
            show(done, total)

        plot.write(options.path, *wanted, progress=watch, **resources_of(options))
    if ours in present:
        limit = ". A sample of it is good: `cuseal plot verify --all` checks every nonce"
        note = f"cuseal: {path} is already written{limit * (count > _NONCES_CHECKED)}"
        print(printable(note), file=sys.stderr)
    print(printable(str(path)))


def _is_short(unfinished: Path, count: int) -> bool:
    return unfinished.exists() and unfinished.stat().st_size < count * plot.NONCE_BYTES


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
    resources = {"device": device, "threads": options.cpu, "memory": options.mem}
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
                **resources,
            )
        except distributed.KilledWorker as error:
            raise Error(str(error)) from None
    for path, host in sorted(hosts.items()):
        print(printable(f"{host}:{path}"))
