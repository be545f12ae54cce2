"""The ways in which people and programs write that a cell has no value."""

import polars as pl

from gemsift.reading.names import word_set

MISSING = word_set(
    r"na n/a n.a. n.a <na> nan -nan nat null (null) \n none nil missing undefined (blank) (empty) "
    "- -- --- – — ? ?? . .. inf +inf -inf infinity -infinity ∞ -∞ 0000-00-00 k.a. "
    "#n/a #na #div/0! #value! #ref! #name? #num! #null! #nv #wert!"
) | {"", "0000-00-00 00:00:00"}
_SPELLINGS = pl.Series(sorted(MISSING)).implode()


def is_missing(cells: pl.Series) -> pl.Series:
    """Which cells are blank or a spelling of "missing"."""
    if cells.dtype.is_float():
        return ~cells.is_finite().fill_null(False)
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells.is_null()
    spelled = pl.first().cast(pl.String).str.strip_chars().str.to_lowercase().is_in(pl.lit(_SPELLINGS))
    return cells.to_frame().select(spelled.fill_null(True)).to_series()
