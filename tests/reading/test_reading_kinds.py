"""Which kind a column gets, what an override does, and the saved field."""

import json
import uuid
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.errors import InputError
from gemsift.reading.fields import KINDS, Field, field_from_json
from gemsift.reading.inputs import read_records
from gemsift.reading.kinds import checked_kind, detect_column, read_column
from gemsift.reading.missing import is_missing

N = 400
RANDOM = np.random.default_rng(0)
ROWS = RANDOM.permutation(N) + 1
RESAMPLE = RANDOM.integers(0, N, N)
BELL, SKEWED = RANDOM.normal(50, 8, N), RANDOM.lognormal(3, 1, N)
BLOBS = RANDOM.normal(10, 1, N) + 30 * (ROWS % 5 == 0)
PEOPLE = [f"{a} {b}" for a in ("Ann", "Bo", "Cy", "Di", "Ed") for b in ("Lee", "Roy", "Fox", "Ito")]

COLUMNS = [
    ("height", BELL, "number"),
    ("x", BLOBS, "number"),
    ("x", BLOBS[:30], "number"),
    ("balance", SKEWED - 10, "number"),
    ("income", [*(BELL * 1000).round(), 666666.0], "number"),
    ("year", 1950 + ROWS % 50, "number"),
    ("age", 18 + ROWS % 60, "number"),
    ("x", RANDOM.choice(1920, N, replace=False), "number"),
    ("score", RANDOM.integers(1, 101, 100), "count"),
    ("acid", ROWS * 7 + 1000, "number"),
    ("column_1", RANDOM.choice(10**6, N, replace=False), "number"),
    ("kids", RANDOM.poisson(1, N), "count"),
    ("calls_number", RANDOM.poisson(4, N), "count"),
    ("opens_email", RANDOM.poisson(4, N), "count"),
    ("tenure", ROWS % 72, "count"),
    ("spend", SKEWED, "amount"),
    ("spend", SKEWED.round(), "amount"),
    ("refund", BELL * (ROWS % 4 == 0), "amount"),
    ("refund", (BELL * 10).round() * (ROWS % 50 == 0), "amount"),
    ("sex", ["M", "F", "F", None], "category"),
    ("axis", ["x", "y", None, "x"], "category"),
    ("sex", [1, 2] * 10, "category"),
    ("kids", ["0", "1", "2", "3+"] * 5, "category"),
    ("kids", ["0", "1", "2"] * 9 + ["3 or more"], "category"),
    ("income", ["<=50K", "<=50K", ">50K"] * 5, "category"),
    ("sleep", ["4 or less hours", *(f"{n} hours" for n in range(5, 10)), "10+ hours"] * 5, "number"),
    ("age", ["18-24", "25-34", "35-44"] * 5, "category"),
    ("place", ["1st", "2nd", "3rd", "4th"] * 5, "category"),
    ("region_code", 100 + ROWS % 6, "category"),
    ("storeId", ROWS % 12, "category"),
    ("month", [f"{n % 12 + 1:02}" for n in ROWS], "category"),
    ("city", [f"Town {chr(65 + n % 20)}{chr(97 + n % 80 // 20)}" for n in ROWS], "category"),
    ("plan name", ["Basic", "Family plus"] * 5, "category"),
    ("member", ["Yes", "no", "Y", "NA"], "yes/no"),
    ("phone", [0, 1, 1, None], "yes/no"),
    ("a", [True, False, None], "yes/no"),
    ("a", ["ja", "nein"], "yes/no"),
    ("a", ["1", "0", "1", "0", "1", "yes"], "yes/no"),
    ("a", ["x", None, "X"], "yes/no"),
    ("joined", ["2024-01-05", "2023-11-30"], "date"),
    ("joined", [20240105, 20231130, 20220228], "date"),
    ("order date", [45000, 45100, 45321], "date"),
    ("n", ROWS, "identifier"),
    ("n", ROWS[RESAMPLE], "identifier"),
    ("n", np.repeat(ROWS, 3), "identifier"),
    ("column_1", ROWS[:150] - 1, "identifier"),
    ("Unnamed: 0", ROWS[:20] * 9, "identifier"),
    ("row_label", 61_617 + ROWS * 9, "identifier"),
    ("rownames", 1978 + ROWS / 1000, "identifier"),
    ("Subject", ROWS % 26 + 100, "identifier"),
    ("schoolid", (ROWS % 70) ** 2, "identifier"),
    ("GEOID", 37_000 + ROWS * 3, "identifier"),
    ("prepaid", ROWS * 7 + 1000, "number"),
    ("ID", (ROWS * 37)[RESAMPLE], "identifier"),
    ("CUSTOMERID", np.repeat(ROWS[:20] * 37, 9), "identifier"),
    ("order no", ROWS * 37, "identifier"),
    ("zip code", 90000 + ROWS % 9, "identifier"),
    ("a", [f"{n * 37:06}" for n in ROWS], "identifier"),
    ("a", [f"+4479460{n * 37:05}" for n in ROWS], "identifier"),
    ("a", [f"(555) 010-{n:04}" for n in ROWS], "identifier"),
    ("a", [str(uuid.UUID(int=int(n) * 7**40)) for n in ROWS] * 5, "identifier"),
    ("a", [f"C-{n:04}" for n in ROWS] * 5, "identifier"),
    ("a", ["a@b.org", "c@d.org"] * 5, "identifier"),
    ("a", [f"https://example.org/{n}" for n in ROWS], "identifier"),
    ("a", PEOPLE, "identifier"),
    ("Full name", PEOPLE * 5, "identifier"),
    ("a", [3, 3, None], "constant"),
    ("a", ["Web", "web ", None], "constant"),
    ("a", ["yes", "yes"], "constant"),
    ("a", ["NA", " ", None], "constant"),
    ("a", [None, None], "constant"),
    ("a", [], "constant"),
    ("ticket", [f"the parcel came {n} days late and was open" for n in ROWS], "text"),
    ("why", [f"the parcel came {n} days late" if n % 9 == 0 else None for n in ROWS], "text"),
]
EVERY_COLUMN = pytest.mark.parametrize(
    ("cells", "kind"), [(pl.Series(name, values), kind) for name, values, kind in COLUMNS]
)


def detect(values, kind=None):
    return detect_column(pl.Series("a", values), kind)[0]


@EVERY_COLUMN
def test_kind_is_the_same_typed_as_text_and_shuffled(cells, kind):
    column, _ = detect_column(cells)
    assert column.field.kind == kind
    order = np.random.default_rng(1).permutation(len(cells))
    other, _ = detect_column(cells.cast(pl.String).gather(order))
    assert other.field == column.field
    np.testing.assert_array_equal(other.values, column.values[order])


@EVERY_COLUMN
def test_saved_field_reads_the_training_cells_alike(cells, kind):
    column, _ = detect_column(cells)
    field = field_from_json(json.loads(json.dumps(asdict(column.field))))
    assert field == column.field
    np.testing.assert_array_equal(read_column(field, cells).values, column.values)
    for row in range(min(len(cells), 4)):
        np.testing.assert_array_equal(read_column(field, cells[row : row + 1]).values, column.values[row])
    assert len(read_column(field, cells.clear()).values) == 0


@pytest.mark.parametrize("values", [BELL, SKEWED, BLOBS])
def test_units_do_not_change_the_kind(values):
    changed = (values * 1e-4, values * 1e6, values + 1e9, values.astype(np.float32))
    assert {detect(each).field.kind for each in changed} == {detect(values).field.kind}


@given(
    st.lists(st.sampled_from(["a", "A", "b ", "B", "NA", "EU", "None", "1", "1.0", "no", "2,5", None])),
    st.data(),
)
def test_row_order_plays_no_part(values, data):
    shuffled = data.draw(st.permutations(values))
    first, second = (detect(pl.Series(each, dtype=pl.String)) for each in (values, shuffled))
    assert first.field == second.field
    assert set(zip(values, map(str, first.values), strict=True)) == set(
        zip(shuffled, map(str, second.values), strict=True)
    )


@given(st.lists(st.text("019.,-/: $%ekyNa'(", max_size=9), max_size=8), st.sampled_from([None, *KINDS]))
def test_any_cells_are_read_alike_again_or_refused(values, kind):
    cells = pl.Series("a", values, pl.String)
    try:
        column, _ = detect_column(cells, kind)
    except InputError:
        return
    rows = [read_column(column.field, cells[row : row + 1]).values[0] for row in range(len(cells))]
    np.testing.assert_array_equal(rows, column.values)
    np.testing.assert_array_equal(read_column(column.field, cells).values, column.values)


def test_levels_merge_spellings_and_show_the_commonest():
    column = detect(["café", "Cafe\u0301", " Café ", "Café", "Tea  room", "tea room.", "n/a", "Bar"])
    assert column.field.levels == ("Café", "Tea room", "Bar")
    np.testing.assert_array_equal(column.values, [0, 0, 0, 0, 1, 1, np.nan, 2])
    assert not column.unread.any()


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["NA", "EU", "APAC", "n/a"], {"NA", "EU", "APAC"}),
        (["None", "Backup"], {"None", "Backup"}),
        (["MALE", "FEMALE", "NA", "?"], {"MALE", "FEMALE"}),
        (["Yes", "No", "None"], {"Yes", "No"}),
    ],
)
def test_words_for_missing_can_be_levels(values, levels):
    assert set(detect(values * 3).field.levels) == levels


@pytest.mark.parametrize("new", [[True, False], [1, 0], [1.0, 0.0], ["y", "N"], ["OUI", "non"]])
def test_any_yes_and_no_will_do_in_new_records(new):
    field = detect(["Yes", "No", "Yes"]).field
    assert field.levels == ("No", "Yes")
    assert read_column(field, pl.Series(new)).values.tolist() == [1, 0]
    three = detect(["Yes", "No", "No", "No line"] * 2).field
    assert [three.levels[int(at)] for at in read_column(three, pl.Series(new)).values] == ["Yes", "No"]


def test_blank_is_no_only_in_a_tick_box():
    assert detect(["x", None, " "]).values.tolist() == [1, 0, 0]
    assert read_column(detect(["x", None]).field, pl.Series([None])).values.tolist() == [0]
    assert np.isnan(detect(["y", "n", None]).values[2])


def test_unseen_level_is_unread():
    column = read_column(detect([3, 3, 4], "category").field, pl.Series(["3.0", "04", "5", None]))
    np.testing.assert_array_equal(column.values, [0, 1, np.nan, np.nan])
    assert column.unread.tolist() == [False, False, True, False]


def test_overrides():
    assert detect(["007", "012"], "number").values.tolist() == [7, 12]
    assert detect([2, 1, 2], "yes/no").values.tolist() == [1, 0, 1]
    assert detect(["yes", "later"], "yes/no").field.levels == ("later", "yes")
    assert np.isnan(detect([1.5, 2.5], "identifier").values).all()


@pytest.mark.parametrize(
    ("values", "kind", "cell"),
    [
        (["1", "red", "blue"], "number", '"red" in row 2'),
        ([1, 2.5], "count", '"2.5" in row 2'),
        ([1, -2], "amount", '"-2" in row 2'),
        (["red", "blue"], "date", '"red" in row 1'),
        (["red", "blue", "green"], "yes/no", '"red" in row 1'),
    ],
)
def test_override_that_the_cells_cannot_bear(values, kind, cell):
    with pytest.raises(InputError, match=f'"a".*{cell}.*--kind "a='):
        detect(pl.Series(values, strict=False), kind)


def test_names_of_kinds():
    assert tuple(checked_kind(kind.upper()) for kind in KINDS) == KINDS
    typed = ["Numeric", "yes-no", "boolean", " free text", "id", "skewed", "dates"]
    assert list(map(checked_kind, typed)) == [
        "number",
        "yes/no",
        "yes/no",
        "text",
        "identifier",
        "amount",
        "date",
    ]
    with pytest.raises(InputError, match=r'"colour".*number, count, amount'):
        checked_kind("colour")


@pytest.mark.parametrize(
    "damage",
    [{"kind": "blob"}, {"levels": "ab"}, {"levels": [1]}, {"kind": "yes/no"}, {"day_first": 1}, {"more": 1}],
)
def test_damaged_field_is_refused(damage):
    with pytest.raises((ValueError, TypeError, KeyError)):
        field_from_json(asdict(Field("a", "number")) | damage)


def test_is_missing():
    assert is_missing(pl.Series([None, " ", "N/A", "#DIV/0!", "loyal", "0"])).to_list() == [1, 1, 1, 1, 0, 0]
    assert is_missing(pl.Series([None, np.nan, np.inf, 0.0])).to_list() == [1, 1, 1, 0]
    assert is_missing(pl.Series([None, 1])).to_list() == [1, 0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n0.5,1.5,2.5\n1.5,0.1,0.7\n", ["0", "1", "2"]),
        ("shop,2022,2023\nLeeds,15,18\nYork,7,9\n", ["shop", "2022", "2023"]),
        ("shop,2010,2015\nLeeds,15,18\nYork,7,9\n", ["shop", "2010", "2015"]),
        (",1.5,20+\nLeeds,15,18\nYork,7,9\n", ["row_label", "1.5", "20+"]),
        (",15,18\nYork,7,9\nYork,8,3\n", ["column_1", "column_2", "column_3"]),
        (",15,18\n2.5,7,9\n3.1,8,3\n", ["column_1", "column_2", "column_3"]),
        ("0,1,2\n3,1,1\n2,0,4\n", ["column_1", "column_2", "column_3"]),
        ("2001,2002\n1999,2005\n2010,2011\n", ["column_1", "column_2"]),
    ],
)
def test_header_of_numbers(tmp_path, text, names):
    (tmp_path / "table.csv").write_text(text)
    assert read_records(tmp_path / "table.csv").table.columns == names
