"""gemsift annotate"""

import sys
from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import tell, working


@click.command()
@options.inputs
@options.file_or_pipe("FILE", "The file to write. [default: standard output]")
@options.option("--format", "NAME", "jsonl or conllu. [default: by the file's name, or jsonl]")
@options.path("--graph", "FILE", "Also write the relations as GraphML.")
@options.repeated("--only", "PARTS", "Some of sentences, entities, relations, key_phrases. [default: all]")
@options.repeated("--text", "COL", "The text column; repeatable. [default: the column of prose]")
@options.option("--id", "COL", "A column to copy into each record.")
@options.spacy_model
@options.language
@options.stemmer
@options.jobs
def annotate(
    inputs: list[Path], output: Path | None, format: str | None, graph: Path | None, **given: Any
) -> None:
    """Find each document's lemmas, tags, entities, relations and key phrases. Needs spaCy.

    Example: gemsift annotate news.csv -o news.jsonl --graph news.graphml
    """
    with working() as progress:
        from gemsift.jobs.annotate import annotate as run
        from gemsift.jobs.annotate import checked_format, encode
        from gemsift.reading.wording import counted

        result = run(inputs, output=output, format=format, graph=graph, progress=progress, **given)
    if output is None:
        sys.stdout.buffer.write(encode(result, checked_format(format, None)))
    written = "".join(f" Wrote {path}." for path in (output, graph) if path)
    tell([*result.notes, f"Annotated {counted(len(result), 'document')}.{written}"])
