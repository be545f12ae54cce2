import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.describe.lowess import lowess
from gemsift.describe.segments import describe_segments


def fitted_at(x, y, place, span):
    distances = np.abs(x - place)
    reach = np.sort(distances)[math.ceil(span * len(x)) - 1]
    weights = np.clip(1 - (distances / reach) ** 3, 0, None) ** 3
    return np.polyval(np.polyfit(x, y, 1, w=np.sqrt(weights)), place)


@given(st.integers(0, 999), st.integers(30, 200), st.floats(0.2, 1))
def test_lowess_is_a_weighted_least_squares_line_at_each_place(seed, points, span):
    random = np.random.default_rng(seed)
    x, y, at = random.random(points), random.normal(size=(points, 2)), random.random(5)
    expected = [[fitted_at(x, series, place, span) for series in y.T] for place in at]
    np.testing.assert_allclose(lowess(x, y, at, span), expected, atol=1e-7)


def test_lowess_takes_means_among_ties():
    x, y = np.repeat([0.0, 1.0], 4), np.array([[1.0, 2, 3, 6, 10, 10, 20, 20]]).T
    np.testing.assert_allclose(lowess(x, y, np.array([0, 0.5, 1]), 0.3).ravel(), [3, 9, 15])
    assert lowess(x[:1], y[:1], x[:1], 0.3) == 1


def test_a_smooth_peaks_at_its_segment_and_stays_inside_zero_and_one(findings, column):
    labels = np.repeat([0, 1, 2], 100)
    found = findings(labels, column("x", np.arange(300)))
    certain = np.where(np.eye(3, dtype=bool)[labels[found.sample]], 0, -np.inf)
    (smooth,) = describe_segments(findings(labels, *found.used, log_memberships=certain)).views.smooths
    assert ((smooth.memberships > 0) & (smooth.memberships < 1)).all()
    assert smooth.memberships[[0, len(smooth.places) // 2, -1]].round().tolist() == np.eye(3).tolist()


def test_correlations_are_pearsons_over_the_rows_that_have_a_value(findings, column):
    random = np.random.default_rng(2)
    labels = random.integers(0, 3, 200)
    x = np.where(random.random(200) < 0.2, np.nan, labels + random.normal(size=200))
    plan = random.choice(list("abc"), 200)
    found = findings(labels, column("x", x), column("plan", plan.tolist()), column("same", [1] * 200))
    lines = {(own.column, own.level): own.values for own in describe_segments(found).views.correlations}
    for key, values in {("x", None): x[found.sample], ("plan", "b"): plan[found.sample] == "b"}.items():
        known = ~np.isnan(values)
        expected = np.corrcoef(values[known], np.exp(found.log_memberships[known]).T)[0, 1:]
        assert lines[key] == pytest.approx(expected)
    assert np.isnan(lines["same", None]).all()


def test_the_points_are_bounded_and_hold_every_segment(findings, column):
    labels = np.r_[np.zeros(20_000, int), 1]
    views = describe_segments(findings(labels, column("x", labels), sample=np.arange(len(labels)))).views
    assert len(views.labels) < 1_100
    assert set(views.labels) == {0, 1}
