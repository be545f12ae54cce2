"""The kernel that spares most cells the patterns lets no formula through."""

import re

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.results import formulas

STARTS = st.sampled_from(["", "-", "-1", "-123456789.0123", " ", "\u3000", "a long and harmless start"])
CELLS = st.none() | st.builds(str.__add__, STARTS, st.text("-+=@＝1.,/:e €a\t\r", max_size=4))


def plainly(cell):
    risky = cell and re.search(formulas._FORMULA, cell) and not re.search(formulas._HARMLESS, cell)
    return "'" + cell if risky else cell


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.lists(CELLS, max_size=12), min_size=1, max_size=3), st.integers(0, 3), st.booleans())
def test_it_agrees_with_the_patterns_alone(runs, start, joined):
    cells = pl.concat([pl.Series(run, dtype=pl.String) for run in runs], rechunk=joined)[start:]
    before = cells.to_list()
    assert formulas.inert(cells).to_list() == [*map(plainly, before)]
    assert cells.to_list() == before


def test_the_cases_that_matter():
    cells = pl.Series(["=1+1", "-1+1", "-1.5", "-1,5", "-0.1234567890123+A1", "-", "a=b", " @x"])
    changed = formulas.inert(cells) != cells
    assert cells.filter(changed).to_list() == ["=1+1", "-1+1", "-0.1234567890123+A1", " @x"]
