"""The `gemsift` command. Its modules import the jobs only when they run, so that help comes at once."""

import gc
from typing import Annotated

import typer

from gemsift import __version__
from gemsift.cli.annotate import annotate
from gemsift.cli.assign import assign
from gemsift.cli.cluster import cluster
from gemsift.cli.compare import compare
from gemsift.cli.evaluate import evaluate
from gemsift.cli.extract import extract
from gemsift.cli.index import index
from gemsift.cli.search import search
from gemsift.cli.sentiment import sentiment
from gemsift.cli.stop_words import stop_words
from gemsift.cli.summarize import summarize
from gemsift.cli.train import train

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(cluster, assign, compare, train, index, search, evaluate),
    *(extract, annotate, sentiment, summarize, stop_words),
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"gemsift {__version__}")
        raise typer.Exit


@app.callback()
def _gemsift(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the groups in a pile of documents or a table, name them, and show them in a report.

    Example: gemsift cluster requests.csv -o out
    """


def main() -> None:
    # A run is short and makes few cycles, so the collector would only rescan the imported modules.
    gc.disable()
    try:
        app(prog_name="gemsift")
    finally:
        gc.freeze()
