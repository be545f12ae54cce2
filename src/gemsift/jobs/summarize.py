"""Summarise each record, each group of records, or the whole input, in its own sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Ints, offsets_of
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.describe.abstracts import abstract
from gemsift.describe.summaries import Length
from gemsift.errors import InputError
from gemsift.features.corpus import gather_corpus
from gemsift.jobs.options import PathLike, as_names, checked_jobs, whole_number, with_paths
from gemsift.language.lexicons import lexicon
from gemsift.language.terms import Analyzer
from gemsift.reading import Columns, Data, Records, choose_columns, join_texts, read_records
from gemsift.reading.columns import resolve_columns
from gemsift.reading.where import select_rows
from gemsift.reading.wording import counted
from gemsift.results.grouping import OWN_COLUMNS
from gemsift.results.summaries import Summaries, starts_summaries
from gemsift.storage import write_files
from gemsift.targets import opening, refuse_foreign, refuse_overwriting

_SENTENCES = 3
# Each sentence of a summary costs a pass over the text, so the length is bounded.
_MOST_SENTENCES, _MOST_WORDS, _MOST_PHRASES = 500, 10_000, 100
# A group is read up to this many characters. By then the counts of its common terms have long settled.
_READ = 3_000_000


@dataclass(frozen=True, eq=False)
class _Units:
    """The sets of records that each get a summary.

    Attributes:
        labels: What names each summary, a row for each, and in `unit` which of the units it is.
        rows: The records to read, unit after unit, and `units` the unit of each.
    """

    labels: pl.DataFrame
    unit: Ints
    rows: Ints
    units: Ints
    notes: tuple[str, ...] = ()


@fork_safe
def summarize(
    data: Data,
    *,
    output: PathLike | None = None,
    text: str | Sequence[str] = (),
    id: str | None = None,
    by: str | None = None,
    together: bool = False,
    where: str | None = None,
    sentences: int | None = None,
    words: int | None = None,
    phrases: int = 5,
    language: str | None = None,
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Summaries:
    """Choose the sentences that best stand for each record, without repetition, and find its key phrases.

    Args:
        data: A path, a list of paths, a list of texts, or a table.
        output: A .csv or .jsonl file to write the summaries to.
        text: The text columns; by default the column of prose.
        id: A column to label each record's summary with; by default its title or file name, if it has one.
        by: A column whose values each get one summary, in place of one for each record.
        together: Make one summary of all the records.
        where: A condition that picks the records, such as "rating <= 3".
        sentences: The most sentences in a summary; 3 unless `words` is given.
        words: The most words in a summary. A sentence is never cut, so a lone one may be longer.
        phrases: The most key phrases for each summary.
        language: An ISO 639-1 code. Detected when left out.
        jobs: Threads to use; all cores by default.
        progress: Called with the name of each stage.

    Raises:
        InputError: A mistake in the data or the options.
    """
    tell, length = progress or (lambda _: None), _checked_length(sentences, words)
    phrases = whole_number(phrases, "--phrases", 0, _MOST_PHRASES)
    analyzer = None if language is None else Analyzer((lexicon(language).code,))
    if together and by is not None:
        raise InputError("--together makes one summary, and --by one for each value. Leave out one of them.")
    path = None if output is None else Path(output).expanduser()
    with threads(checked_jobs(jobs)):
        tell("Reading")
        records = read_records(with_paths(data))
        if path is not None:
            _check_output(path, records.files)
        by = None if by is None else resolve_columns(records.table, by, "--by")[0]
        columns = _columns(records.table, as_names(text), id, by)
        texts = join_texts(records.table, columns.text).to_list()
        picked = select_rows(records.table, where)
        if not picked.any():
            raise InputError(f"--where: no row meets {where!r}. Loosen the condition.")
        tell("Summarising")
        if together or by is not None:
            units = _groups(texts, picked & records.readable, None if by is None else records.table[by])
        else:
            units = _documents(texts, picked, records, columns.id or columns.title)
        if not any(texts[row].strip() for row in units.rows):
            raise InputError(
                f"There is no text to summarise in {records.source}. Name its column with --text."
            )
        found = abstract([texts[row] for row in units.rows.tolist()], units.units, length, phrases, analyzer)
    notes = (*records.notes, *columns.notes, *units.notes)
    summaries = Summaries.of(units.labels, units.unit, units.rows, found.sentences, found.phrases, notes)
    if path is not None:
        write_files(
            {path: summaries.as_csv() if path.suffix.lower() == ".csv" else summaries.as_json_lines()}
        )
    return summaries


def _checked_length(sentences: int | None, words: int | None) -> Length:
    usual = _SENTENCES if words is None else _MOST_SENTENCES
    return Length(
        usual if sentences is None else whole_number(sentences, "--sentences", 1, _MOST_SENTENCES),
        None if words is None else whole_number(words, "--words", 1, _MOST_WORDS),
    )


def _columns(table: pl.DataFrame, text: Sequence[str], id: str | None, by: str | None) -> Columns:
    """Names of groups can read as prose, so they are kept out of the search for the text."""
    own = OWN_COLUMNS if tuple(table.columns[: len(OWN_COLUMNS)]) == OWN_COLUMNS else ()
    named = resolve_columns(table, text, "--text")
    passed_over = [name for name in dict.fromkeys([*own, by]) if name is not None and name not in named]
    return choose_columns(table, text=text, id=id, ignore=passed_over, need_text=True)


def _documents(texts: list[str], picked: Flags, records: Records, label: str | None) -> _Units:
    """Copies share a unit. A record that could not be read has unit -1, and so an empty summary."""
    corpus = gather_corpus(texts, picked & records.readable, None, 0)
    labels = pl.DataFrame({"row": np.arange(1, len(texts) + 1)})
    if label is not None:
        labels = labels.with_columns(records.table[label].alias(_free(label)))
    # Copies may differ in the space before them, and the offsets must hold for each.
    indents = np.fromiter((len(text) - len(text.lstrip()) for text in texts), np.int64, len(texts))
    rows = np.flatnonzero(corpus.places >= 0)
    keys = corpus.places[rows] * (indents.max() + 1) + indents[rows]
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    unit = np.full(len(texts), -1)
    unit[rows] = inverse
    return _Units(labels.filter(picked), unit[picked], rows[firsts], np.arange(len(firsts)))


def _groups(texts: list[str], picked: Flags, values: pl.Series | None) -> _Units:
    """The largest group first. Each is read in the order of its texts' hashes, and a copy only once."""
    notes = []
    if values is None:
        labels, groups = pl.DataFrame({"records": [int(picked.sum())]}), np.where(picked, 0, -1)
    else:
        labels, groups = _number_values(values, picked)
        if lacking := int((picked & (groups < 0)).sum()):
            notes.append(f'Left out {counted(lacking, "row")} with no value in "{values.name}".')
    corpus = gather_corpus(texts, groups >= 0, None, 0, groups)
    order = np.lexsort((corpus.hashes, corpus.known))
    units = corpus.known[order]
    before = offsets_of(np.fromiter(map(len, corpus.texts), np.int64, len(order))[order])[:-1]
    read = before - before[np.searchsorted(units, units)] < _READ
    if sampled := len(np.unique(units[~read])):
        notes.append(f"Read a sample of {_READ:,} characters for {counted(sampled, 'large group')}.")
    return _Units(labels, np.arange(labels.height), corpus.first_rows[order[read]], units[read], tuple(notes))


def _number_values(values: pl.Series, picked: Flags) -> tuple[pl.DataFrame, Ints]:
    """The distinct values with their counts of records, and each record's place among them, or -1."""
    filled = picked & (values.cast(pl.String).str.strip_chars().fill_null("") != "").to_numpy()
    if not filled.any():
        raise InputError(f'--by: the column "{values.name}" is empty. Choose another.')
    keys = values.alias("key").to_frame()
    labels = (
        keys.filter(filled).group_by("key").len("records").sort("records", "key", descending=[True, False])
    )
    places = keys.join(labels.with_row_index(), "key", "left", maintain_order="left")["index"]
    groups = np.where(filled, places.fill_null(0).to_numpy().astype(np.int64), -1)
    return labels.rename({"key": _free(values.name)}).cast({"records": pl.Int64}), groups


def _free(name: str) -> str:
    return f"{name}_input" if name in Summaries.OWN_COLUMNS else name


def _check_output(path: Path, inputs: Sequence[Path]) -> None:
    refuse_overwriting([path], inputs)
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(
            f"Summaries are written as CSV or JSON Lines, not as {path.name}. Name a .csv or .jsonl file."
        )
    refuse_foreign(path, lambda own: starts_summaries(opening(own)), "a file of gemsift summarize")
