"""Long columns get the kinds and the descriptions that reading every cell would give them."""

import numpy as np
import polars as pl
import pytest

from gemsift.describe import tallies
from gemsift.reading import headers, kinds, numbers, prose, shapes
from gemsift.reading.fields import Column, Field

ROWS = 6000
GENERATOR = np.random.default_rng(0)
CODES = [f"C-{at:06}" for at in range(ROWS)]
DAYS = (np.datetime64("1990-01-01") + GENERATOR.integers(9000, size=ROWS)).astype(str).tolist()
COLUMNS = {
    "identifier": CODES,
    "text": [f"the parcel came {at} days late, and nobody had told me about it" for at in range(ROWS)],
    "date": ["soon", None, *DAYS[2:]],
    "category": [f"town {chr(97 + at % 26)}{chr(97 + at % 25)}" for at in range(ROWS)],
    "amount": [f"${value:,.2f}" for value in GENERATOR.lognormal(5, 1, ROWS)],
    "number": ["refused" if at % 2 else f"{GENERATOR.normal():.5f}" for at in range(ROWS)],
    "count": GENERATOR.poisson(4, ROWS).tolist(),
    "yes/no": [None, *GENERATOR.integers(2, size=ROWS - 1).tolist()],
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_sample_finds_what_all_the_cells_do(kind, monkeypatch):
    cells = pl.Series("x", COLUMNS[kind])
    whole, notes = kinds.detect_column(cells)
    for name, value in {"_LONG": 1000, "_SAMPLE_CELLS": 1000, "_VARIED": 50}.items():
        monkeypatch.setattr(kinds, name, value)
    monkeypatch.setattr(shapes, "_MOST_VALUES", 1000)
    sampled, remarks = kinds.detect_column(cells)
    assert (sampled.field, remarks) == (whole.field, notes)
    assert whole.field.kind == kind
    np.testing.assert_array_equal(sampled.values, whole.values)


def test_thinned_values_keep_exact_quartiles_and_close_contrasts(monkeypatch):
    generator = np.random.default_rng(0)
    labels = np.r_[np.arange(59_997) % 2, 2, 2, 2]
    values = np.where(generator.random(len(labels)) < 0.1, np.nan, generator.normal(labels))
    arguments = (
        Column(Field("x", "number"), values, np.zeros(len(labels), bool)),
        labels,
        np.bincount(labels),
    )
    whole = tallies.tally(*arguments)
    monkeypatch.setattr(tallies, "_KEPT_VALUES", 3000)
    thin = tallies.tally(*arguments)
    assert len(thin.everyone) <= 3002
    np.testing.assert_allclose(thin.quartiles[1], np.nanquantile(values[labels == 1], [0.25, 0.5, 0.75]))
    np.testing.assert_allclose(thin.overall, np.nanquantile(values, [0.25, 0.5, 0.75]))
    np.testing.assert_allclose(thin.deltas, whole.deltas, atol=0.005)
    for group in (None, 0, 2):
        bounds = np.array([0.0]), np.array([9.0]), group
        np.testing.assert_allclose(thin.between(*bounds), whole.between(*bounds), rtol=0.005)


@pytest.mark.parametrize("digits", [-2, 0, 6])
@pytest.mark.parametrize("kept", [1500, 10**6])
def test_quartiles_are_exact_with_ties_gaps_and_tiny_groups(monkeypatch, digits, kept):
    monkeypatch.setattr(tallies, "_KEPT_VALUES", kept)
    monkeypatch.setattr(tallies, "_BLOCK_ROWS", 7000)
    generator = np.random.default_rng(1)
    labels = np.minimum(generator.geometric(0.3, 30_001) - 2, 19)
    values = generator.normal(labels * 10, 30).round(digits)
    values[(generator.random(len(labels)) < 0.1) | (labels == 4)] = np.nan
    sizes = tallies.label_sizes(labels, 20)
    assert sizes.tolist() == np.bincount(labels[labels >= 0]).tolist()
    found = tallies.tally(Column(Field("x", "number"), values, np.isnan(values)), labels, sizes)
    quarters, grouped = [0.25, 0.5, 0.75], values[labels >= 0]
    np.testing.assert_allclose(found.overall, np.nanquantile(grouped, quarters))
    np.testing.assert_allclose(found.quartiles[7], np.nanquantile(values[labels == 7], quarters))
    assert (found.everyone[0], found.everyone[-1]) == (np.nanmin(grouped), np.nanmax(grouped))
    assert found.known[4] == 0


@pytest.mark.parametrize(
    "last", ["7", "1,234", "-,5", "1,5e3", "n/a", None, "1.234,5", "1.5", "1,2,3", "2,5 €"]
)
def test_decimal_commas_are_cast_as_they_would_be_parsed(monkeypatch, last):
    monkeypatch.setattr(numbers, "_RUN", 16)
    cells = pl.Series("x", [*(f"{value:.2f}".replace(".", ",") for value in np.linspace(-9, 9, 99)), last])
    found = kinds.detect_column(cells)
    monkeypatch.setattr(numbers, "_cast", lambda *_: None)
    expected = kinds.detect_column(cells)
    assert (found[0].field, found[1]) == (expected[0].field, expected[1])
    np.testing.assert_array_equal(found[0].values, expected[0].values)


def test_the_prose_of_a_long_column_is_judged_by_the_same_cells(monkeypatch):
    cells = pl.Series("x", [f"{'some words ' * (at % 7)}{at}" if at % 9 else " " for at in range(ROWS)])
    expected = prose.prose_score(cells)
    monkeypatch.setattr(prose, "_LONG", 10)
    assert prose.prose_score(cells.reverse()) == expected > 0


def test_a_blank_cell_is_one_of_nothing_but_spaces():
    cells = pl.Series([None, "", " ", "\u3000\t", " a", "é", "~", "\x7f", "!", "a "])
    assert headers.is_blank(cells).to_list() == [True] * 4 + [False] * 6
