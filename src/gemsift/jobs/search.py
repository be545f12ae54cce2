"""Find the documents that answer a query."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from gemsift.compute.arrays import Flags, Ints
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.ids import as_ids
from gemsift.jobs.matches import Matches, hit_table
from gemsift.jobs.options import PathLike, checked_jobs, whole_number
from gemsift.jobs.query_files import read_queries
from gemsift.reading import Data
from gemsift.reading.where import select_rows
from gemsift.reading.wording import counted, excerpt, listed
from gemsift.retrieval.index import Index
from gemsift.retrieval.ranks import checked_rank
from gemsift.retrieval.snippets import Snippet

FORMATS = ("table", "jsonl", "trec")


@fork_safe
def search(
    index: Index | PathLike,
    query: str | Sequence[str] | None = None,
    *,
    queries: Data | None = None,
    like: str | int | None = None,
    rank: str = "hybrid",
    top: int = 10,
    where: str | None = None,
    format: str = "table",
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Matches:
    """Search an index for a query, for each of a batch, or for what is like one of its documents.

    Args:
        index: An index, or where one is saved.
        query: The words to look for, or a list of queries.
        queries: A file or a table of `id` and `text`, or of texts alone.
        like: A document's id, or its row number from 1 if the index has no ids.
        rank: "hybrid", "bm25", "cosine", "cosine-binary", "lsi" or "plsi".
        top: The most hits for each query.
        where: A condition on the other columns, such as "rating <= 3".
        format: "table", "jsonl" or "trec". The last needs no snippets, and so saves making them.
        jobs: Threads to use; all cores by default.
        progress: Called with the name of a stage that takes a while.
    """
    rank, top, format = checked_rank(rank), whole_number(top, "--top", 1, 2**31), checked_format(format)
    if sum(given is not None for given in (query, queries, like)) != 1:
        raise InputError("Give one of these: a query, --queries FILE, or --like ID.")
    index = index if isinstance(index, Index) else Index.load(index)
    table, id, notes = index.catalogue.table(len(index)), index.catalogue.id, list[str]()
    ids, among = None if id is None else as_ids(table[id]), _among(table, where, notes)
    # The arrays are as wide as asked for, but a huge `top` only means "all".
    top = min(top, max(len(index), 1000))
    with threads(checked_jobs(jobs)):
        if rank == "plsi" and not index.has_plsi and progress:
            progress("Learning the topics, which gemsift index --plsi would save")
        if like is None:
            given: Any = query if queries is None else queries
            asked = _asked(given, notes, single=isinstance(query, str))
            rows, scores = index.search(asked.values(), top, rank, among=among)
        else:
            row = _row_of(str(like).strip(), ids, len(index))
            asked, (rows, scores) = (
                {str(like).strip(): index.text(row)},
                index.like(row, top, rank, among=among),
            )
    hits, found = hit_table(list(asked), rows, scores, ids), rows[rows >= 0]
    columns = table.drop(id or [])
    columns = columns[found] if columns.width else columns
    shown = ([], []) if format == "trec" else _snippets(index, table, asked, rows, rank)
    notes.extend(_remarks(asked, rows, hits if format == "trec" else hits.clear()))
    return Matches(asked, rows, scores, hits, columns, *shown, rank, tuple(notes))


def checked_format(name: str) -> str:
    if (format := str(name).strip().lower()) not in FORMATS:
        raise InputError(f"--format: there is no format {name!r}. Choose from {', '.join(FORMATS)}.")
    return format


def _among(table: pl.DataFrame, where: str | None, notes: list[str]) -> Flags | None:
    if where is None or not where.strip():
        return None
    if not table.width:
        raise InputError("--where: this index holds texts alone, with no other columns. Leave it out.")
    among = select_rows(table, where)
    notes.append(f"--where leaves {among.sum():,} of {counted(len(among), 'document')}.")
    return among


def _row_of(id: str, ids: pl.Series | None, count: int) -> int:
    if ids is None:
        if id.isdecimal() and len(id) < 20 and 1 <= int(id) <= count:
            return int(id) - 1
        raise InputError(f"--like: this index goes by row numbers, from 1 to {count:,}, not {excerpt(id)}.")
    if (row := ids.index_of(id.encode(errors="replace").decode())) is None:
        raise InputError(
            f'--like: no document has the id {excerpt(id)}. The column "{ids.name}" holds the ids, '
            f"such as {listed(ids.head(3).to_list())}."
        )
    return row


def _asked(queries: Data, notes: list[str], *, single: bool) -> dict[str, str]:
    if not single:
        return read_queries(queries, notes)
    if not str(queries).strip():
        raise InputError("The query is empty. Give some words to look for.")
    return {"1": str(queries)}


def _snippets(
    index: Index, table: pl.DataFrame, asked: dict[str, str], rows: Ints, rank: str
) -> tuple[list[Snippet], list[Snippet]]:
    """Of each hit's text, less the title that it may open with; and of its title."""
    snippets, titles, column = list[Snippet](), list[Snippet](), index.catalogue.title
    for query, own in zip(asked.values(), rows, strict=True):
        own = own[own >= 0]
        texts = [index.text(row) for row in own.tolist()]
        heads = [] if column is None else table[column].gather(own).cast(pl.String).fill_null("").to_list()
        for at, head in enumerate(heads):
            texts[at] = texts[at].removeprefix(f"{head}\n\n")
        made = index.highlight(query, texts + heads, rank) if texts else []
        snippets += made[: len(texts)]
        titles += made[len(texts) :]
    return snippets, titles


def _remarks(asked: dict[str, str], rows: Ints, run: pl.DataFrame) -> list[str]:
    """`run` holds the hits that will be written for TREC."""
    notes, missed = [], [id for id, row in zip(asked, rows[:, 0].tolist(), strict=True) if row < 0]
    if missed:
        which = (
            "" if len(asked) == 1 else f" for {counted(len(missed), 'query', 'queries')}: {listed(missed, 5)}"
        )
        notes.append(f"Nothing was found{which}.")
    ids = pl.concat([run["query"], run["id"]])
    if len(spaced := ids.filter(ids.str.contains(r"\s"))):
        notes.append(
            f"TREC ids cannot hold white space, so those that do, such as {excerpt(spaced[0])}, are "
            "percent-encoded: a space is %20. Write them so in the judgements too."
        )
    return notes
