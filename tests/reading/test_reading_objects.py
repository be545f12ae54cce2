"""Lists, arrays, dicts and data frames."""

import datetime
import decimal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gemsift.errors import InputError
from gemsift.reading import read_records

TEXTS = ["data.csv", None, "NA"]
COLUMNS = {"id": [1, 2, 3], "text": TEXTS}


@pytest.mark.parametrize(
    "data",
    [
        TEXTS,
        ("data.csv", float("nan"), "NA"),
        ["data.csv", pd.NA, np.str_("NA")],
        iter(TEXTS),
        np.array(TEXTS, dtype=object),
        pd.Series(TEXTS),
        pl.Series(TEXTS),
        pl.Series(TEXTS, dtype=pl.Categorical),
        pa.array(TEXTS),
        pa.chunked_array([TEXTS]),
    ],
)
def test_strings_in_a_sequence_are_texts(data):
    records = read_records(data)
    assert records.table.to_dict(as_series=False) == {"text": TEXTS}
    assert (records.source, records.files) == ("a list of texts", ())


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        {"id": np.arange(1, 4), "text": pd.Series(TEXTS)},
        pl.DataFrame(COLUMNS).to_dicts(),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pd.DataFrame(COLUMNS, index=[7, 7, 2]),
        pd.DataFrame(COLUMNS).set_index("id"),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pa.table(COLUMNS),
        pa.record_batch(COLUMNS),
    ],
)
def test_tables_keep_their_types(data):
    assert read_records(data).table.equals(pl.DataFrame(COLUMNS))


def test_any_pandas_column_can_be_written():
    frame = pd.DataFrame(
        {
            0: ["cut \ud83d", 5],
            "kind": pd.Categorical(["a", None]),
            "when": pd.to_datetime(["2024-05-01", None]),
            "zoned": pd.to_datetime(["2024-05-01", None], utc=True),
            "wait": pd.to_timedelta([1, None], unit="D"),
            "vector": [np.array([1.0, np.nan]), None],
            "price": [decimal.Decimal("1.10"), None],
            "half": np.array([1.5, np.nan], dtype=np.float16),
        }
    )
    table = read_records(frame).table
    assert table["0"].to_list() == ["cut \ufffd", "5"]
    assert table["when"].to_list() == [datetime.datetime(2024, 5, 1), None]
    assert table["vector"][0] == "[1.0, null]"
    assert table.write_csv().endswith("\n5,,,,,,,\n")


def test_pandas_works_without_pyarrow_and_reading_imports_little():
    script = """
import sys
sys.modules["pyarrow"] = None
from gemsift.reading import read_records
assert not {"pandas", "fastexcel", "sklearn", "numba"} & set(sys.modules)
import pandas as pd
frame = pd.DataFrame({"text": ["a", None], "n": pd.array([1, None], dtype="Int64"), "x": [0.5, 1]})
assert read_records(frame).table.rows() == [("a", 1, 0.5), (None, None, 1.0)]
assert read_records(frame["text"]).table.rows() == [("a",), (None,)]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_stray_item_among_dicts_is_kept():
    records = read_records([{"text": "a"}, "b", None])
    assert records.table.rows() == [("a", None), (None, "b"), (None, None)]
    assert records.problems.is_not_null().to_list() == [False, True, False]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no records"),
        (pd.DataFrame({"text": []}), "no records"),
        (None, "NoneType"),
        (b"text", "bytes"),
        ({"a", "b"}, "no order"),
        ([["a", "b"]], "are lists"),
        ({"text": "a"}, "list of dicts"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        ([Path("a.csv"), "b.csv"], "mixes paths"),
    ],
)
def test_data_that_cannot_be_read(data, message):
    with pytest.raises(InputError, match=message):
        read_records(data)
