"""The tests behind the findings, against SciPy and against counting."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gemsift.describe.contrasts import significance
from gemsift.describe.contrasts.pools import shared_words
from gemsift.describe.contrasts.significance import adjust, fisher_tests, rank_tests
from gemsift.describe.contrasts.wording import Voice, in_words, percentage

CELL = st.integers(0, 12) | st.integers(0, 200_000)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(CELL, CELL, CELL, CELL)
def test_fishers_mid_p_is_the_hypergeometric_tail(a, b, c, d):
    tests = fisher_tests(*(np.array([n], float) for n in (a, a + b, a + c)), a + b + c + d)
    if abs(tests.z[0]) <= 1:
        assert tests.p[0] == 0.5
        return
    law = stats.hypergeom(a + b + c + d, a + b, a + c)
    beyond = law.sf(a) if tests.z[0] > 0 else law.cdf(a - 1)
    assert tests.p[0] == pytest.approx(beyond + law.pmf(a) / 2, rel=1e-5, abs=1e-300)
    assert tests.floors[:, 0] == pytest.approx(law.pmf(law.support()[::-1]) / 2, rel=1e-5, abs=1e-300)


@pytest.mark.parametrize(
    ("totals", "own"),
    [
        ([20, 10, 20, 50, 300], [4, 2, 1, 1, 2]),
        ([20, 10, 20, 50, 300], [5, 0, 0, 0, 0]),
        ([80, 80, 80, 80, 80], [0, 0, 1, 3, 8]),
        ([950, 20, 15, 10, 5], [6, 1, 1, 2, 2]),
    ],
)
def test_the_rank_test_is_close_to_the_exact_one_in_the_far_tail(totals, own):
    totals, own = np.array(totals), np.array(own)
    ranks = (totals.cumsum() - totals / 2) / totals.sum() - 0.5
    draws = np.array([*itertools.combinations_with_replacement(range(5), own.sum())])
    tables = (draws[:, :, None] == np.arange(5)).sum(axis=1)
    tables = tables[(tables <= totals).all(axis=1)]
    further = np.sign(own @ ranks) * (tables - own) @ ranks > -1e-12
    exact = stats.multivariate_hypergeom.pmf(tables[further], totals, own.sum()).sum()
    tests = rank_tests(own[None].astype(float), totals.astype(float), ranks)
    assert exact < 1e-3
    assert exact / 2.5 < tests.p[0] < exact * 4
    assert np.sign(tests.z[0]) == np.sign(own @ ranks)


def test_a_group_that_is_wholly_apart_has_a_tiny_p():
    totals = np.array([500.0, 480, 20])
    ranks = (totals.cumsum() - totals / 2) / totals.sum() - 0.5
    tests = rank_tests(np.array([[0, 0, 20.0], [500, 0, 0], [0, 1, 0], [0, 0, 0]]), totals, ranks)
    assert (tests.p[:2] < 1e-25).all()
    assert tests.p[2:].tolist() == [0.5, 0.5]


def one_sided(p, floor=0.0):
    return significance.Tests(np.ones(len(p)), p, np.array([np.zeros(len(p)) + floor, np.ones(len(p))]))


def test_one_family_of_continuous_tests_gets_benjamini_and_hochbergs_q():
    p = np.random.default_rng(0).random(200) ** 4
    assert adjust([one_sided(p)])[0] == pytest.approx(stats.false_discovery_control(p))


def test_tests_that_could_never_survive_cost_nothing():
    p = np.r_[0.001, np.full(99, 0.5)]
    assert adjust([one_sided(p, np.r_[0, np.full(99, 0.2)])])[0][0] == pytest.approx(0.001)


def test_one_familys_discoveries_do_not_lower_the_bar_for_another():
    noise = one_sided(np.r_[0.001, np.full(99, 0.5)])
    assert adjust([one_sided(np.full(100, 1e-9)), noise])[1][0] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("levels", "pools"),
    [
        (["Black  Plus", "White PLUS", "Black", "Dot"], {"Black": (0, 2), "Plus": (0, 1)}),
        (["Echo Dot", "Echo Show", "Echo Spot"], {}),
        (["Fire TV Stick", "Fire TV Cube", "Dot"], {"Fire TV": (0, 1)}),
        (["Bank of Spain", "Isle of Man", "Peru"], {}),
        (["18-25", "25-35", "2024 Q1", "2024 Q2"], {"2024": (2, 3)}),
        (["pro_monthly", "pro_yearly", "free"], {"pro": (0, 1)}),
        (["Колонка чёрная", "колонка белая", "Лампа"], {"Колонка": (0, 1)}),
        (["काला फ़ोन", "सफ़ेद फ़ोन", "घड़ी"], {"फ़ोन": (0, 1)}),
        (["黑色手机", "白色手机", "电脑"], {"手机": (0, 1)}),
        (["", "?", "a b"], {}),
    ],
)
def test_shared_words(levels, pools):
    assert shared_words(levels) == pools


def test_wording():
    shares = [0, 0.0004, 0.007, 0.214, 0.9996, 1]
    assert [*map(percentage, shares)] == ["0%", "0.04%", "0.7%", "21%", "99.96%", "100%"]
    assert [in_words("abcde"[:n]) for n in (1, 2, 5)] == ["a", "a and b", "a, b, c and 2 more"]
    nouns = [Voice([], noun, None).count(2) for noun in ("review", "reply", "survey", "search")]
    assert nouns == ["2 reviews", "2 replies", "2 surveys", "2 searches"]
