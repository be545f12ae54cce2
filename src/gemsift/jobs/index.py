"""Make documents searchable."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from gemsift.compute.forks import fork_safe
from gemsift.compute.remote import is_distributed
from gemsift.errors import InputError
from gemsift.features.encoders import checked_encoder
from gemsift.jobs.ids import as_ids, check_ids, is_id, named_ids
from gemsift.jobs.options import (
    PathLike,
    as_names,
    checked_jobs,
    checked_stemmer,
    checked_stop_words,
    with_paths,
)
from gemsift.jobs.working import working
from gemsift.language.lexicons import lexicon
from gemsift.reading import Data, choose_columns, join_texts, match_text_columns, read_records
from gemsift.reading.columns import find_column, resolve_columns
from gemsift.reading.wording import counted, listed
from gemsift.retrieval.catalogue import Catalogue
from gemsift.retrieval.index import Index
from gemsift.retrieval.index_file import check_replaceable
from gemsift.retrieval.strings import Strings
from gemsift.targets import refuse_overwriting

_DEFAULTS = {"encoder": "static", "language": None, "stop_words": None, "stemmer": "snowball"}


@fork_safe
def index(
    data: Data,
    *,
    output: PathLike | None = None,
    text: str | Sequence[str] = (),
    id: str | None = None,
    add: bool = False,
    encoder: PathLike | None = "static",
    language: str | None = None,
    stop_words: Iterable[str] | PathLike | None = None,
    stemmer: str = "snowball",
    plsi: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Callable[[str], None] | None = None,
) -> Index:
    """Index the texts of files or a table, and keep the other columns beside them.

    Args:
        data: A path, a list of paths, a list of texts, or a table.
        output: The file to save the index in.
        text: The columns to search. By default the column of prose, after a title if there is one.
        id: The column that names each document. By default an obvious one, or else row numbers.
        add: Add the documents to the index at `output`, which keeps its settings.
        encoder: "static", "none", or a transformer's hub name or folder.
        language: Such as "en"; detected by default.
        stop_words: The words to drop, or a file of them.
        stemmer: "snowball", "porter", "lemma" or "none".
        plsi: Also learn the topics that the rank "plsi" needs, so that no search has to.
        jobs: Threads to use; all cores by default.
        scheduler: The address of a Dask cluster, whose workers then count and encode the documents.
        client: A `dask.distributed.Client`, in place of `scheduler`.
        progress: Called with the name of each stage, and in a long one with the time left.
    """
    tell, path = progress or (lambda _: None), None if output is None else Path(output).expanduser()
    settings: dict[str, Any] = {
        "encoder": checked_encoder(encoder),
        "language": lexicon(language).code if language else None,
        "stop_words": checked_stop_words(stop_words),
        "stemmer": checked_stemmer(stemmer),
    }
    with working(checked_jobs(jobs), scheduler, client, progress):
        earlier = _earlier(path, settings) if add else None
        tell("Reading")
        notes: list[str] = []
        texts, catalogue = _read(data, path, earlier, as_names(text), id, notes)
        topics = plsi or (earlier is not None and earlier.has_plsi)
        tell("Indexing")
        built = Index(texts, **settings) if earlier is None else earlier.add(texts, catalogue=catalogue)
        built.catalogue = catalogue
        if topics:
            tell("Learning the topics")
            built.prepare("plsi")
        if path is not None:
            tell("Learning the meanings")
            built.save(path)
        elif is_distributed():  # The cluster will be gone by the first search.
            built.prepare()
    built.notes = tuple(notes)
    return built


def _earlier(path: Path | None, settings: dict[str, Any]) -> Index:
    if path is None:
        raise InputError("--add needs the index to add to. Name it with -o.")
    earlier = Index.load(path)
    for name, value in settings.items():
        if value not in (_DEFAULTS[name], earlier.settings[name]):
            raise InputError(
                f"--{name.replace('_', '-')} differs from what {path.name} was built with. "
                "Leave it out, or build the index again without --add."
            )
    return earlier


def _read(
    data: Data,
    path: Path | None,
    earlier: Index | None,
    text: Sequence[str],
    id: str | None,
    notes: list[str],
) -> tuple[Strings, Catalogue]:
    """The new texts, and the catalogue of all. The table itself is let go before the work starts."""
    records = read_records(with_paths(data), skip=path)
    if path is not None:
        refuse_overwriting([path], records.files)
        check_replaceable(path)
    notes.extend(records.notes)
    return (
        _first(records.table, text, id, notes)
        if earlier is None
        else _more(earlier, records.table, text, id, notes)
    )


def _first(
    table: pl.DataFrame, text: Sequence[str], id: str | None, notes: list[str]
) -> tuple[Strings, Catalogue]:
    columns = choose_columns(table, text=text, id=id, need_text=True)
    searched, title = columns.text, None if columns.title == "file" else columns.title
    if not text and title is not None:
        searched = (title, *searched)
        notes.append(f"Searching {listed(searched)}. Choose other columns with --text.")
    else:
        notes.extend(columns.notes)
    if columns.id is not None:
        check_ids(table[columns.id], "document", ", or leave out --id")
    id = columns.id or _obvious_id(table.drop(searched), notes)
    return _texts(table, searched, notes), Catalogue.of(table, searched, id, title)


def _obvious_id(table: pl.DataFrame, notes: list[str]) -> str | None:
    named = named_ids(table)
    if found := next((name for name in named if is_id(table[name])), None):
        notes.append(f'Documents go by the column "{found}". Choose another with --id.')
    else:
        reason = f', since "{named[0]}" has repeats or gaps' if named else ""
        notes.append(f"Documents go by their row numbers, from 1{reason}. Choose a column with --id.")
    return found


def _texts(table: pl.DataFrame, columns: Sequence[str], notes: list[str]) -> Strings:
    texts = join_texts(table, columns)
    if (empty := int((texts == "").sum())) == len(texts):
        raise InputError(f"There is no text in {listed(columns)}. Name the column that holds it with --text.")
    if empty:
        notes.append(f"No text in {counted(empty, 'row')}, which no search will find.")
    return Strings.of_texts(texts)


def _more(
    earlier: Index, table: pl.DataFrame, text: Sequence[str], id: str | None, notes: list[str]
) -> tuple[Strings, Catalogue]:
    kept, old = earlier.catalogue, earlier.catalogue.table(len(earlier))
    columns = match_text_columns(table, kept.text, text=text)
    notes.extend(columns.notes)
    texts = _texts(table, columns.text, notes)
    new = table.drop(set(columns.text) - {find_column(table, name or "") for name in (kept.id, kept.title)})
    new = new.rename({own: name for name in old.columns if (own := find_column(new, name))})
    if kept.id is not None:
        new = new.with_columns(_new_ids(table, kept.id, id, old).alias(kept.id))
        old = old.with_columns(as_ids(old[kept.id]))
    elif id is not None:
        raise InputError("--id: this index goes by row numbers. Leave it out, or build the index again.")
    notes.append(f"Added {counted(len(texts), 'document')}.")
    joined = _stacked(old, len(earlier), new, len(texts))
    return texts, Catalogue.of(joined, kept.text, kept.id, kept.title)


def _new_ids(table: pl.DataFrame, kept: str, given: str | None, old: pl.DataFrame) -> pl.Series:
    name = resolve_columns(table, given, "--id")[0] if given else find_column(table, kept)
    if name is None:
        raise InputError(
            f'The index names its documents by the column "{kept}", which this input lacks. '
            "Add it, or name the input's own with --id."
        )
    check_ids(table[name], "document", "")
    ids = as_ids(table[name])
    if len(taken := ids.filter(ids.is_in(as_ids(old[kept]).implode()))):
        raise InputError(
            f"The index already holds the ids {listed(taken.to_list(), 5)}. Leave those documents out, "
            "or build the index again without --add."
        )
    return ids


def _stacked(old: pl.DataFrame, before: int, new: pl.DataFrame, added: int) -> pl.DataFrame:
    """The union of the columns. One whose type differs becomes text, unless it is numbers in both."""
    shared = [(old[name], new[name]) for name in old.columns if name in new.columns]
    mixed = [
        a.name
        for a, b in shared
        if a.dtype != b.dtype and not (a.dtype.is_numeric() and b.dtype.is_numeric())
    ]
    parts = [
        part.cast(dict.fromkeys(mixed, pl.String)) if part.width else other.clear(height)
        for part, other, height in ((old, new, before), (new, old, added))
    ]
    return pl.concat(parts, how="diagonal_relaxed")
