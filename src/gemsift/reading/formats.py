"""Choose the reader for the content of a file that holds a table, or lines."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath

import polars as pl

from gemsift.compute.blocks import map_lazily
from gemsift.compute.progress import Meter
from gemsift.compute.spool import rewritten, slices, spooled
from gemsift.errors import InputError
from gemsift.reading.cells import in_one_piece, table_from_columns, writable_table
from gemsift.reading.decoding import Decoder
from gemsift.reading.delimited import read_delimited, read_lines
from gemsift.reading.json_text import looks_like_json, read_json
from gemsift.reading.limits import check_shape
from gemsift.reading.margins import without_margins
from gemsift.reading.records import Records, make_records
from gemsift.reading.streams import peek, whole, whole_lines
from gemsift.reading.workbooks import read_workbook

_DELIMITED = frozenset({".csv", ".tsv", ".tab", ".psv"})
_JSON_LINES = frozenset({".jsonl", ".ndjson"})
_WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
_PARQUET = frozenset({".parquet", ".pq"})
TABLE_SUFFIXES = _DELIMITED | _JSON_LINES | _WORKBOOKS | _PARQUET | {".json"}

OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
_WORKBOOK_STARTS = (b"PK\x03\x04", OLD_OFFICE_START)
_FENCE_START = re.compile(rb"\s*+```\w*+ *+\n")
# A row group that two runs of a Parquet file share is unpacked twice, so runs are long.
_FIRST_RUN_ROWS, _RUN_BYTES = 4096, 2**26


def format_suffix(name: str) -> str:
    """The suffix that names the format: ".csv" for "Data.CSV.gz"."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_workbook(data: bytes, name: str) -> bool:
    """Many an ".xls" export is really tab-separated text."""
    return data.startswith(_WORKBOOK_STARTS) or (bool(data) and format_suffix(name) in _WORKBOOKS - {".xls"})


def read_content(data: bytes, source: str) -> Records:
    """Read decompressed content. `source` is the file's name, and its suffix the hint to the format."""
    return read_chunks([data], source)


def read_chunks(chunks: Iterable[bytes], source: str, file: Path | None = None) -> Records:
    """As `read_content`, holding few chunks at a time. Parquet needs the `file` that they come from."""
    (first, more, chunks), suffix = peek(chunks), format_suffix(source)
    if is_workbook(first, source):
        return without_margins(read_workbook(whole(chunks, source), source))
    if more and first.startswith(b"PAR1") and file and _is_parquet(file):
        return _read_parquet(file, source)
    if (first and suffix in _PARQUET) or first.startswith(b"PAR1"):
        chunks = [data := whole(chunks, source)]
        if suffix in _PARQUET or data.endswith(b"PAR1"):
            return _read_parquet(io.BytesIO(data), source)
    decoder = Decoder(source)
    records = _read_text(whole_lines(decoder.chunks(chunks), source), suffix, source)
    return replace(records, notes=(*decoder.notes, *records.notes))


def _read_text(chunks: Iterable[bytes], suffix: str, source: str) -> Records:
    if suffix == ".txt":
        return read_lines(chunks, source)
    first, more, chunks = peek(chunks)
    if not more:
        chunks = [first := _without_code_fence(first)]
    if suffix in _DELIMITED:
        return without_margins(read_delimited(chunks, source))
    if suffix == ".json" or suffix in _JSON_LINES or looks_like_json(first):
        return read_json(chunks, source, lines=suffix in _JSON_LINES)
    return without_margins(read_delimited(chunks, source, or_lines=True))


def _without_code_fence(data: bytes) -> bytes:
    """Data copied from a chat comes in a fence. Its first line stays, blank, to keep line numbers true."""
    start = _FENCE_START.match(data)
    if start and (body := data.rstrip()).endswith(b"\n```"):
        return b"\n" * start[0].count(b"\n") + body[start.end() : -3]
    return data


def _is_parquet(file: Path) -> bool:
    """Whether it is so as it lies on the disk: not gzipped, and no pipe."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        start = stream.read(4)
        stream.seek(-4, io.SEEK_END)
        return start == stream.read() == b"PAR1"


def _read_parquet(content: Path | io.BytesIO, source: str) -> Records:
    try:
        scan = pl.scan_parquet(content, glob=False, hive_partitioning=False)
        rows = scan.select(pl.len()).collect().item()
        check_shape(rows, len(scan.collect_schema()), source)
        if isinstance(content, io.BytesIO):
            return make_records(rewritten(scan.collect(), writable_table), source)
        return make_records(_long_table(scan, rows, source), source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{source} is not a readable Parquet file. Copy or export it again.") from error


def _long_table(scan: pl.LazyFrame, rows: int, source: str) -> pl.DataFrame:
    """Floats are read a few whole columns at a time, so that joining their pieces never doubles them all."""
    schema, step = scan.collect_schema(), max(_RUN_BYTES // max(8 * rows, 1), 1)
    floats = [at for at, dtype in enumerate(schema.dtypes()) if dtype == pl.Float64]
    others = sorted(set(range(len(schema))) - set(floats))
    meter = Meter(f"Reading {source}", rows * len(schema))
    columns: dict[int, pl.Series] = {}
    batches = [floats[start : start + step] for start in range(0, len(floats), step)]
    read = map_lazily(lambda some: [*map(in_one_piece, scan.select(pl.nth(some)).collect())], batches)
    for some, own in zip(batches, read, strict=True):
        columns.update(zip(some, own, strict=True))
        meter.advance(rows * len(some))
    if others:
        columns.update(zip(others, spooled(_runs(scan.select(pl.nth(others)), rows, meter)), strict=True))
    return table_from_columns((name, columns[at]) for at, name in enumerate(schema))


def _runs(scan: pl.LazyFrame, rows: int, meter: Meter) -> Iterator[pl.DataFrame]:
    """Each run is sized by the last. Polars' own batches would decode far ahead of their reader."""
    start, size = 0, _FIRST_RUN_ROWS
    while start < max(rows, 1):
        run = scan.slice(start, size).collect()
        yield from map(writable_table, slices(run))
        start += size
        size = max(1, min(8 * size, size * _RUN_BYTES // max(int(run.estimated_size()), 1)))
        meter.advance(run.height * run.width)
