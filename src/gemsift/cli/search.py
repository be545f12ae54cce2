"""gemsift search"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from gemsift.cli.terminal import Jobs, console, printable, tell, working

if TYPE_CHECKING:
    from gemsift.jobs.matches import Matches
    from gemsift.retrieval.snippets import Snippet


def search(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="A file that gemsift index wrote.")],
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]", help="The words to look for.")
    ] = None,
    queries: Annotated[
        Path | None,
        typer.Option("--queries", metavar="FILE", help="A table of id and text, or one query on each line."),
    ] = None,
    like: Annotated[
        str | None, typer.Option("--like", metavar="ID", help="Find the documents most like this one.")
    ] = None,
    rank: Annotated[
        str, typer.Option("--rank", metavar="NAME", help="hybrid, bm25, cosine, cosine-binary, lsi or plsi.")
    ] = "hybrid",
    top: Annotated[int, typer.Option("--top", metavar="N", help="The most hits for each query.")] = 10,
    where: Annotated[
        str | None,
        typer.Option("--where", metavar="CONDITION", help='Only such documents, as in "rating <= 3".'),
    ] = None,
    format: Annotated[str, typer.Option("--format", metavar="NAME", help="table, jsonl or trec.")] = "table",
    jobs: Jobs = None,
) -> None:
    """Find the documents that answer a query, by its words and by their meaning.

    Example: gemsift search feedback.index "late delivery" --where "rating <= 3"
    """
    with working() as progress:
        from gemsift.jobs.search import checked_format
        from gemsift.jobs.search import search as run

        format = checked_format(format)
        matches = run(
            index,
            " ".join(query) if query else None,
            queries=queries,
            like=like,
            rank=rank,
            top=top,
            where=where,
            format=format,
            jobs=jobs,
            progress=progress,
        )
    if format == "table":
        _print(matches, headings=queries is not None)
    else:
        sys.stdout.buffer.write((matches.as_trec() if format == "trec" else matches.as_jsonl()).encode())
    tell(matches.notes)


def _print(matches: "Matches", *, headings: bool) -> None:
    from rich.table import Column, Table

    screen, at = console(), 0
    hits, counts = matches.hits.rows(named=True), (matches.rows >= 0).sum(axis=1).tolist()
    for (id, query), count in zip(matches.queries.items(), counts, strict=True):
        if headings:
            screen.print(("\n" if at else "") + printable(f"Query {id}: {query}"), style="bold")
        numbers = [Column(name, justify="right", no_wrap=True) for name in ("rank", "score")]
        texts = [Column("id", overflow="fold", max_width=24), Column("text", overflow="fold")]
        table = Table(*numbers, *texts, box=None, pad_edge=False)
        for place in range(at, at + count):
            lines = [*matches.titles[place : place + 1], matches.snippets[place]]
            text = Text("\n").join(
                _styled(line, screen.color_system is not None) for line in lines if line.text
            )
            table.add_row(
                str(hits[place]["rank"]), f"{hits[place]['score']:.3f}", printable(hits[place]["id"]), text
            )
        at += count
        if count:
            screen.print(table)


def _styled(snippet: "Snippet", colour: bool) -> Text:
    """A snippet holds no control characters."""
    if not colour:
        return Text(snippet.marked())
    text = Text(snippet.text)
    for start, end in snippet.highlights:
        text.stylize("bold yellow", start, end)
    return text
