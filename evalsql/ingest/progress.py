"""A status line for work that turns out to be long. It shows only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY_SECONDS = 1.0


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Gives a function that says what is being done now."""
    doing = ["Starting"]
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(doing, finished), daemon=True)
    if sys.stderr is not None and sys.stderr.isatty():
        painter.start()
    try:
        yield lambda text: doing.__setitem__(0, text)
    finally:
        finished.set()
        if painter.is_alive():
            painter.join()


def _paint(doing: list[str], finished: threading.Event) -> None:
    if finished.wait(DELAY_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from evalsql.text import one_line

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(one_line(doing[0]))
        while not finished.wait(0.1):
            progress.update(task, description=one_line(doing[0]))
