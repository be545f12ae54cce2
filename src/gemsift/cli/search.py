"""gemsift search"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import console, printable, tell, working

if TYPE_CHECKING:
    from rich.text import Text

    from gemsift.jobs.matches import Matches
    from gemsift.retrieval.snippets import Snippet


@click.command()
@click.argument("index", type=options.PATH, help="A file that gemsift index wrote.")
@click.argument("query", nargs=-1, metavar="[QUERY]", help="The words to look for.")
@options.path("--queries", "FILE", "A table of id and text, or one query on each line.")
@options.option("--like", "ID", "Find the documents most like this one.")
@options.option("--rank", "NAME", "hybrid, bm25, cosine, cosine-binary, lsi or plsi.", default="hybrid")
@options.number("--top", "N", "The most hits for each query.", default=10)
@options.option("--where", "CONDITION", 'Only such documents, as in "rating <= 3".')
@options.option("--format", "NAME", "table, jsonl or trec.", default="table")
@options.jobs
def search(index: Path, query: tuple[str, ...], queries: Path | None, format: str, **given: Any) -> None:
    """Find the documents that answer a query, by its words and by their meaning.

    Example: gemsift search feedback.index "late delivery" --where "rating <= 3"
    """
    with working() as progress:
        from gemsift.jobs.search import checked_format
        from gemsift.jobs.search import search as run

        format, words = checked_format(format), " ".join(query) if query else None
        matches = run(index, words, queries=queries, format=format, progress=progress, **given)
    if format == "table":
        _print(matches, headings=queries is not None)
    else:
        sys.stdout.buffer.write((matches.as_trec() if format == "trec" else matches.as_jsonl()).encode())
    tell(matches.notes)


def _print(matches: Matches, *, headings: bool) -> None:
    from rich.table import Column, Table
    from rich.text import Text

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


def _styled(snippet: Snippet, colour: bool) -> Text:
    """A snippet holds no control characters."""
    from rich.text import Text

    if not colour:
        return Text(snippet.marked())
    text = Text(snippet.text)
    for start, end in snippet.highlights:
        text.stylize("bold yellow", start, end)
    return text
