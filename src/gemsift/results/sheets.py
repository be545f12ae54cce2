"""Tables as users open them in a spreadsheet."""

import io
from collections.abc import Collection, Sequence

import polars as pl

# What a spreadsheet would run as a formula, unless it is a number or a dash for "none".
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^\s*([+-]\s?[$€£]?[\d.,']*\d[\d.,']*([eE][+-]?\d+)?\s?[%€]?|[+-]+)\s*$"


def input_names(own: Collection[str], given: Sequence[str]) -> dict[str, str]:
    """New names, ending in "_input", for those of the user's columns that clash with gemsift's."""
    taken, renamed = {*own, *given}, {}
    for clash in (name for name in given if name in own):
        name = clash
        while name in taken:
            name += "_input"
        taken.add(name)
        renamed[clash] = name
    return renamed


def as_csv(table: pl.DataFrame) -> bytes:
    """UTF-8 CSV in which an apostrophe keeps any cell that looks like a formula as text."""

    def inert(cells: pl.Series) -> pl.Series:
        risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
        return ("'" + cells).zip_with(risky, cells) if risky.any() else cells

    texts = (pl.String, pl.Categorical, pl.Enum)
    columns = [inert(column.cast(pl.String)) if column.dtype in texts else column for column in table]
    buffer = io.BytesIO()
    # The header is written as a row, since escaping could make two names alike.
    pl.DataFrame([inert(pl.Series(table.columns)).to_list()], orient="row").write_csv(
        buffer, include_header=False
    )
    pl.DataFrame({str(at): column for at, column in enumerate(columns)}).write_csv(
        buffer, include_header=False
    )
    return buffer.getvalue()
