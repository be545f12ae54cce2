"""What a column's own cells leave open, its table settles."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gemsift
from gemsift.reading import choose_columns
from gemsift.reading.kinds import detect_column, habits_of
from gemsift.reading.measurements import read_measurements
from gemsift.reading.tallies import AmbiguousColumn
from gemsift.reading.where import select_rows

FIRSTS = ["01/02/2024", "01/03/2024", "01/04/2024"]


def read(cells, *others):
    table = pl.DataFrame([cells, *others], orient="col")
    return detect_column(table.to_series(), habits=habits_of(table))


def days(*dates):
    return np.array(dates, "M8[D]").astype(float)


@pytest.mark.parametrize(
    ("cells", "other", "values"),
    [
        (["11", "10.251", "8"], ["1.5", "2.25", "3"], [11, 10.251, 8]),
        (["11", "10,251", "8"], ["1,5", "2,25", "3"], [11, 10.251, 8]),
        (["1.234", "2.345", "9.876"], ["1,5", "2,25", "3"], [1234, 2345, 9876]),
        (["1,234", "2,345", "9,876"], ["1,5", "2,25", "3"], [1.234, 2.345, 9.876]),
        (["1,234", "2,345", "9,876"], ["1.5", "2.25", "3"], [1234, 2345, 9876]),
        # A column's own cells count for more than a column of version numbers.
        (["987", "1.200", "850"], ["1.5", "2.1", "3.0"], [987, 1200, 850]),
        (FIRSTS, ["25/12/2023", "01/01/2024", "02/01/2024"], days("2024-02-01", "2024-03-01", "2024-04-01")),
        (FIRSTS, ["12/25/2023", "01/01/2024", "02/01/2024"], days("2024-01-02", "2024-01-03", "2024-01-04")),
    ],
)
def test_other_columns_settle_a_convention(cells, other, values):
    column, notes = read(cells, other)
    np.testing.assert_allclose(column.values, values)
    assert len(notes) == 1


@pytest.mark.parametrize(
    "columns",
    [
        (["11", "10.251", "8"], ["1.5", "2", "3"], ["1,5", "2", "3"]),
        (["11", "10.251", "8"], ["1.234", "2.345", "3.456"]),
        (["11", "10.251", "8"], [1.5, 2.5, 3.5]),
        (FIRSTS, ["01.02.2024", "01.03.2024", "01.04.2024"]),
        (FIRSTS, ["2024-12-25", "2024-01-01", "2024-01-02"]),
    ],
)
def test_columns_that_differ_or_were_guessed_settle_nothing(columns):
    with pytest.raises(AmbiguousColumn):
        read(*columns)


def test_conditions_and_measurements_read_alike():
    table = pl.DataFrame({"due": FIRSTS, "paid": ["25/01/2024", "26/02/2024", "27/03/2024"]})
    assert select_rows(table, "due >= 2024-03-01").tolist() == [False, True, True]
    due = read_measurements(table, choose_columns(table), named=False).used[0]
    np.testing.assert_array_equal(due.values, days("2024-02-01", "2024-03-01", "2024-04-01"))


def test_the_ends_of_a_scale_are_not_lost():
    column, notes = read(["<1", "2", "3", "4", "5", "6", "Over 7", "8 or more", "9+"] * 5)
    assert column.values.tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 9] * 5
    assert '"<1" in row 1' in notes[0]
    kids = pl.DataFrame({"kids": ["0", "1", "2", "3+"] * 3})
    assert select_rows(kids, "kids >= 2").tolist() == [False, False, True, True] * 3


def test_the_index_of_a_filtered_frame_moves_no_row(tmp_path):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        generator.normal(size=(200, 2)) + np.arange(200)[:, None] % 2 * 8, columns=["x", "y"]
    )
    frame.index = np.r_[5_000:5_700:7, 90_000:90_700:7]
    frame.to_csv(tmp_path / "with.csv")
    frame.to_csv(tmp_path / "without.csv", index=False)
    indexed, plain = (gemsift.cluster(tmp_path / name).labels for name in ("with.csv", "without.csv"))
    assert indexed.tolist() == plain.tolist()
    assert plain.max() == 2
