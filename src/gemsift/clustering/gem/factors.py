"""The few factors that a table's columns share: how many there are, and what they put in its gaps."""

from typing import NamedTuple

import numpy as np

from gemsift.compute.arrays import Flags, Floats
from gemsift.compute.dense import leading_axes, upright

_MOST_FACTORS, _ROUNDS, _STEPS = 24, 3, 4
# Of each column's variance, the factors leave at least this much unexplained; more while they are rough.
_LEAST_RESIDUAL, _LEAST_AT_FIRST = 0.01, 0.1
# A row is vague if it lacks this share of what a well-filled row says of the factors.
_VAGUE = 0.4


class Filled(NamedTuple):
    """Complete (n, d) points.

    Attributes:
        likely: Each gap holds its expectation. Rows that say less than most get some of a draw's error,
            or they would gather in the middle and look like a group.
        drawn: Each gap holds a draw, so the covariances are about right.
        vague: (n,) the rows that say too little to be placed.
    """

    likely: Floats
    drawn: Floats
    vague: Flags
    factors: int


class _Factors(NamedTuple):
    """(d, r) loadings, and (d,) variances that they leave."""

    loadings: Floats
    residuals: Floats

    def scores(self, known: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """(n, r) each row's expected factors, and (n, r, r) their covariances."""
        count, pulls = self.loadings.shape[1], self.loadings / self.residuals[:, None]
        products = (pulls[:, :, None] * self.loadings[:, None, :]).reshape(len(pulls), -1)
        covariances = np.linalg.inv(np.eye(count) + (seen @ products).reshape(-1, count, count))
        return np.einsum("nij,nj->ni", covariances, known @ pulls), covariances


def count_factors(values: Floats, ratio: float) -> int:
    """How many falling eigenvalues stand out from the rest. `ratio` is that of columns to rows."""
    rests = np.cumsum(values[::-1])[::-1] / np.arange(len(values), 0, -1)
    return int((values > rests * _edge(ratio)).argmin())


def _edge(ratio: float) -> float:
    """The largest eigenvalue that noise of variance 1 gives (Marchenko and Pastur, 1967)."""
    return float(1 + np.sqrt(ratio)) ** 2


def fill_gaps(points: Floats, weights: Floats) -> Filled:
    """By factor analysis. The points are standardised, with NaN in the gaps."""
    gaps, generator, shares = np.isnan(points), np.random.default_rng(0), weights / weights.mean()
    known, seen = np.where(gaps, 0, points), 1.0 - gaps
    factors = _first_factors(known, seen, shares)
    for _ in range(_STEPS):
        factors = _improved(factors, known, seen, shares)
    (scores, covariances), (loadings, residuals) = factors.scores(known, seen), factors
    draws = np.einsum("nij,nj->ni", np.linalg.cholesky(covariances), generator.standard_normal(scores.shape))
    errors = gaps * (draws @ loadings.T + generator.standard_normal(points.shape) * np.sqrt(residuals))
    # The share of the factors' variance that each row leaves open.
    sizes = loadings.T @ loadings + 1e-12 * np.eye(loadings.shape[1])
    doubts = np.einsum("nij,ij->n", covariances, sizes) / np.trace(sizes)
    usual, expected = np.quantile(doubts, 0.25), known + gaps * (scores @ loadings.T)
    likely = expected + errors * np.sqrt(np.maximum(1 - usual / doubts, 0))[:, None]
    vague = (doubts - usual > _VAGUE * (1 - usual)) | gaps.all(axis=1)
    return Filled(likely, expected + errors, vague, loadings.shape[1])


def _first_factors(known: Floats, seen: Floats, shares: Floats) -> _Factors:
    """From the covariance of each pair of columns in the rows that have both."""
    (rows, width), pairs = known.shape, np.maximum((seen.T * shares) @ seen, 1)
    covariance = (known.T * shares) @ known / pairs
    # Each entry rests on other rows, which spreads the eigenvalues this much further.
    margin = 2 * np.sqrt(max(np.median(1 / pairs) - 1 / rows, 0) * width)
    residuals = np.ones(width)
    for _ in range(_ROUNDS):  # In units of each column's own noise, or noisy columns would count as factors.
        spreads = np.sqrt(residuals)
        values, axes = leading_axes(covariance / np.outer(spreads, spreads), _MOST_FACTORS)
        count = max(np.count_nonzero(values > _edge(width / rows) + margin * np.mean(1 / residuals)), 1)
        loadings = spreads[:, None] * upright(axes[:, :count]) * np.sqrt(np.maximum(values[:count] - 1, 0))
        residuals = np.maximum(np.diag(covariance) - np.square(loadings).sum(axis=1), _LEAST_AT_FIRST)
    return _Factors(loadings, residuals)


def _improved(factors: _Factors, known: Floats, seen: Floats, shares: Floats) -> _Factors:
    """One step of EM (Rubin and Thayer, 1982), with one imagined row of noise in each column."""
    scores, covariances = factors.scores(known, seen)
    count, weighted = scores.shape[1], known.T * shares
    covariances += scores[:, :, None] * scores[:, None, :]
    squares = ((seen.T * shares) @ covariances.reshape(len(scores), -1)).reshape(-1, count, count)
    products = weighted @ scores
    loadings = np.linalg.solve(squares + np.eye(count), products[:, :, None])[:, :, 0]
    left = np.einsum("dn,nd->d", weighted, known) - (loadings * products).sum(axis=1)
    return _Factors(loadings, np.maximum((left + 1) / (shares @ seen + 1), _LEAST_RESIDUAL))
