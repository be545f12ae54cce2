"""gemsift index"""

from pathlib import Path
from typing import Annotated

import typer

from gemsift.cli.terminal import Encoder, Inputs, Jobs, Language, Scheduler, Stemmer, StopWords, tell, working


def index(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="INDEX", help="The file to write.")],
    text: Annotated[
        list[str] | None,
        typer.Option(
            "--text", metavar="COL", help="Search this text; repeatable. [default: the prose and its title]"
        ),
    ] = None,
    id: Annotated[
        str | None,
        typer.Option(
            "--id", metavar="COL", help="Names each document. [default: an obvious column, or row numbers]"
        ),
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add the documents to the index that is there.")] = False,
    encoder: Encoder = "static",
    language: Language = None,
    stop_words: StopWords = None,
    stemmer: Stemmer = "snowball",
    plsi: Annotated[bool, typer.Option("--plsi", help="Also save the topics for --rank plsi.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Make documents searchable, in one file.

    Example: gemsift index feedback.csv -o feedback.index
    """
    with working() as progress:
        from gemsift.errors import InputError
        from gemsift.jobs.index import index as run
        from gemsift.reading.wording import counted

        if output == Path("-"):
            raise InputError("An index cannot go to standard output. Name a file with -o.")
        built = run(
            inputs,
            output=output,
            text=text or (),
            id=id,
            add=add,
            encoder=encoder,
            language=language,
            stop_words=stop_words,
            stemmer=stemmer,
            plsi=plsi,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    tell([*built.notes, f"Wrote {output}, which holds {counted(len(built), 'document')}."])
