"""gemsift annotate"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gemsift.cli.terminal import Inputs, Jobs, Language, SpacyModel, Stemmer, tell, working


def annotate(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write. [default: standard output]"),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="jsonl or conllu. [default: by the file's name, or jsonl]"
        ),
    ] = None,
    graph: Annotated[
        Path | None, typer.Option("--graph", metavar="FILE", help="Also write the relations as GraphML.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            "--only",
            metavar="PARTS",
            help="Some of sentences, entities, relations, key_phrases. [default: all]",
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option(
            "--text", metavar="COL", help="The text column; repeatable. [default: the column of prose]"
        ),
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="A column to copy into each record.")
    ] = None,
    model: SpacyModel = None,
    language: Language = None,
    stemmer: Stemmer = "snowball",
    jobs: Jobs = None,
) -> None:
    """Find each document's lemmas, tags, entities, relations and key phrases. Needs spaCy.

    Example: gemsift annotate news.csv -o news.jsonl --graph news.graphml
    """
    output = None if output == Path("-") else output
    with working() as progress:
        from gemsift.jobs.annotate import annotate as run
        from gemsift.jobs.annotate import checked_format, encode
        from gemsift.reading.wording import counted

        result = run(
            inputs,
            output=output,
            format=format,
            graph=graph,
            only=only or (),
            text=text or (),
            id=id,
            model=model,
            language=language,
            stemmer=stemmer,
            jobs=jobs,
            progress=progress,
        )
    if output is None:
        sys.stdout.buffer.write(encode(result, checked_format(format, None)))
    written = "".join(f" Wrote {path}." for path in (output, graph) if path)
    tell([*result.notes, f"Annotated {counted(len(result), 'document')}.{written}"])
