"""The column that names each document or query."""

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.names import name_words, word_set
from gemsift.reading.wording import counted, listed

_ID_NAMES = word_set("id uuid uid guid key docid docno documentid qid queryid pmid")


def as_ids(column: pl.Series) -> pl.Series:
    """Strings, null where blank. A spreadsheet's 7.0 is 7."""
    ids = column.cast(pl.String).str.strip_chars()
    return (ids.str.strip_suffix(".0") if column.dtype.is_float() else ids).replace("", None)


def named_ids(table: pl.DataFrame) -> list[str]:
    """The columns whose names say that they may be ids, the likeliest first."""
    words = {name: name_words(name) for name in table.columns}
    plain = [name for name in words if "".join(words[name]) in _ID_NAMES]
    return plain + [
        name for name in words if name not in plain and (words[name][-1] == "id" or name == "file")
    ]


def is_id(column: pl.Series) -> bool:
    ids = as_ids(column)
    return not ids.null_count() and ids.n_unique() == len(ids)


def check_ids(column: pl.Series, what: str, fix: str) -> None:
    """`what` is "document" or "query"."""
    ids = as_ids(column)
    if ids.null_count():
        raise InputError(
            f'The id column "{column.name}" is empty in {counted(ids.null_count(), "row")}, first in row '
            f"{ids.is_null().arg_true()[0] + 1:,}. Give every {what} an id{fix}."
        )
    if ids.n_unique() < len(ids):
        repeated = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
        raise InputError(
            f'The id column "{column.name}" repeats {listed(repeated.to_list(), 5)}. '
            f"Give every {what} an id of its own{fix}."
        )
