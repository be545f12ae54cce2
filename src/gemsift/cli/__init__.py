"""The `gemsift` command. Its modules import the jobs only when they run, so that help comes at once."""

import gc
import signal
from typing import Any

import click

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


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """With the main job first, and no summary cut short."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, own.get_short_help_str(200)) for name, own in self.commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise SystemExit(128 + signal.SIGINT) from None


@click.group(
    commands=[
        *(cluster, assign, compare, train, index, search, evaluate),
        *(extract, annotate, sentiment, summarize, stop_words),
    ],
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="gemsift %(version)s", help="Show the version.")
def app() -> None:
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
