"""Progress on standard error: a live line on a terminal, and elsewhere only its last state."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def progress(unit: str, total: int | None = None, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes how many are done."""
    from rich import progress as columns
    from rich.console import Console

    counted = [columns.TextColumn(f"{{task.completed:,.0f}} {unit}, {{task.fields[rate]:,.0f}}/s")]
    timed = [] if total is None else [columns.BarColumn(), columns.TimeRemainingColumn()]
    # Standard output may carry the data, so it is left alone.
    display = columns.Progress(
        *counted, *timed, console=Console(stderr=True), redirect_stdout=False
    )
    task = display.add_task("", total=total, completed=done, rate=0)
    started = display.get_time()

    def show(count: int) -> None:
        display.update(task, completed=count, rate=(count - done) / (display.get_time() - started))

    with display:
        yield show
