"""gemsift sentiment"""

import sys
from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import print_table, tell, working


@click.command()
@options.inputs
@options.output("FILE", "The CSV file to write. [default: standard output, unless --by prints there]")
@options.repeated("--text", "COL", "Score this text; repeatable. [default: the column of prose]")
@options.option("--by", "COL", "Print the mean and the shares for each value of this column.")
@options.option("--model", "NAME", "A classifier's hub name or folder. [default: built in, for English]")
@options.language
@options.jobs
def sentiment(inputs: list[Path], output: Path | None, by: str | None, **given: Any) -> None:
    """Add a column that scores each text from -1, negative, to 1, positive.

    Example: gemsift sentiment feedback.csv -o scored.csv --by plan
    """
    piped = output == Path("-") or (output is None and by is None)
    output = None if piped else output
    with working() as progress:
        from gemsift.jobs.sentiment import sentiment as run
        from gemsift.results.sheets import as_csv

        result = run(inputs, output=output, by=by, progress=progress, **given)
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
