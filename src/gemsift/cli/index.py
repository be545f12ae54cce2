"""gemsift index"""

from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import tell, working


@click.command()
@options.inputs
@options.output("INDEX", "The file to write.", required=True)
@options.repeated("--text", "COL", "Search this text; repeatable. [default: the prose and its title]")
@options.option("--id", "COL", "Names each document. [default: an obvious column, or row numbers]")
@options.flag("--add", "Add the documents to the index that is there.")
@options.encoder
@options.language
@options.stop_words
@options.stemmer
@options.flag("--plsi", "Also save the topics for --rank plsi.")
@options.jobs
@options.scheduler
def index(inputs: list[Path], output: Path, **given: Any) -> None:
    """Make documents searchable, in one file.

    Example: gemsift index feedback.csv -o feedback.index
    """
    with working() as progress:
        from gemsift.errors import InputError
        from gemsift.jobs.index import index as run
        from gemsift.reading.wording import counted

        if output == Path("-"):
            raise InputError("An index cannot go to standard output. Name a file with -o.")
        built = run(inputs, output=output, progress=progress, **given)
    tell([*built.notes, f"Wrote {output}, which holds {counted(len(built), 'document')}."])
