"""Lists, dicts and data frames. pandas and Arrow are known by their interfaces, and never imported."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import polars as pl

from gemsift.errors import InputError
from gemsift.reading.cells import records_from_items, table_from_columns, writable_table
from gemsift.reading.records import Records, make_records

_TABLE = "a table"


def read_object(data: Any) -> Records | None:
    """Read a table, a series or a dict of columns; None for anything else."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if hasattr(data, "iloc") and data.ndim == 2:
        return make_records(_from_pandas(data), _TABLE)
    if isinstance(data, pl.DataFrame) or (_is_arrow(data) and hasattr(data, "schema")):
        return make_records(writable_table(pl.DataFrame(data)), _TABLE)
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf":
        columns = (("", pl.Series(column, nan_to_null=True)) for column in data.T)
        return make_records(table_from_columns(columns), _TABLE)
    if isinstance(data, Mapping):
        return make_records(_from_mapping(data), _TABLE)
    if hasattr(data, "iloc") or _is_arrow(data):
        name = getattr(data, "name", None) or "text"
        return make_records(table_from_columns([(name, _column(data))]), "a list of texts")
    return None


def as_list(data: Any) -> list[Any]:
    if isinstance(data, np.ndarray) and data.ndim > 0:
        return (data[:, 0] if data.shape[1:] == (1,) else data).tolist()
    if isinstance(data, Set):
        raise InputError("A set has no order to match the results to. Pass a list, such as sorted(texts).")
    if isinstance(data, bytes | np.ndarray) or not isinstance(data, Iterable):
        raise InputError(
            f"Cannot read data of type {type(data).__name__}. Pass a path, a list of texts or a data frame."
        )
    return list(data)


def read_items(items: list[Any]) -> Records:
    keyed = any(isinstance(item, Mapping) for item in items)
    return records_from_items(items, "a list of records" if keyed else "a list of texts")


def _is_arrow(data: Any) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


def _from_pandas(frame: Any) -> pl.DataFrame:
    # A named index is data, often the id; an unnamed one is only positions.
    named = [(at, name) for at, name in enumerate(frame.index.names) if name is not None]
    index = [(name, frame.index.get_level_values(at).to_series()) for at, name in named if name not in frame]
    return table_from_columns((name, _column(column)) for name, column in [*index, *frame.items()])


def _from_mapping(data: Mapping[Any, Any]) -> pl.DataFrame:
    for name, values in data.items():
        if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
            raise InputError(
                f'The value of "{name}" is not a list. Pass a dict of lists, or a list of dicts.'
            )
    columns = {name: _column(values) for name, values in data.items()}
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f'"{name}" has {len(values):,}' for name, values in columns.items())
        raise InputError(f"The columns differ in length: {lengths}. Give each one value per record.")
    return table_from_columns(columns.items())


def _column(values: Any) -> list[Any] | pl.Series:
    if hasattr(values, "iloc"):
        # Polars' own conversion needs pyarrow for anything but NumPy's types.
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            return pl.Series(values.to_numpy(), nan_to_null=True)
        return values.tolist()
    return pl.Series(values) if _is_arrow(values) else as_list(values)
