"""Turn Python values and typed columns into columns that can be written as CSV."""

import datetime
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from gemsift.errors import InputError
from gemsift.reading.limits import MAX_NESTING, check_shape
from gemsift.reading.names import unique_names
from gemsift.reading.records import Records, make_records

_NESTED = (Mapping, list, tuple, set, frozenset, np.ndarray)
_EXACT_INTEGERS = 2**53  # Larger ones change when they share a column with floats.
_PLAIN_KINDS = ({bool}, {int}, {float}, {datetime.date}, {datetime.time})


class Unreadable:
    """Stands among the items for a record that could not be parsed."""

    def __init__(self, raw: str, problem: str) -> None:
        self.raw, self.problem = raw, problem


def records_from_items(items: Sequence[Any], source: str, keyed: bool = False) -> Records:
    """One row an item. Mappings give their keys as columns. With none, unless `keyed`, items are texts."""
    keyed = keyed or any(isinstance(item, Mapping) for item in items)
    if not keyed and any(isinstance(item, _NESTED) for item in items):
        raise InputError(
            f"The items of {source} are lists. Give each record as one text, or as an object with fields."
        )
    rows = [_as_row(item, keyed) for item in items]
    good = [row if isinstance(row, Mapping) else {} for row in rows]
    keys = dict.fromkeys(key for row in good for key in row)
    check_shape(len(rows), len(keys), source)
    columns = [(key, [row.get(key) for row in good]) for key in keys]
    broken = [row if isinstance(row, Unreadable) else None for row in rows]
    if any(broken):
        columns.append(("raw", [row.raw if row else None for row in broken]))
    problems = [row.problem if row else None for row in broken]
    return make_records(table_from_columns(columns), source, problems=problems)


def _as_row(item: Any, keyed: bool) -> Mapping[Any, Any] | Unreadable:
    if isinstance(item, dict | Unreadable | Mapping):
        return item
    if not keyed:
        return {"text": item}
    value = _plain(item)
    return (
        {} if value is None else Unreadable(_as_text(value), "not an object with fields, as the others are")
    )


def table_from_columns(columns: Iterable[tuple[Any, Sequence[Any] | pl.Series]]) -> pl.DataFrame:
    pairs = list(columns)
    names = unique_names(_valid(str(name)) for name, _ in pairs)
    series = [_writable(values) if isinstance(values, pl.Series) else _series(values) for _, values in pairs]
    return pl.DataFrame([column.alias(name) for name, column in zip(names, series, strict=True)])


def writable_table(table: pl.DataFrame) -> pl.DataFrame:
    return table_from_columns((column.name, column) for column in table)


def in_one_piece(column: pl.Series) -> pl.Series:
    """A column of floats with no nulls in one array, which its values can then share. Others as they are.

    NumPy asks the system for large pages, as Polars does not, which makes scattered rows quicker to fetch.
    """
    if column.dtype != pl.Float64 or column.has_nulls():
        return column
    return pl.Series(column.name, np.concatenate([chunk.to_numpy() for chunk in column.get_chunks()]))


def join_runs(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Runs of rows from `records_from_items` as one table, each column typed as all its values allow."""
    columns = []
    for name in dict.fromkeys(name for table in tables for name in table.columns):
        runs = [table.get_column(name, default=pl.Series([None]).clear(table.height)) for table in tables]
        types = {run.dtype for run in runs if run.count()}
        exact = types == {pl.Int64, pl.Float64} and all(
            (run.abs() < _EXACT_INTEGERS).all() for run in runs if run.dtype == pl.Int64
        )
        if len(types) > 1 and not exact:
            runs, types = [run if run.dtype == pl.String else _texts(run.to_list()) for run in runs], set()
        dtype = pl.Float64() if exact else next(iter(types), pl.String())
        columns.append(pl.concat([run.cast(dtype) for run in runs], rechunk=False).alias(name))
    return pl.DataFrame(columns)


def _writable(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype in (pl.Categorical, pl.Enum, pl.Null):
        return column.cast(pl.String)
    if dtype == pl.Duration:
        return column.dt.to_string("iso")
    if dtype.is_numeric() or dtype.is_temporal() or dtype in (pl.String, pl.Boolean):
        return column
    return _series(column.to_list())


def _series(values: Sequence[Any]) -> pl.Series:
    """Values of one plain type keep it. A mixture becomes text, which loses nothing."""
    if not set(map(type, values)) <= {str, int, bool, type(None)}:
        values = [_plain(value) for value in values]
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {str}:
            return pl.Series(values, dtype=pl.String)
        if kinds == {int, float} and all(abs(v) < _EXACT_INTEGERS for v in values if type(v) is int):
            return pl.Series(values, dtype=pl.Float64, strict=False)
        if kinds in _PLAIN_KINDS or _are_comparable_times(values, kinds):
            return pl.Series(values, dtype=pl.Int64 if kinds == {int} else None)
    except TypeError, OverflowError, UnicodeError:  # Integers past 64 bits; lone surrogates.
        pass
    return _texts(values)


def _texts(values: Sequence[Any]) -> pl.Series:
    return pl.Series([None if v is None else _valid(_as_text(v)) for v in values], dtype=pl.String)


def _are_comparable_times(values: Sequence[Any], kinds: set[type]) -> bool:
    is_time = all(issubclass(kind, datetime.datetime) for kind in kinds)
    return is_time and len({value.tzinfo for value in values if value is not None}) == 1


def _plain(value: Any) -> Any:
    """A built-in value for a NumPy scalar, and None for each library's spelling of "missing"."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if (isinstance(value, float) and value != value) or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, (bool, *_NESTED)):
        return json.dumps(_as_json(value, depth=1), ensure_ascii=False)
    return str(value)


def _as_json(value: Any, depth: int) -> Any:
    if not isinstance(value, _NESTED):
        value = _plain(value)
        return value if value is None or isinstance(value, str | int | float) else _as_text(value)
    if depth > MAX_NESTING:
        raise InputError(f"A value in the input is nested more than {MAX_NESTING} levels deep. Flatten it.")
    if isinstance(value, Mapping):
        return {str(key): _as_json(item, depth + 1) for key, item in value.items()}
    items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
    return [_as_json(item, depth + 1) for item in items]


def _valid(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold; a cut-off emoji leaves one."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
