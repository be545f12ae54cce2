"""The E-step and the M-step against their formulas in NumPy and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, multigammaln, softmax
from scipy.stats import multivariate_normal

from gemsift.clustering.gem import expectation, maximisation
from gemsift.clustering.gem.fitting import Fitter
from gemsift.clustering.gem.loop import iterate, log_joints, survey
from gemsift.clustering.gem.options import Options
from gemsift.clustering.gem.records import SHAPES, Tally

NO_LABELS, NO_DRAWS = np.zeros(0, np.int64), np.zeros(0)


def scene(seed, rows=300, width=3, count=3, missing=0.0, categories=0, known=0, **options):
    """A problem of random rows, and a mixture fitted to random labels."""
    generator = np.random.default_rng(seed)
    table = generator.standard_normal((rows, width)) @ generator.standard_normal((width, width))
    table = np.hstack([table, generator.integers(3, size=(rows, categories))])
    table[generator.random(table.shape) < missing] = np.nan
    prior = generator.dirichlet(np.ones(known), rows) if known else np.zeros((rows, 0))
    weights, categorical = (
        generator.integers(1, 4, rows).astype(float),
        np.arange(width + categories) >= width,
    )
    problem = Fitter(table, weights, prior, categorical, Options(count, **options)).search.problem
    labels = generator.integers(count, size=problem.size)
    return problem, iterate(problem, problem.blank(count), 3, 0, labels=labels).mixture


def plain_log_joints(rows, mixture):
    joints = np.tile(mixture.log_weights, (len(rows.weights), 1))
    for at, row in enumerate(rows.numbers.T):
        seen = ~np.isnan(row)
        for j in range(mixture.size if seen.any() else 0):
            covariance = mixture.covariances[j][np.ix_(seen, seen)]
            joints[at, j] += multivariate_normal.logpdf(row[seen], mixture.means[j, seen], covariance)
    return joints + sum(mixture.log_shares[:, codes].T for codes in rows.codes)


def gathered(problem, mixture, alpha=0.0, draws=NO_DRAWS, noise=None):
    tally, noise = Tally.empty(mixture), np.zeros(problem.width) if noise is None else noise
    return tally, expectation.gather(
        problem.rows, 0, problem.size, mixture, noise, alpha, NO_LABELS, draws, tally
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("width", "missing"), [(1, 0), (2, 0.3), (6, 0), (9, 0.2)])
def test_densities_are_scipys_with_missing_values_marginalised(shape, width, missing):
    problem, mixture = scene(width, width=width, missing=missing, categories=2, shape=shape)
    expected = plain_log_joints(problem.rows, mixture)
    np.testing.assert_allclose(log_joints(problem.rows, mixture), expected, rtol=1e-7, atol=1e-7)
    found = survey(problem, mixture)
    np.testing.assert_allclose(np.sort(expected)[:, -2:].T, [found.second, found.best], rtol=1e-7, atol=1e-7)


@given(st.integers(0, 1000), st.integers(1, 10), st.sampled_from([0, 0.3]))
def test_the_tally_is_the_expected_statistics(seed, width, missing):
    problem, mixture = scene(seed, 24, width, 2, missing, categories=1)
    rows, joints = problem.rows, plain_log_joints(problem.rows, mixture)
    shares, expected = softmax(joints, axis=1) * rows.weights[:, None], Tally.empty(mixture)
    for row, code, own in zip(rows.numbers.T, rows.codes[0], shares, strict=True):
        lost = np.isnan(row)
        for j, covariance in enumerate(mixture.covariances):
            gaps, spread = row - mixture.means[j], np.zeros((width, width))
            slopes = covariance[np.ix_(lost, ~lost)] @ np.linalg.inv(covariance[np.ix_(~lost, ~lost)])
            gaps[lost] = slopes @ gaps[~lost]
            spread[np.ix_(lost, lost)] = (
                covariance[np.ix_(lost, lost)] - slopes @ covariance[np.ix_(~lost, lost)]
            )
            expected.masses[j] += own[j]
            expected.sums[j] += own[j] * gaps
            expected.squares[j] += own[j] * np.tril(np.outer(gaps, gaps) + spread)
            expected.counts[j, code] += own[j]
    tally, likelihood = gathered(problem, mixture)
    assert likelihood == pytest.approx(rows.weights @ logsumexp(joints, axis=1), rel=1e-7)
    for found, wanted in zip(tally, expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6)


def test_noise_costs_its_expected_log_density():
    problem, mixture = scene(0, count=1)
    noise = np.array([0.1, 0.0, 0.3])
    cost = gathered(problem, mixture)[1] - gathered(problem, mixture, noise=noise)[1]
    assert cost == pytest.approx(problem.total * noise @ np.diag(np.linalg.inv(mixture.covariances[0])) / 2)


def test_priors_multiply_or_blend():
    problem, mixture = scene(1, known=3)
    joints, priors = plain_log_joints(problem.rows, mixture), softmax(problem.rows.priors[:3].T, axis=1)
    product, blend = softmax(joints + np.log(priors), axis=1), 0.7 * softmax(joints, axis=1) + 0.3 * priors
    np.testing.assert_allclose(gathered(problem, mixture)[0].masses, problem.rows.weights @ product)
    np.testing.assert_allclose(gathered(problem, mixture, 0.3)[0].masses, problem.rows.weights @ blend)


def test_a_draw_picks_by_the_cumulative_memberships():
    problem, mixture = scene(2, rows=700)
    draws = np.random.default_rng(0).random(problem.size)
    labels = (softmax(plain_log_joints(problem.rows, mixture), axis=1).cumsum(axis=1) <= draws[:, None]).sum(
        axis=1
    )
    masses = gathered(problem, mixture, draws=draws)[0].masses
    np.testing.assert_array_equal(masses, np.bincount(labels, problem.rows.weights))


def test_means_are_drawn_from_their_tempered_posterior():
    mixture = scene(3)[1].select(np.zeros(20_000, np.int64))
    before, normals = mixture.means.copy(), np.random.default_rng(0).standard_normal(mixture.means.shape)
    maximisation.draw_means(mixture, np.full(mixture.size, 50.0), normals, 4.0)
    np.testing.assert_allclose(np.cov((mixture.means - before).T) * 50 / 4, mixture.covariances[0], atol=0.03)


def wishart_evidence(scatter, freedom, target, strength):
    width = len(scatter)
    degrees, scale = strength + width + 1, strength * target
    gammas = multigammaln((degrees + freedom) / 2, width) - multigammaln(degrees / 2, width)
    volumes = (
        degrees * np.linalg.slogdet(scale)[1] - (degrees + freedom) * np.linalg.slogdet(scale + scatter)[1]
    )
    return gammas + volumes / 2 - freedom * width * np.log(np.pi) / 2


def gaussian_fit(scatter, freedom, covariance):
    volume = np.linalg.slogdet(2 * np.pi * covariance)[1]
    return -(freedom * volume + np.trace(np.linalg.solve(covariance, scatter))) / 2


@pytest.mark.parametrize("shape", SHAPES)
def test_covariances_are_posterior_means_and_pay_their_occam_factor(shape):
    problem, mixture = scene(4, width=5, shape=shape, shrinkage=7.0)
    tally = gathered(problem, mixture)[0]
    squares = tally.squares + np.tril(tally.squares, -1).transpose(0, 2, 1)
    scatters = squares - np.einsum("ja,jb->jab", tally.sums, tally.sums) / tally.masses[:, None, None]
    freedoms, whole = tally.masses - 1, scatters.sum(axis=0)
    total, parts = freedoms.sum(), list(zip(scatters, freedoms, strict=True))
    diagonal = np.diag(np.diag(whole)) / total
    pooled, level = (whole + 7 * diagonal) / (total + 7), np.trace(diagonal) / 5
    tied = wishart_evidence(whole, total, diagonal, 7) - 2.5 * np.log(total)
    cells = [np.ix_([a], [a]) for a in range(5)]
    covariances, evidence = {
        "tied": ([pooled] * 3, tied),
        "full": (
            [(s + 7 * pooled) / (n + 7) for s, n in parts],
            tied
            - gaussian_fit(whole, total, pooled)
            + sum(wishart_evidence(s, n, pooled, 7) for s, n in parts),
        ),
        "diag": (
            [(s * np.eye(5) + 7 * diagonal) / (n + 7) for s, n in parts],
            sum(wishart_evidence(s[a], n, diagonal[a], 7) for s, n in parts for a in cells)
            - 2.5 * np.log(total),
        ),
        "spherical": (
            [np.eye(5) * (np.trace(s) + 7 * level) / (5 * n + 7) for s, n in parts],
            sum(wishart_evidence(np.eye(1) * np.trace(s), 5 * n, np.eye(1) * level, 7) for s, n in parts)
            - 0.5 * np.log(total),
        ),
    }[shape]
    occam = maximisation.update(tally, mixture, np.zeros(5), problem.shapes, True, False, True)
    np.testing.assert_allclose(mixture.covariances, covariances, atol=1e-10)
    np.testing.assert_allclose(mixture.precisions, np.linalg.inv(covariances), rtol=1e-6, atol=1e-7)
    fit = sum(gaussian_fit(s, n, covariance) for (s, n), covariance in zip(parts, covariances, strict=True))
    assert occam == pytest.approx(evidence - fit)


@given(st.integers(0, 1000), st.sampled_from(SHAPES), st.sampled_from([0, 0.2]))
def test_without_priors_the_likelihood_never_falls(seed, shape, missing):
    problem, mixture = scene(seed, 120, 2, 2, missing, categories=1, shape=shape, shrinkage=0.0)
    likelihoods = [iterate(problem, mixture, steps, 0).likelihood for steps in range(1, 7)]
    assert (np.diff(likelihoods) > -1e-4).all()


def test_the_shrinkage_is_learned(blobs):
    def strength(scales):
        table, labels = blobs(600, 4, 3)
        noise = np.random.default_rng(0).standard_normal(table.shape) * np.array(scales)[labels, None]
        fitter = Fitter(
            40 * labels[:, None] + noise, np.ones(600), np.zeros((600, 0)), None, Options(3, "full")
        )
        return fitter.finish(fitter.choose(), 3).final.mixture.strengths[0]

    assert strength([0.3, 1, 3]) < 4 < 100 < strength([1, 1, 1])


def test_blocks_on_threads_add_up_to_the_whole():
    problem, mixture = scene(5, rows=8000, width=20, count=5)
    problem = replace(problem, shrinkage=0.0)
    state = iterate(problem, mixture, 1, 0)
    assert state.likelihood == pytest.approx(gathered(problem, state.mixture, noise=problem.noise)[1])
