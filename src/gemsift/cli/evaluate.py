"""gemsift evaluate"""

from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import console, print_table, printable, reporting_errors, tell


@click.command()
@click.argument(
    "file",
    type=options.PATH,
    help="A table with groups or classes, such as assignments.csv; or a search's results.",
)
@options.option("--truth", "COL", "The column of known labels.")
@options.option("--predicted", "COL", "The column of groups or of predicted classes. [default: group]")
@options.option(
    "--match",
    "HOW",
    "name: predictions name classes; best: each class takes its best group. [default: detected]",
)
@options.repeated("--text", "COL", "Measure coherence and silhouette on this text; repeatable.")
@options.repeated("--use", "COL", "Measure the silhouette on this table column; repeatable.")
@options.path("--qrels", "FILE", "Relevance judgements, to score FILE as a search's results.")
@options.number("--cutoff", "N", "With --qrels, also measure each query's first N hits.", default=10)
@options.flag("--per-query", "With --qrels, print each query's measures, between tabs.")
@options.path("--curve", "FILE", "With --qrels, draw precision against recall in this .svg or .png.")
def evaluate(file: Path, **given: Any) -> None:
    """Score groups or predicted classes against known labels, or a search against relevance judgements.

    Groups without labels are scored by coherence and silhouette.

    Example: gemsift evaluate out/assignments.csv --truth label

    Example: gemsift evaluate run.txt --qrels qrels.txt --curve curve.svg
    """
    with reporting_errors():
        from gemsift.jobs.evaluate import evaluate as run

        scores = run(file, **given)
    tell(scores.notes)
    if scores.queries is not None:
        # Too wide for a terminal's table, and more often sorted or joined than read.
        rows = [*scores.queries.rows(), ("all", *scores.values())]
        lines = (
            "\t".join([printable(query), *(f"{value:.4f}" for value in values)]) for query, *values in rows
        )
        console().file.write("\n".join(["\t".join(scores.queries.columns), *lines, ""]))
        return
    width = max(11, *map(len, scores))
    console().print(*(f"{name:<{width}}{value:7.4f}" for name, value in scores.items()), sep="\n")
    if scores.classes is not None:
        console().print()
        print_table(scores.classes)
