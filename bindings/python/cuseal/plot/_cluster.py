"""Plotting on the workers of a Dask cluster."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuseal import _native
from cuseal._arguments import unsigned
from cuseal._errors import CancelledError, InvalidArgumentError
from cuseal.plot._files import PathLike, Progress, write

if TYPE_CHECKING:
    from distributed import Client, Event

_MOST_FILES = 1 << 16
_one_at_a_time = threading.Lock()


def write_on_cluster(
    client: Client,
    folder: PathLike,
    account: int,
    start: int,
    count: int,
    *,
    files: int = 16,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress | None = None,
) -> dict[Path, str]:
    """Writes the nonces as up to `files` disjoint plots, and gives the host that has each.

    `folder` is a path on the workers. Each writes one file at a time, and those of one host take
    its GPUs in turn. The files depend on the arguments alone, so the same call resumes them.
    `progress` hears of whole files. The rest is as for `write`.
    """
    import distributed

    parts = _parts(unsigned("start", start), unsigned("count", count), files)
    unsigned("account", account)
    client.wait_for_workers(1)
    listings: dict[str, set[str]] = client.run(_names_in, folder)
    stopped = distributed.Event(client=client)
    options = {"device": device, "threads": threads, "memory": memory}

    counts = {}
    for part in parts:
        names = {
            f"{account}_{part.start}_{len(part)}",
            f"{account}-{part.start}-{len(part)}.unfinished",
        }
        holders = [worker for worker, listing in listings.items() if names & listing]
        where = {"workers": holders, "allow_other_workers": True} if holders else {}
        task = client.submit(
            _write_part, folder, account, part, stopped, options, pure=False, **where
        )
        counts[task] = len(part)

    hosts, done = {}, 0
    try:
        if progress:
            progress(done, count)
        for task in distributed.as_completed(counts):
            path, hosts[path] = task.result()
            done += counts[task]
            if progress:
                progress(done, count)
    except BaseException:
        client.cancel(list(counts))
        stopped.set()
        raise
    return hosts


def _parts(start: int, count: int, files: int) -> list[range]:
    if count == 0 or start + count > 1 << 64:
        raise InvalidArgumentError(
            f"`count` must be at least 1 and end by nonce 2^64 - 1, but is {count} from {start}"
        )
    if not 1 <= files <= _MOST_FILES:
        raise InvalidArgumentError(f"`files` must be from 1 to {_MOST_FILES}, not {files}")
    step = -(-count // files)
    if count > 64:
        step = -(-step // 64) * 64  # For miners' direct reads.
    end = start + count
    return [range(first, min(first + step, end)) for first in range(start, end, step)]


def _names_in(folder: PathLike) -> set[str]:
    return {entry.name for entry in os.scandir(folder)}


def _write_part(
    folder: PathLike, account: int, part: range, stopped: Event, options: dict[str, Any]
) -> tuple[Path, str]:
    import distributed
    from distributed.comm.addressing import get_address_host

    def watch(*_: int) -> None:
        if stopped.is_set():
            raise CancelledError("the client has stopped")

    worker = distributed.get_worker()
    gpus = (
        [gpu.id for gpu in _native.devices() if gpu.usable]
        if options["device"] in ("auto", "cuda")
        else []
    )
    if len(gpus) > 1:
        everyone = distributed.get_client().nthreads()
        neighbours = sorted(a for a in everyone if get_address_host(a) == worker.ip)
        options = options | {"device": f"cuda:{gpus[neighbours.index(worker.address) % len(gpus)]}"}
    with _one_at_a_time:
        return write(folder, account, part.start, len(part), progress=watch, **options), worker.ip
