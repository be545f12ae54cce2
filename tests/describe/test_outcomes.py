import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gemsift.describe.outcomes import outcome_by_group, wilson_interval
from gemsift.reading.fields import DATE


# The widely reprinted examples of Newcombe (1998), without continuity correction.
@pytest.mark.parametrize(
    ("hits", "rows", "interval"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_wilson_matches_published_intervals(hits, rows, interval):
    assert wilson_interval(hits, rows) == pytest.approx(interval, abs=5e-5)


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_matches_scipy(hits, misses):
    rows = max(hits + misses, 1)
    low, high = wilson_interval(hits, rows)
    assert (low, high) == pytest.approx(tuple(stats.binomtest(hits, rows).proportion_ci(method="wilson")))
    assert 0 <= low <= hits / rows <= high <= 1


def test_a_rate_leaves_out_rows_without_an_outcome_or_a_group(column):
    churn = column("churn", [True, False, None, True, False, None, True])
    first, second, third = outcome_by_group(churn, np.array([0, 0, 0, 0, 1, 2, -1]), 3)
    assert (first.measure, first.level, first.count, first.rows) == ("rate", "Yes", 2, 3)
    assert (first.value, first.overall, second.value) == (2 / 3, 0.5, 0)
    assert (third.rows, third.value, third.low, third.high) == (0, None, None, None)


def test_a_category_gives_each_level_its_share(column):
    (only,) = outcome_by_group(column("plan", "aaabbc"), np.zeros(6, int), 1)
    assert (only.measure, only.level, only.value) == ("shares", "a", 0.5)
    assert [(own.level, own.count) for own in only.levels] == [("a", 3), ("b", 2), ("c", 1)]
    assert (only.levels[1].low, only.levels[1].high) == wilson_interval(2, 6)
    assert outcome_by_group(column("plan", "aab"), np.zeros(3, int), 1)[0].measure == "rate"


def test_a_mean_has_students_interval(column):
    values = [3, 9, 4, 20, None, 7]
    several, one = outcome_by_group(column("spend", values), np.array([0, 0, 0, 0, 0, 1]), 2)
    interval = stats.ttest_1samp(values[:4], 0).confidence_interval()
    assert (several.value, several.low, several.high, several.overall) == pytest.approx((9, *interval, 8.6))
    assert (one.value, one.low, one.high) == (7, None, None)


def test_a_mean_date_is_a_date(column):
    assert outcome_by_group(column("left", [0, 2], DATE), np.zeros(2, int), 1)[0].value == "1970-01-02"
