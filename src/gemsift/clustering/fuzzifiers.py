"""The terms that keep a co-clustering fuzzy, each with the memberships that are best under it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from gemsift.compute.arrays import Floats, softmax
from gemsift.compute.jit import kernel

# Keeps a quadratic strictly concave when every membership in it is 1.
_LEAST_CURVATURE = 1e-12


@dataclass(frozen=True)
class Entropy:
    """T_u Σ u ln u + T_v Σ v ln v. Memberships are a softmax."""

    temperature: float
    word_temperature: float

    def documents(self, gains: Floats, v: Floats) -> Floats:
        """(documents, k) the best u, given v and its (documents, k) `gains` Σ_j v_cj d_ij."""
        return softmax(gains / self.temperature)[0]

    def words(self, gains: Floats, u: Floats) -> Floats:
        """(k, words) the best v, given u and its (k, words) `gains` Σ_i u_ci d_ij."""
        return softmax(gains / self.word_temperature)[0]

    def penalty(self, u: Floats, v: Floats) -> float:
        return -self.temperature * entr(u).sum() - self.word_temperature * entr(v).sum()


@dataclass(frozen=True)
class Gini:
    """T_u Σ u² + T_v Σ v². Most memberships are exactly 0."""

    temperature: float
    word_temperature: float

    def documents(self, gains: Floats, v: Floats) -> Floats:
        return best_shares(gains, np.full(gains.shape[1], self.temperature))

    def words(self, gains: Floats, u: Floats) -> Floats:
        return best_shares(gains, np.full(gains.shape[1], self.word_temperature))

    def penalty(self, u: Floats, v: Floats) -> float:
        return self.temperature * np.square(u).sum() + self.word_temperature * np.square(v).sum()


@dataclass(frozen=True)
class SingleTerm:
    """T Σ_cij (u + w - u w)², with w = scale × v. The usual form has a scale of 1.

    At that scale, any T that lets documents choose a group leaves each co-cluster with about one word.
    """

    temperature: float
    scale: float

    def documents(self, gains: Floats, v: Floats) -> Floats:
        curvature, slope, _ = self._in_one_side(self.scale * v)
        return best_shares(gains - slope, curvature)

    def words(self, gains: Floats, u: Floats) -> Floats:
        # The slope is the same for all of a co-cluster's words, so it moves none of them.
        curvature = self._in_one_side(u.T)[0] * self.scale**2
        return best_shares(gains / curvature[:, None], np.ones(gains.shape[1]))

    def penalty(self, u: Floats, v: Floats) -> float:
        curvature, slope, constant = self._in_one_side(self.scale * v)
        return np.square(u).sum(axis=0) @ curvature + u.sum(axis=0) @ slope + len(u) * constant.sum()

    def _in_one_side(self, other: Floats) -> tuple[Floats, Floats, Floats]:
        """For each co-cluster a, b and c, such that a membership x costs a x² + b x + c."""
        rest = 1 - other
        a, b, c = (np.einsum("ij,ij->i", *pair) for pair in ((rest, rest), (rest, other), (other, other)))
        return (
            self.temperature * np.maximum(a, _LEAST_CURVATURE),
            2 * self.temperature * b,
            self.temperature * c,
        )


type Fuzzifier = Entropy | Gini | SingleTerm
FUZZIFIERS = ("entropy", "gini", "single-term")


def best_shares(gains: Floats, costs: Floats) -> Floats:
    """For each row of gains g, the shares x that maximise Σ g x - cost x². Costs are positive."""
    shares = np.zeros(gains.shape)
    _project(gains, 0.5 / costs, shares)
    return shares


@kernel
def _project(gains: Floats, slopes: Floats, shares: Floats) -> None:
    """Set shares to slope × max(gain - level, 0), at the level that makes each row sum to 1.

    Michelot's method (1986): solve for the level, drop the entries under it, and repeat. Clipping once
    would miss the maximum. Gains count from the row's largest, so that a steep slope loses no digits.
    """
    width = len(slopes)
    for row in range(len(gains)):
        top, level, kept = gains[row].max(), -np.inf, width + 1
        while True:
            weighted, weight, count = 0.0, 0.0, 0
            for j in range(width):
                above = gains[row, j] - top > level
                weighted += above * slopes[j] * (gains[row, j] - top)
                weight += above * slopes[j]
                count += above
            if count >= kept:
                break
            level, kept = (weighted - 1) / weight, count
        for j in range(width):
            shares[row, j] = slopes[j] * max(gains[row, j] - top - level, 0.0)
