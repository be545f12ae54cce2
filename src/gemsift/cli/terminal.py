"""What the commands share: options, progress, notes and errors. Results alone go to standard output."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from gemsift.compute.progress import Update
from gemsift.errors import GemsiftError

Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT...", help="Files or folders, or - for standard input.", readable=False),
]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", help="Threads to use. [default: all cores]")]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, such as tcp://10.0.0.5:8786."
    ),
]
Text = Annotated[
    list[str] | None,
    typer.Option(
        "--text", metavar="COL", help="Group by this text; repeatable. [default: the column of prose]"
    ),
]
Count = Annotated[
    int | None, typer.Option("-k", metavar="N", help="Exactly N groups. [default: found from the data]")
]
Encoder = Annotated[
    str,
    typer.Option("--encoder", metavar="NAME", help="static, none, or a transformer's hub name or folder."),
]
Language = Annotated[
    str | None, typer.Option("--language", metavar="CODE", help="Such as en or de. [default: detected]")
]
StopWords = Annotated[
    Path | None,
    typer.Option(
        "--stop-words",
        metavar="FILE",
        help="The words to drop, in place of those that `gemsift stop-words` prints.",
    ),
]
Stemmer = Annotated[
    str, typer.Option("--stemmer", metavar="NAME", help="snowball, porter, lemma (dictionary forms) or none.")
]
SpacyModel = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="NAME", help="A spaCy model or its folder. [default: the language's small one]"
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Chooses the sample and the resamples.")]

_COMPILING = "Compiling gemsift's kernels for this machine. This takes a few seconds, on the first run only."
_LOG_SECONDS = 5.0  # Often enough to show life, and seldom enough to keep a log readable.
# Users' text must not be able to steer the terminal.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def console(*, errors: bool = False) -> Console:
    """A console that prints text as it is, and replaces what the stream's encoding lacks."""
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
        raise typer.Exit(2) from None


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
