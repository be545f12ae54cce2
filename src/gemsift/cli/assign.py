"""gemsift assign"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gemsift.cli.terminal import Inputs, Jobs, Scheduler, tell, working


def assign(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model's file, or the folder that holds one.")
    ],
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The CSV file to write. [default: standard output]"
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option("--text", metavar="COL", help="The text column; repeatable. [default: as in training]"),
    ] = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="For a classifier, add what spoke most for each class.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Give new records the groups or the classes of a saved model.

    Example: gemsift assign out/model.gemsift new.csv -o new-groups.csv
    """
    output = None if output == Path("-") else output
    with working() as progress:
        from gemsift.compute.spool import trimming
        from gemsift.jobs.assign import assign as run
        from gemsift.results.sheets import csv_pieces

        progress("Assigning")
        assigned = run(
            model,
            inputs,
            output=output,
            text=text or (),
            evidence=evidence,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if output is None:
        with trimming():
            sys.stdout.buffer.writelines(csv_pieces(assigned.assignments))
    where = "" if output is None else f" Wrote {output}."
    tell([*assigned.notes, f"{(assigned.labels > 0).sum():,} of {len(assigned):,} rows have a group.{where}"])
