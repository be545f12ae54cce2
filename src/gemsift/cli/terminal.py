"""What the commands share: progress, notes and errors. Results alone go to standard output."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from gemsift.compute.progress import Update
from gemsift.errors import GemsiftError

if TYPE_CHECKING:
    from rich.console import Console

_COMPILING = "Compiling gemsift's kernels for this machine. This takes a few seconds, on the first run only."
_LOG_SECONDS = 5.0  # Often enough to show life, and seldom enough to keep a log readable.
# Users' text must not be able to steer the terminal.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def console(*, errors: bool = False) -> Console:
    """A console that prints text as it is, and replaces what the stream's encoding lacks."""
    from rich.console import Console

    stream = sys.stderr if errors else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="replace")
    return Console(stderr=errors, markup=False, highlight=False, emoji=False, soft_wrap=errors)


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def tell(lines: Iterable[str], style: str | None = None) -> None:
    for line in lines:
        console(errors=True).print(printable(line), style=style)


def print_table(frame: Any) -> None:
    """A Polars frame, with floats to three places. A number is never cut short."""
    from rich.table import Column, Table

    columns = [
        Column(name, justify="right", no_wrap=True) if dtype.is_numeric() else Column(name, overflow="fold")
        for name, dtype in frame.schema.items()
    ]
    table = Table(*columns, box=None, pad_edge=False, collapse_padding=True, padding=(0, 1))
    for row in frame.rows():
        table.add_row(
            *(
                f"{cell:.3f}" if isinstance(cell, float) else printable("" if cell is None else str(cell))
                for cell in row
            )
        )
    console().print(table)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn a mistake that the user can fix into one message and exit status 2."""
    try:
        yield
    except GemsiftError as error:
        tell([f"Error: {error}"], "red")
        raise SystemExit(2) from None


@contextmanager
def working() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the stage: with a spinner in a terminal, else on a line of its own."""
    from rich.text import Text as Plain

    from gemsift.compute.jit import on_first_compile

    screen = console(errors=True)
    with reporting_errors(), ExitStack() as stack:
        stack.enter_context(on_first_compile(lambda: screen.print(_COMPILING)))
        status = stack.enter_context(screen.status("Starting")) if screen.is_terminal else None
        yield (lambda stage: status.update(Plain(printable(stage)))) if status else _logger(screen)


def _logger(screen: Console) -> Callable[[str], None]:
    """Logs every stage, and only some of the updates within one."""
    last = time.monotonic()

    def log(stage: str) -> None:
        nonlocal last
        if not isinstance(stage, Update) or time.monotonic() - last >= _LOG_SECONDS:
            screen.print(printable(stage if isinstance(stage, Update) else f"{stage}..."))
            last = time.monotonic()

    return log
