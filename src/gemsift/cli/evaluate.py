"""gemsift evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from gemsift.cli.terminal import console, print_table, printable, reporting_errors, tell


def evaluate(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A table with groups or classes, such as assignments.csv; or a search's results.",
            readable=False,
        ),
    ],
    truth: Annotated[
        str | None, typer.Option("--truth", metavar="COL", help="The column of known labels.")
    ] = None,
    predicted: Annotated[
        str | None,
        typer.Option(
            "--predicted",
            metavar="COL",
            help="The column of groups or of predicted classes. [default: group]",
        ),
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(
            "--match",
            metavar="HOW",
            help="name: predictions name classes; best: each class takes its best group. [default: detected]",
        ),
    ] = None,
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
    qrels: Annotated[
        Path | None,
        typer.Option(
            "--qrels",
            metavar="FILE",
            help="Relevance judgements, to score FILE as a search's results.",
            readable=False,
        ),
    ] = None,
    cutoff: Annotated[
        int,
        typer.Option("--cutoff", metavar="N", help="With --qrels, also measure each query's first N hits."),
    ] = 10,
    per_query: Annotated[
        bool, typer.Option("--per-query", help="With --qrels, print each query's measures, between tabs.")
    ] = False,
    curve: Annotated[
        Path | None,
        typer.Option(
            "--curve",
            metavar="FILE",
            help="With --qrels, draw precision against recall in this .svg or .png.",
        ),
    ] = None,
) -> None:
    """Score groups or predicted classes against known labels, or a search against relevance judgements.

    Groups without labels are scored by coherence and silhouette.

    Example: gemsift evaluate out/assignments.csv --truth label

    Example: gemsift evaluate run.txt --qrels qrels.txt --curve curve.svg
    """
    with reporting_errors():
        from gemsift.jobs.evaluate import evaluate as run

        scores = run(
            file,
            truth=truth,
            predicted=predicted,
            match=match,
            text=text or (),
            use=use or (),
            qrels=qrels,
            cutoff=cutoff,
            per_query=per_query,
            curve=curve,
        )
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
