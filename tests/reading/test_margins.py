import polars as pl
import pytest

from gemsift.reading import read_records

HEADER, BODY = "name,age,spend,member\n", "Ann,31,10.5,1\nBo,44,20.25,0\nCy,27,30,1\nDi,50,1200,1\n"


def read(tmp_path, text, suffix="csv"):
    (path := tmp_path / "in.csv").write_text(text, encoding="utf-8")
    if suffix == "xlsx":
        pl.read_csv(path, infer_schema=False).write_excel(path := tmp_path / "in.xlsx")
    return read_records(path)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "Total,,1260.75,3\n"),
        ("", ",,,\nGrand Total:,38,1260.75,-\n"),
        ("", '合计,,"1,261",\n'),
        ("----,---,-----,------\n", ""),
        (",years,(EUR),-\n", ""),
        (",,m2,\n", "SUMME,152,,\n"),
        ("Your name?,How old?,Spent?,Member?\n" + ",".join(['"{""ImportId"":""QID1""}"'] * 4) + "\n", ""),
    ],
)
def test_rows_of_units_and_totals_are_skipped_with_a_note(tmp_path, above, below, suffix):
    records = read(tmp_path, HEADER + above + BODY + below, suffix)
    assert records.table.equals(read(tmp_path, HEADER + BODY, suffix).table)
    assert len(records.problems) == 4
    assert sum(note.startswith("Skipped") for note in records.notes) == bool(above) + bool(below)


def test_a_total_with_decimal_commas_is_known(tmp_path):
    assert read(tmp_path, "a;b\nx;1,5\ny;2,25\nz;1.000,5\nGesamt;1.004,25\n").table.height == 3


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "Total,61,99.5,1\n"),
        ("", "Ed,152,1260.75,3\n"),
        ("", "Total waste of money,,,\n"),
        ("Ed,unknown,refused,\n", ""),
        (",31 years,,\n", ""),
        (",n/a,-,\n", ""),
        ("Ed,,,\n", ""),
    ],
)
def test_a_record_that_looks_a_little_like_one_stays(tmp_path, above, below):
    assert read(tmp_path, HEADER + above + BODY + below).table.height == 5
