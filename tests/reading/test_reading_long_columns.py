"""Long columns get the kinds and the descriptions that reading every cell would give them."""

import numpy as np
import polars as pl
import pytest

from gemsift.compute.arrays import members_of
from gemsift.describe import tallies
from gemsift.reading import kinds, shapes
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
        members_of(labels, 3),
    )
    whole = tallies.tally(*arguments)
    monkeypatch.setattr(tallies, "_KEPT_VALUES", 3000)
    thin = tallies.tally(*arguments)
    assert len(thin.everyone) <= 3000
    np.testing.assert_allclose(thin.quartiles[1], np.nanquantile(values[labels == 1], [0.25, 0.5, 0.75]))
    np.testing.assert_allclose(thin.overall, np.nanquantile(values, [0.25, 0.5, 0.75]))
    np.testing.assert_allclose(thin.deltas, whole.deltas, atol=0.005)
    for group in (None, 0, 2):
        bounds = np.array([0.0]), np.array([9.0]), group
        np.testing.assert_allclose(thin.between(*bounds), whole.between(*bounds), rtol=0.005)
