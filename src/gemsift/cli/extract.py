"""gemsift extract"""

import sys
from pathlib import Path

import click

from gemsift.cli import options
from gemsift.cli.terminal import tell, working


@click.command()
@options.inputs
@options.option("--format", "NAME", "jsonl or xml. [default: by FILE's suffix, or jsonl]")
@options.file_or_pipe("FILE", "The file to write. [default: standard output]")
@options.jobs
def extract(inputs: list[Path], format: str | None, output: Path | None, jobs: int | None) -> None:
    """Write the title, text and sections of documents.

    Reads Word, PDF, HTML, LaTeX, Markdown, RTF, ODT, PowerPoint, XML and e-mail, in folders or zips.

    Example: gemsift extract reports/ -o reports.jsonl
    """
    with working() as progress:
        from gemsift.jobs.extract import extract as run
        from gemsift.reading.wording import counted

        documents = run(inputs, format=format, output=output, jobs=jobs, progress=progress)
    if output is None:
        sys.stdout.buffer.write(documents.encode(format or "jsonl"))
    read = sum("note" not in document for document in documents)
    where = "" if output is None else f" Wrote {output}."
    tell([*documents.notes, f"Read {read:,} of {counted(len(documents), 'document')}.{where}"])
