"""Numbers and dates in the spellings that people save."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.reading.kinds import detect_column, read_column
from gemsift.reading.tallies import AmbiguousColumn

NAN = np.nan


def detect(values, kind=None):
    return detect_column(pl.Series("a", values), kind)


def read(training, new):
    return read_column(detect(training)[0].field, pl.Series("a", new)).values.tolist()


def days(*parts):
    return (datetime(*parts) - datetime(1970, 1, 1)) / timedelta(days=1)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2,25", "1.234,5", "1.234"], [1.5, 2.25, 1234.5, 1234]),
        (["1,234.5", "12,34,567", "1,234"], [1234.5, 1234567, 1234]),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.50", "2’000", "'7", " 8 "], [1234.5, 2000, 7, 8]),
        (["(12)", "−3", "4-", "+5", "1.5E3", "2,5e-1", ".5"], [-12, -3, -4, 5, 1500, 0.25, 0.5]),
        (["$5", "-$6.50", "$-7", "($8)", "9 USD", "10"], [5, -6.5, -7, -8, 9, 10]),
        (["5 €", "6,50 €", "EUR 7"], [5, 6.5, 7]),
        (["5%", "6.5 %", "70%"], [5, 6.5, 70]),
        (["1 year", "2 years", "5 Years"], [1, 2, 5]),
        (["20°C", "-3 °C", "4°C"], [20, -3, 4]),
        (["50 m²", "65 m²", "80 m2"], [50, 65, 80]),
        (["1.5", "2.5", "NA", "n/a", "#DIV/0!", "-", "?", " ", "inf", "None", None], [1.5, 2.5] + [NAN] * 9),
    ],
)
def test_numbers(cells, values):
    column, notes = detect(cells)
    np.testing.assert_array_equal(column.values, values)
    assert not notes
    assert not column.unread.any()


def test_units_are_kept():
    assert detect(["$5", "$6", "7"])[0].field.prefix == "$"
    assert detect(["5 kg", "6 kg", "7kg"])[0].field.suffix == " kg"


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "ten", "4", "5"],
        ["1", "2", "12a", "4", "5"],
        ["1 kg", "2 kg", "3 lb", "4 kg", "5 kg"],
        ["$1", "$2", "€3", "$4", "$5"],
        ["1k", "2k", "300", "4k", "5k"],
    ],
)
def test_strays_are_unread_and_noted(cells):
    column, (note,) = detect(cells)
    np.testing.assert_array_equal(column.values, [1, 2, NAN, 4, 5])
    assert column.unread.tolist() == [False, False, True, False, False]
    assert "1 cell " in note
    assert f'"{cells[2]}" in row 3' in note


def test_one_word_may_stand_in_for_many_numbers():
    column, _ = detect([f"{n}.5" for n in range(30)] + ["refused"] * 30)
    assert (column.field.kind, column.unread.sum()) == ("number", 30)


@pytest.mark.parametrize(
    ("cells", "values", "role"),
    [
        (["1,234", "5,678", "0"], [1234, 5678, 0], "thousands"),
        (["1.234", "5.678", "0"], [1.234, 5.678, 0], "decimal"),
        (["1,234", "5,678", "987"], [1234, 5678, 987], "thousands"),
        (["1.200", "5.678", "12"], [1200, 5678, 12], "thousands"),
    ],
)
def test_assumed_marks_are_noted(cells, values, role):
    column, (note,) = detect(cells)
    assert column.values.tolist() == values
    assert role in note


@pytest.mark.parametrize(
    "cells",
    [
        ["1,234", "2,567", "3"],
        ["1,234", "2.5", "2,5"],
        ["01/02/2024", "03/04/2024"],
        ["01/02/2024", "13/01/2024", "01/13/2024"],
    ],
)
def test_ambiguous_column_is_refused(cells):
    with pytest.raises(AmbiguousColumn, match=f'"a", "{cells[0]}" in row 1.*Save'):
        detect(cells)
    assert detect(cells, "category")[0].field.levels


def test_saved_convention_settles_only_what_new_cells_leave_open():
    points, commas = ["1.5", "2.5", "3.5"], ["1,5", "2,5", "3,5"]
    assert read(points, ["1,234"]) == read(commas, ["1.234"]) == [1234]
    assert read(points, ["1,234", "2,5"]) == read(commas, ["1.234", "2.5"]) == [1.234, 2.5]
    assert read(commas, [1.234]) == [1.234]
    assert read(points, ["$4"]) == read(["$1", "$2", "$3"], [4]) == [4]
    assert read(["13/01/2024", "14/01/2024"], ["01/02/2024"]) == [days(2024, 2, 1)]
    assert read(["01/13/2024", "01/14/2024"], ["01/02/2024"]) == [days(2024, 1, 2)]
    assert read(["01/13/2024", "01/14/2024"], ["01/02/2024", "20/02/2024"])[0] == days(2024, 2, 1)
    with pytest.raises(AmbiguousColumn):
        read(["2024-01-13", "2024-01-14"], ["01/02/2024"])


def test_float32_reads_as_its_text():
    assert detect(np.array([5.1, 0.3, 7.7], np.float32))[0].values.tolist() == [5.1, 0.3, 7.7]


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    st.sampled_from(["{}", "${}", "{} €", "{}%", " {} kg"]),
)
def test_number_spellings_round_trip(cents, marks, form):
    cells = [form.format(f"{n / 100:,.2f}".translate(str.maketrans(",.", marks))) for n in cents]
    assert detect(cells, "number")[0].values.tolist() == [n / 100 for n in cents]


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("2024-03-05", (2024, 3, 5)),
        ("2024/3/5", (2024, 3, 5)),
        ("20240305", (2024, 3, 5)),
        ("45356", (2024, 3, 5)),
        ("5-Mar-24", (2024, 3, 5)),
        ("05MAR1965", (1965, 3, 5)),
        ("25/03/65", (1965, 3, 25)),
        ("Tuesday, March 5th, 2024", (2024, 3, 5)),
        ("5. März 2024", (2024, 3, 5)),
        ("5 de marzo de 2024", (2024, 3, 5)),
        ("2024年3月5日", (2024, 3, 5)),
        ("Mar 2024", (2024, 3, 1)),
        ("2024-03", (2024, 3, 1)),
        ("2024-03-05T14:30:15.5", (2024, 3, 5, 14, 30, 15, 500000)),
        ("2024-03-05T14:30:00Z", (2024, 3, 5, 14, 30)),
        ("2024-03-05 14:30:00+05:30", (2024, 3, 5, 9)),
        ("Tue, 05 Mar 2024 14:30:00 -0500", (2024, 3, 5, 19, 30)),
        ("3/25/2024 12:05 AM", (2024, 3, 25, 0, 5)),
        ("3/25/2024 2:05:00 p.m.", (2024, 3, 25, 14, 5)),
    ],
)
def test_dates(cell, parts):
    column, _ = detect([cell, "1999-12-31"])
    assert column.field.kind == "date"
    assert column.values.tolist() == [days(*parts), days(1999, 12, 31)]


def test_typed_dates():
    assert detect([date(2024, 3, 5), date(1960, 1, 1)])[0].values[1] == days(1960, 1, 1)
    zoned = pl.Series([datetime(2024, 3, 5, 9, tzinfo=UTC)]).dt.convert_time_zone("Asia/Tokyo")
    for cells in (zoned, zoned.cast(pl.String)):
        assert detect(cells, "date")[0].values.tolist() == [days(2024, 3, 5, 9)]


def test_dotted_dates_put_the_day_first_with_a_note():
    column, (note,) = detect(["01.02.2024", "03.04.2024"])
    assert column.values.tolist() == [days(2024, 2, 1), days(2024, 4, 3)]
    assert "day.month.year" in note


def test_impossible_date_is_unread():
    column, (note,) = detect(["2024-02-27", "2024-02-28", "2024-02-29", "2024-02-30"])
    assert column.unread.tolist() == [False, False, False, True]
    assert "a date" in note


@given(
    st.lists(st.dates(date(1940, 1, 1), date(2039, 12, 31)), max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%b %d, %Y", "%d %B %Y %H:%M"]),
)
def test_date_spellings_round_trip(dates, form):
    dates = [*dates, date(2020, 1, 31)]
    column, _ = detect([day.strftime(form) for day in dates], "date")
    assert column.values.tolist() == detect(dates, "date")[0].values.tolist()
