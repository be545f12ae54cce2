"""gemsift compare"""

from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import print_table, tell, working

# The rest would not fit a terminal. Python has them, and so has `gemsift evaluate`.
_NOT_SHOWN = ("precision", "recall", "purity", "groups", "note")


@click.command()
@options.inputs
@options.option("--label", "COL", "A column of known classes to score against.")
@options.repeated("--method", "NAME", "A method; repeatable. [default: all]")
@options.text
@options.count
@options.encoder
@options.language
@options.stop_words
@options.stemmer
@options.seed
@options.jobs
def compare(inputs: list[Path], **given: Any) -> None:
    """Group the same documents by several methods, and tabulate their quality and time.

    Example: gemsift compare requests.csv --label intent -k 12
    """
    with working() as progress:
        from gemsift.jobs.compare import compare as run

        result = run(inputs, progress=progress, **given)
    refusals = [f"{row['method']}: {row['note']}" for row in result.table.to_dicts() if row.get("note")]
    tell([*result.notes, *refusals])
    print_table(result.table.drop(_NOT_SHOWN, strict=False))
