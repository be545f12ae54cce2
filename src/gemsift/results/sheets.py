"""Tables as users open them in a spreadsheet."""

import io
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from gemsift.compute.blocks import map_lazily
from gemsift.compute.progress import Meter
from gemsift.compute.spool import slices
from gemsift.results.formulas import inert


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
    return b"".join(csv_pieces(table))


def csv_pieces(table: pl.DataFrame) -> Iterator[bytes]:
    """`as_csv`, some rows at a time."""
    # The header is written as a row, since escaping could make two names alike.
    yield _lines(pl.DataFrame([table.columns], orient="row"))
    runs = list(slices(table))
    meter = Meter("Writing", len(runs))
    for lines in map_lazily(_lines, runs):
        yield lines
        meter.advance(1)


def _lines(rows: pl.DataFrame) -> bytes:
    texts, buffer = (pl.String, pl.Categorical, pl.Enum), io.BytesIO()
    columns = [inert(column.cast(pl.String)) if column.dtype in texts else column for column in rows]
    pl.DataFrame({str(at): column for at, column in enumerate(columns)}).write_csv(
        buffer, include_header=False
    )
    return buffer.getvalue()
