import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.errors import InputError
from gemsift.reading.where import select_rows

TABLE = pl.DataFrame(
    {
        "Rating": ["1", "2", "3", "", "5", "n/a"],
        "product": ["Black  Dot", "black dot", "Plus", "R and D", None, "O'Neil"],
        "price ($)": ["1,5", "2,25", "1.200,5", "3", "4", "5"],
        "time in store": [1, 2, 3, 4, 5, 6],
        "date": ["31-Jul-18", "30-Jul-18", "01-Aug-18", "15-Jun-18", "02-Jan-19", ""],
        "stamp": [f"2024-01-0{day} 23:30:00" for day in range(1, 7)],
        "member": ["Yes", "no", "YES", "no", "no", ""],
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (None, [0, 1, 2, 3, 4, 5]),
        ("rating <= 3", [0, 1, 2]),
        ("rating≤3", [0, 1, 2]),
        ("3 >= rating", [0, 1, 2]),
        ("1 < rating < 5", [1, 2]),
        ("rating between 2 and 3 or rating == 5.0", [1, 2, 4]),
        ("not rating <= 3", [4]),
        ("rating != 3", [0, 1, 4]),
        ("rating is empty", [3, 5]),
        ("rating IS NOT NULL AND rating > 2", [2, 4]),
        ("product = black dot", [0, 1]),
        ("product in [Plus, 'R and D', \"O'Neil\"]", [2, 3, 5]),
        ("product = O'Neil", [5]),
        ("product not in (Plus, Black Dot)", [3, 5]),
        ("product contains DOT & rating > 1", [1]),
        ("product is not plus", [0, 1, 3, 5]),
        ("product = Kindle", []),
        ('product = ""', [4]),
        ("price ($) > 2,25", [2, 3, 4, 5]),
        ("price ($) <= 1.500", [0]),
        ("time in store > 4", [4, 5]),
        ("`time in store` in (1, 2)", [0, 1]),
        ("date >= 2018-07-31", [0, 2, 4]),
        ("date = 2018-07", [0, 1]),
        ("date <= July 2018", [0, 1, 3]),
        ("date = 30 July 2018", [1]),
        ("date = July 30, 2018", [1]),
        ("date > 2018", [4]),
        ("stamp <= 2024-01-02", [0, 1]),
        ("stamp < 2024-01-02 23:00", [0]),
        ("member", [0, 2]),
        ("member = false", [1, 3, 4]),
        ("rating = 1 or rating = 2 and member = no", [0, 1]),
        ("(rating = 1 or rating = 2) and member = no", [1]),
    ],
)
def test_conditions(where, rows):
    assert np.flatnonzero(select_rows(TABLE, where)).tolist() == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("ratng < 3", 'Did you mean "Rating"'),
        ("rating <", "expected a value"),
        ("rating < low", "needs a number"),
        ("date < soon", "needs a date"),
        ("product < 3", "neither numbers nor dates"),
        ("product = Blak Dot", "Did you mean"),
        ("product = 'Plus", "never closed"),
        ("(rating < 3", "closing bracket"),
        ("rating < 3)", "or the end"),
        ("__import__('os').getcwd()", "no column"),
        ("(" * 5000, "nested"),
    ],
)
def test_mistakes_are_named(where, message):
    with pytest.raises(InputError, match=message):
        select_rows(TABLE, where)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-5, 5), min_size=1, max_size=20),
    st.sampled_from(["<", "<=", "==", "!=", ">", ">="]),
    st.integers(-5, 5),
)
def test_comparisons_are_pandas(values, sign, value):
    table, where = pl.DataFrame({"x": values}), f"x {sign} {value}"
    assert select_rows(table, where).tolist() == table.to_pandas().eval(where).tolist()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*TABLE.columns, *"()<=,'3 !", "and", "not", "in", "is", "between", "x"])))
def test_any_condition_gives_rows_or_a_message(words):
    try:
        outcome = select_rows(TABLE, " ".join(words)).shape
    except InputError as error:
        outcome = str(error)
    assert outcome == (6,) or outcome.startswith("--where")
