"""gemsift assign"""

import sys
from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import tell, working


@click.command()
@click.argument("model", type=options.PATH, help="A model's file, or the folder that holds one.")
@options.inputs
@options.file_or_pipe("FILE", "The CSV file to write. [default: standard output]")
@options.repeated("--text", "COL", "The text column; repeatable. [default: as in training]")
@options.flag("--evidence", "For a classifier, add what spoke most for each class.")
@options.jobs
@options.scheduler
def assign(model: Path, inputs: list[Path], output: Path | None, **given: Any) -> None:
    """Give new records the groups or the classes of a saved model.

    Example: gemsift assign out/model.gemsift new.csv -o new-groups.csv
    """
    with working() as progress:
        from gemsift.compute.spool import trimming
        from gemsift.jobs.assign import assign as run
        from gemsift.results.sheets import csv_pieces

        progress("Assigning")
        assigned = run(model, inputs, output=output, progress=progress, **given)
    if output is None:
        with trimming():
            sys.stdout.buffer.writelines(csv_pieces(assigned.assignments))
    where = "" if output is None else f" Wrote {output}."
    tell([*assigned.notes, f"{(assigned.labels > 0).sum():,} of {len(assigned):,} rows have a group.{where}"])
