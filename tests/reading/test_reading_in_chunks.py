"""A file that is read in small chunks, and spooled, must give what it gives when it is read whole."""

import csv
import gzip
import io
import json
import os
import tempfile
from unittest import mock

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.compute import spool
from gemsift.errors import InputError
from gemsift.reading import formats, join_texts, limits, read_records

WORDS = "the café in Köln served a naïve crème brûlée to über many señores"
ROWS = [[str(at), f"{WORDS} number {at}", "ab"[at % 2]] for at in range(400)]


def outcome(path):
    try:
        records = read_records(path)
    except InputError as error:
        return str(error)
    return records.table.schema, records.table.rows(), records.problems.to_list(), records.notes


def in_chunks(path, size=4096):
    with mock.patch.object(limits, "CHUNK_BYTES", size), mock.patch.object(spool, "HELD_BYTES", 0):
        return outcome(path)


def as_text(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **options).writerows([["id", "text", "kind"], *rows])
    return stream.getvalue()


def with_lines(text, **lines):
    own = text.split("\r\n")
    for at, line in lines.items():
        own[int(at[1:])] = line
    return "\n".join(own)


CLEAN = as_text(ROWS)
OBJECTS = [json.dumps({"id": at, "text": text}) for at, (_, text, _) in enumerate(ROWS)]
FILES = {
    "clean.csv": CLEAN,
    "breaks.csv": as_text([[at, text.replace(" ", '\n"'), kind] for at, text, kind in ROWS]),
    "long cell.csv": as_text([*ROWS, ["1", 'a "line", of it\n' * 3000, "a"], *ROWS]),
    "quoted.csv": as_text([[at, text, ""] for at, text, _ in ROWS], quoting=csv.QUOTE_ALL),
    "tabs.tsv": as_text(ROWS, delimiter="\t").replace("number 25", '5" number'),
    "spaced.csv": CLEAN.replace(",", ", "),
    "old mac.csv": CLEAN.replace("\r\n", "\r"),
    "doubled.csv": CLEAN.replace("\r\n", "\r\r\n"),
    "ragged.csv": with_lines(CLEAN, _90="", _200="a fragment", _300="1,2,3,4,5", _350="7,one, two,b"),
    "stray.csv": with_lines(CLEAN, _100='7,"open,a', _300='8,a 5" one,b'),
    "enclosed.csv": with_lines(CLEAN, _250='7,"open,a', _252='8,shut",b'),
    "overfull.csv": CLEAN + "1,2,3,4,5\n" * 60,
    "cp1252.csv": CLEAN.encode("cp1252"),
    "late cp1252.csv": (as_text([[at, "plain words", "a"] for at in range(900)]) + CLEAN).encode("cp1252"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "marked.csv": CLEAN.encode("utf-8-sig"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "cut.csv.gz": gzip.compress(CLEAN.encode())[:-20],
    "lines.txt": f"{WORDS}\n\n" * 400 + " \n" * 5000,
    "no suffix": CLEAN,
    "objects.jsonl": "\n".join(OBJECTS),
    "lines.json": "\n".join([*OBJECTS, '{"id": 1.5, "late": true}', "{broken", *OBJECTS, '{"more": 1}']),
    "mixed.jsonl": "\n".join([*OBJECTS, *['{"id": "x", "text": null}'] * 400, *["{}"] * 4000, '"bare"']),
    "array.json": "[\n" + ",\n".join(OBJECTS) + "\n]",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("size", [4096, 5004])
def test_chunks_give_the_same_records_and_messages(tmp_path, name, size):
    path, content = tmp_path / name, FILES[name]
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert in_chunks(path, size) == outcome(path)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(tail=st.text(st.sampled_from([*'a1é,,"""\n\n\r ']), max_size=60), shift=st.integers(0, 60))
def test_any_rows_may_lie_across_a_chunks_end(tmp_path_factory, tail, shift):
    path = tmp_path_factory.mktemp("rows") / "data.csv"
    start = ("id,text\n" + "12,some words\n" * 400)[: 3 * 1024 - shift]
    path.write_bytes((start + tail + '\n34,"more" "words"\n' * 3 + "56,last words\n" * 300).encode())
    assert in_chunks(path, 1024) == outcome(path)


def test_a_late_bad_byte_is_given_its_line(tmp_path):
    (path := tmp_path / "data.csv").write_bytes(CLEAN.encode() + b"1,caf\xe9 au lait,a\n")
    assert "line 402: some bytes are not valid utf-8" in in_chunks(path)


def test_parquet_and_standard_input(tmp_path, monkeypatch):
    table = pl.DataFrame(ROWS, ["id", "text", "kind"], orient="row").with_columns(list=pl.lit([1, 2]))
    halves = pl.int_range(pl.len()) / 2
    table = table.select(halves.alias("^a.*$"), pl.all(), gaps=pl.when(halves > 9).then(halves), last=-halves)
    table.write_parquet(path := tmp_path / "a[1].parquet", compression="uncompressed", row_group_size=70)
    monkeypatch.setattr(formats, "_FIRST_RUN_ROWS", 3)
    monkeypatch.setattr(formats, "_RUN_BYTES", 16 * table.height)
    assert in_chunks(path) == outcome(path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert in_chunks("-")[1] == list(map(tuple, ROWS))


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="looks at Linux's list of maps")
def test_the_spool_has_no_name_and_goes_with_its_table(tmp_path, monkeypatch):
    def maps():
        with open("/proc/self/maps") as stream:
            return stream.read().count(str(tmp_path))

    monkeypatch.setattr(spool, "HELD_BYTES", 0)
    monkeypatch.setattr(spool, "spool_folder", lambda: str(tmp_path))
    table = pl.DataFrame({"text": [WORDS, None, "short"] * 50, "n": range(150)})
    kept = spool.Spool().keep(table[7:])
    spool.trim()
    assert (maps(), list(tmp_path.iterdir())) == (1, [])
    assert kept.equals(table[7:])
    assert join_texts(kept, ["text", "n"])[-1] == "short\n\n149"
    del kept
    assert not maps()


def test_with_no_room_for_a_spool_the_table_stays_in_memory(tmp_path, monkeypatch):
    (path := tmp_path / "data.csv").write_text(CLEAN, "utf-8", newline="")
    monkeypatch.setattr(tempfile, "TemporaryFile", mock.Mock(side_effect=OSError(28, "No space left")))
    assert in_chunks(path) == outcome(path)
