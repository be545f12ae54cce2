"""Merge a column's values, as a guide asks."""

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.choices import Choices, level_keys
from gemsift.reading.columns import find_column, resolve_columns
from gemsift.reading.guide import Guide
from gemsift.reading.tallies import Tally
from gemsift.reading.wording import excerpt, listed


def merge_values(table: pl.DataFrame, guide: Guide, *, strict: bool) -> tuple[pl.DataFrame, list[str]]:
    """The table with the new values, and notes. Unless `strict`, a column may be absent."""
    notes = []
    for name, merges in guide.values.items():
        if not strict and find_column(table, name) is None:
            continue
        place = f"values.{name}"
        (column,) = resolve_columns(table, name, guide.places.get(place, "values"))
        choices, replacements = Choices(Tally(table[column])), _replacements(guide, name)
        if absent := [old for key, (old, _) in replacements.items() if key not in choices.keys]:
            notes.append(guide.said(place, f'no row has {listed(absent, 5)} in "{column}".'))
        news = {key: new for key, (_, new) in replacements.items()}
        merged = choices.keys.replace_strict(news, default=None, return_dtype=pl.String)
        cells = merged.gather(choices.tally.places).fill_null(table[column].cast(pl.String))
        table = table.with_columns(cells.alias(column)) if merges else table
    return table, notes


def _replacements(guide: Guide, column: str) -> dict[str, tuple[str, str]]:
    """Each old value and its new one, by the old one's key."""
    pairs = [(old, new) for new, olds in guide.values[column].items() for old in olds]
    found: dict[str, tuple[str, str]] = {}
    for key, pair in zip(
        level_keys(pl.Series([old for old, _ in pairs], dtype=pl.String)), pairs, strict=True
    ):
        if found.setdefault(key, pair)[1] != pair[1]:
            raise InputError(
                guide.said(f"values.{column}", f"{excerpt(pair[0])} is merged into two values. Keep one.")
            )
    return found
