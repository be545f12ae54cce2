"""Naive Bayes over numbers: a Gaussian for each class and column. NaN is a missing cell."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel

# A variance this small beside the mean square is what rounding left of zero.
_ROUNDING = 1e-13
# Beyond this many squared deviations nothing is left of a density, and the sum of the logs stays finite.
_FARTHEST = 1e200
_BLOCK_ROWS = 1 << 14


@dataclass(frozen=True, eq=False)
class Gaussians:
    """(columns, classes) means and variances. A column that never varies has NaN, and says nothing."""

    means: Floats
    variances: Floats

    def log_densities(self, values: Floats) -> Floats:
        """(rows, classes) the sum of the log densities of each row's cells."""
        if values.shape[1] != len(self.means):
            raise ValueError(f"There are {values.shape[1]} columns for {len(self.means)} Gaussians.")
        values, logs = _packed(values), np.zeros((len(values), self.means.shape[1]))
        means, variances = _packed(self.means), _packed(self.variances)
        terms = means, 1 / variances, np.log(2 * np.pi * variances)
        map_blocks(lambda rows: _add_densities(values[rows], *terms, logs[rows]), len(logs), _BLOCK_ROWS)
        return logs


def number_origins(values: Floats) -> Floats:
    """(columns,) a middling value of each column, or NaN. Sums about it keep their precision."""
    filled = [column[~np.isnan(column)] for column in values.T]
    return np.array(
        [np.partition(own, len(own) // 2)[len(own) // 2] if len(own) else np.nan for own in filled]
    )


def number_sums(
    values: Floats, origins: Floats, labels: Ints, classes: int, weights: Floats | None = None
) -> Floats:
    """(classes, columns, 3) the sums of 1, x and x², where x is a cell less its column's origin."""
    weights = np.ones(len(labels)) if weights is None else _packed(weights)
    if values.shape != (len(labels), len(origins)) or len(weights) != len(labels):
        raise ValueError("Each row needs a label and a weight, and each column an origin.")
    if labels.max(initial=-1) >= classes:
        raise ValueError(f"Each label must be below {classes}.")
    sums = np.zeros((classes, len(origins), 3))
    _add_powers(_packed(values), _packed(origins), labels.astype(np.int64), weights, sums)
    return sums


def gaussians(sums: Floats, origins: Floats) -> Gaussians:
    """The maximum-likelihood Gaussians, where those exist.

    A class whose cells are all equal would have an infinite density, so it is given the variance of one
    more cell, at the distance that is usual within classes. A class with no cell takes the whole column's.
    """
    counts, means, variances = _moments(sums)
    total, centre, spread = _moments(sums.sum(axis=0))
    within = (counts * variances).sum(axis=0) / np.where(total > 0, total, 1)
    variances = np.where(variances > 0, variances, np.where(within > 0, within, spread) / (counts + 1))
    means, variances = np.where(counts > 0, means, centre), np.where(counts > 0, variances, spread)
    varies = np.where(spread > 0, 1.0, np.nan)
    return Gaussians(((means + origins) * varies).T, (variances * varies).T)


def _moments(sums: Floats) -> tuple[Floats, Floats, Floats]:
    counts, means, squares = sums[..., 0], *np.moveaxis(sums[..., 1:], -1, 0)
    means, squares = (own / np.where(counts > 0, counts, np.inf) for own in (means, squares))
    variances = squares - means**2
    return counts, means, np.where(variances > _ROUNDING * squares, variances, 0.0)


def _packed(values: Floats) -> Floats:
    return np.ascontiguousarray(values, np.float64)


@kernel
def _add_powers(values: Floats, origins: Floats, labels: Ints, weights: Floats, sums: Floats) -> None:
    """Add 1, x and x² of each filled cell, times its row's weight, to its label's sums."""
    for row in range(len(labels)):
        if labels[row] >= 0:
            own, weight = sums[labels[row]], weights[row]
            for column in range(len(origins)):
                x = values[row, column] - origins[column]
                if not np.isnan(x):
                    own[column, 0] += weight
                    own[column, 1] += weight * x
                    own[column, 2] += weight * x * x


@kernel
def _add_densities(values: Floats, means: Floats, precisions: Floats, scales: Floats, logs: Floats) -> None:
    """Add each filled cell's Gaussian log density under each class; `scales` is ln(2π × variance)."""
    for row in range(len(values)):
        for column in range(len(means)):
            x = values[row, column]
            if not np.isnan(x + means[column, 0]):
                for label in range(logs.shape[1]):
                    distance = min((x - means[column, label]) ** 2 * precisions[column, label], _FARTHEST)
                    logs[row, label] -= 0.5 * (distance + scales[column, label])
