"""gemsift extract"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gemsift.cli.terminal import Inputs, Jobs, tell, working


def extract(
    inputs: Inputs,
    format: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="jsonl or xml. [default: by FILE's suffix, or jsonl]"),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write. [default: standard output]"),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Write the title, text and sections of documents.

    Reads Word, PDF, HTML, LaTeX, Markdown, RTF, ODT, PowerPoint, XML and e-mail, in folders or zips.

    Example: gemsift extract reports/ -o reports.jsonl
    """
    output = None if output == Path("-") else output
    with working() as progress:
        from gemsift.jobs.extract import extract as run
        from gemsift.reading.wording import counted

        documents = run(inputs, format=format, output=output, jobs=jobs, progress=progress)
    if output is None:
        sys.stdout.buffer.write(documents.encode(format or "jsonl"))
    read = sum("note" not in document for document in documents)
    where = "" if output is None else f" Wrote {output}."
    tell([*documents.notes, f"Read {read:,} of {counted(len(documents), 'document')}.{where}"])
