"""Wide and gappy tables, which GEM searches on a few axes."""

import numpy as np
import pytest
from sklearn.decomposition import FactorAnalysis
from sklearn.metrics import adjusted_rand_score as ari

from gemsift import GEM
from gemsift.clustering.gem.expectation import _invert
from gemsift.clustering.gem.factors import count_factors, fill_gaps


def draw(rows, width, apart, factors=2):
    generator = np.random.default_rng(width)
    truth = generator.integers(4, size=rows)
    shared = generator.normal(size=(rows, factors)) @ generator.normal(0, 0.5, (factors, width))
    points = generator.normal(0, apart, (4, width))[truth] + shared + generator.normal(size=(rows, width))
    return points, truth, generator


def standardised(points):
    return (points - points.mean(axis=0)) / points.std(axis=0)


@pytest.mark.parametrize(("rows", "width", "missing"), [(300, 100, 0), (1000, 30, 0.6), (500, 40, 0.3)])
def test_clear_groups_are_found(rows, width, missing):
    points, truth, generator = draw(rows, width, 1.2)
    points[generator.random(points.shape) < missing] = np.nan
    model = GEM().fit(points)
    assert model.n_clusters_ == 4
    assert ari(truth, model.labels_) > 0.85


@pytest.mark.parametrize(("apart", "groups"), [(0, 1), (1.5, 4)])
@pytest.mark.parametrize("pattern", ["uneven", "blocks", "nearly empty"])
def test_the_gaps_make_no_groups_of_their_own(pattern, apart, groups):
    points, _, generator = draw(1500, 30, apart)
    gaps = {
        "uneven": generator.random(points.shape) < generator.beta(0.7, 0.7, (1500, 1)),
        "blocks": generator.integers(3, size=(1500, 1)) == np.arange(30) % 3,
        "nearly empty": (generator.random((1500, 1)) < 0.35) & (np.arange(30) > 0),
    }
    assert GEM().fit(np.where(gaps[pattern], np.nan, points)).n_clusters_ == groups


@pytest.mark.parametrize("factors", [0, 1, 5])
def test_factors_are_counted(factors):
    values = np.linalg.eigvalsh(np.cov(draw(400, 100, 0, factors)[0].T))[::-1]
    assert count_factors(values, 100 / 400) == factors


def test_gaps_are_filled_as_factor_analysis_of_the_whole_table_would():
    points, _, generator = draw(4000, 20, 0)
    points, gaps = standardised(points), np.empty(points.shape, bool)
    # The rows that say most get their bare expectations.
    gaps[:2000], gaps[2000:] = np.arange(20) < 2, generator.random((2000, 20)) < 0.3
    filled = fill_gaps(np.where(gaps, np.nan, points), np.ones(4000))
    covariance = FactorAnalysis(2, random_state=0).fit(points).get_covariance()
    expected = points[:2000, 2:] @ np.linalg.solve(covariance[2:, 2:], covariance[2:, :2])
    np.testing.assert_array_equal(filled.drawn[~gaps], points[~gaps])
    assert filled.factors == 2
    assert np.abs(filled.likely[:2000, :2] - expected).mean() < 0.05
    np.testing.assert_allclose(np.cov(filled.drawn.T), covariance, atol=0.1)


@pytest.mark.parametrize("size", [1, 2, 9, 40])
def test_the_sweep_inverts(size):
    matrix = np.cov(np.random.default_rng(size).normal(size=(size + 3, 100)))
    inverse = matrix.copy()
    determinant = _invert(inverse, size, np.empty(size))
    np.testing.assert_allclose(inverse[:size, :size], np.linalg.inv(matrix[:size, :size]), atol=1e-10)
    assert determinant == pytest.approx(np.linalg.slogdet(matrix[:size, :size])[1])
