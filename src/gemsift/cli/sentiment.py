"""gemsift sentiment"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from gemsift.cli.terminal import Inputs, Jobs, Language, print_table, tell, working


def sentiment(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The CSV file to write. [default: standard output, unless --by prints there]",
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option(
            "--text", metavar="COL", help="Score this text; repeatable. [default: the column of prose]"
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            "--by", metavar="COL", help="Print the mean and the shares for each value of this column."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="NAME",
            help="A classifier's hub name or folder. [default: built in, for English]",
        ),
    ] = None,
    language: Language = None,
    jobs: Jobs = None,
) -> None:
    """Add a column that scores each text from -1, negative, to 1, positive.

    Example: gemsift sentiment feedback.csv -o scored.csv --by plan
    """
    piped = output == Path("-") or (output is None and by is None)
    output = None if piped else output
    with working() as progress:
        from gemsift.jobs.sentiment import sentiment as run
        from gemsift.results.sheets import as_csv

        result = run(
            inputs,
            output=output,
            text=text or (),
            by=by,
            model=model,
            language=language,
            jobs=jobs,
            progress=progress,
        )
    if piped:
        sys.stdout.buffer.write(as_csv(result.table))
    else:
        print_table(result.summary if by is None else _shown(result.summary))
    where = "" if output is None else f" Wrote {output}."
    scored = result["sentiment"].count()
    tell([*result.notes, f"{scored:,} of {len(result):,} rows have a score.{where}"])


def _shown(summary: Any) -> Any:
    """The groups as text, since `print_table` leaves a group of 0, False or null blank."""
    import polars as pl

    return summary.with_columns(pl.first().cast(pl.String).fill_null("(empty)"))
