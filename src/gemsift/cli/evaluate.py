"""gemsift evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from gemsift.cli.terminal import console, print_table, reporting_errors, tell


def evaluate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A table with groups, such as assignments.csv.")
    ],
    truth: Annotated[
        str | None, typer.Option("--truth", metavar="COL", help="The column of known labels.")
    ] = None,
    predicted: Annotated[
        str, typer.Option("--predicted", metavar="COL", help="The column of groups.")
    ] = "group",
    text: Annotated[
        list[str] | None,
        typer.Option(
            "--text", metavar="COL", help="Measure coherence and silhouette on this text; repeatable."
        ),
    ] = None,
    use: Annotated[
        list[str] | None,
        typer.Option("--use", metavar="COL", help="Measure the silhouette on this table column; repeatable."),
    ] = None,
) -> None:
    """Score groups against known labels or, without those, by coherence and silhouette.

    Example: gemsift evaluate out/assignments.csv --truth label
    """
    with reporting_errors():
        from gemsift.jobs.evaluate import evaluate as run

        scores = run(file, truth=truth, predicted=predicted, text=text or (), use=use or ())
    tell(scores.notes)
    console().print(*(f"{name:<11}{value:7.4f}" for name, value in scores.items()), sep="\n")
    if scores.classes is not None:
        console().print()
        print_table(scores.classes)
