"""Gather components into groups. A group is a peak of the density, with the components on its slopes.

The density is followed along the ridgeline between two components (Ray and Lindsay, 2005), and a peak
stands if the valley to any higher one is deep enough for its rows to show.
"""

import numpy as np

from gemsift.clustering.gem.loop import Problem, log_joints, log_sums
from gemsift.clustering.gem.records import Mixture, Rows
from gemsift.compute.arrays import Flags, Floats, Ints, members_of, ranks_by_size

# A valley at this share of the lower peak or more is a ripple, however many rows there are.
_RIPPLE = 0.9
# Rows times the valley's squared depth grows as the square of its z-score. Five rows far from the rest pass.
_SURE = 4.0
# A component speaks for its group if this share of its rows are nearest to that group's summit.
_OWN_SHARE = 0.65
# In variances of rounding. It fills any valley narrower than the step between two whole numbers.
_BLUR = 3.0
_NEIGHBOURS = 6
_OVERLAP_ROWS = 5000
# The weight of the second component along a ridgeline. Near the ends a narrow component needs fine steps.
_STOPS = np.concatenate([[0], 1 / (1 + np.exp(np.linspace(7, -7, 23))), [1]])[:, None]


def merge_components(problem: Problem, mixture: Mixture, least: int = 1, most: int | None = None) -> Ints:
    """Each component's group, from 0, with the known groups first and never joined."""
    owners = np.arange(mixture.size)
    if mixture.size <= least:
        return owners
    peaks, saddles, overlaps = _landscape(problem, mixture)
    masses, live = np.exp(mixture.log_weights) * problem.total, np.ones(mixture.size, bool)
    while (count := live.sum()) > max(least, problem.known):
        ranks = ranks_by_size(peaks)
        allowed = (ranks[:, None] > ranks) & live & live[:, None]
        allowed[: problem.known, : problem.known] = False
        # Among equal saddles, as for a component on a slope, the greatest overlap wins.
        parents = np.where(allowed, saddles + 1e-3 * overlaps / masses[:, None], -np.inf).argmax(axis=1)
        valleys = np.exp(np.minimum(saddles[np.arange(mixture.size), parents] - peaks, 0))
        # A small component's own parameters deepen its valley.
        sureness = (
            masses**2 / (masses + problem.width + 1) * np.square(1 - valleys) / min(_SURE, problem.total / 8)
        )
        standing = np.where(allowed.any(axis=1), np.minimum(sureness, (1 - valleys) / (1 - _RIPPLE)), np.inf)
        weakest = int(standing.argmin())
        if standing[weakest] >= 1 and count <= (most or count):
            break
        kept, gone = sorted((weakest, parents[weakest]))
        owners[owners == gone], live[gone] = kept, False
        peaks[kept], masses[kept] = max(peaks[kept], peaks[gone]), masses[kept] + masses[gone]
        saddles[kept] = saddles[:, kept] = np.maximum(saddles[kept], saddles[gone])
        overlaps[kept] = overlaps[:, kept] = overlaps[kept] + overlaps[gone]
    return np.unique(owners, return_inverse=True)[1]


def find_voters(problem: Problem, mixture: Mixture, owners: Ints) -> Flags:
    """Which components have a say in memberships: all but those that are the outskirts of several groups.

    Where groups have long tails, one broad component takes the far rows of them all. Left out, it lets
    each of those rows go to the group that it is nearest to.
    """
    voters = np.ones(mixture.size, bool)
    if owners.max() + 1 in (1, mixture.size) or not problem.width:
        return voters
    rows, memberships = _sampled_memberships(problem, mixture)
    heights = mixture.log_weights + np.log(np.diagonal(mixture.whiteners, axis1=1, axis2=2)).sum(axis=1)
    summits = np.array([own[heights[own].argmax()] for own in members_of(owners, owners.max() + 1)])
    for broad in np.setdiff1d(np.arange(problem.known, mixture.size), summits):
        centres, whitener = mixture.means[summits] - mixture.means[broad], mixture.whiteners[broad]
        centres = centres @ whitener.T
        points = np.nan_to_num(rows.numbers.T - mixture.means[broad]) @ whitener.T
        nearest = (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        shares = memberships[:, broad] * rows.weights
        voters[broad] = shares @ (nearest == owners[broad]) >= _OWN_SHARE * shares.sum()
    return voters


def _sampled_memberships(problem: Problem, mixture: Mixture) -> tuple[Rows, Floats]:
    """Some rows, weighted to stand for all, and their memberships."""
    rows = problem.rows.take(np.arange(0, problem.size, -(-problem.size // _OVERLAP_ROWS)))
    rows = rows.unguided()._replace(weights=rows.weights * (problem.total / rows.weights.sum()))
    joints = log_joints(rows, mixture)
    # The floor keeps an order among far components, and keeps subnormal numbers out.
    return rows, np.exp(np.maximum(joints - log_sums(joints)[:, None], -300))


def _landscape(problem: Problem, mixture: Mixture) -> tuple[Floats, Floats, Floats]:
    """The log density at each centre and at the lowest point between neighbours, and the rows they share."""
    rows, memberships = _sampled_memberships(problem, mixture)
    overlaps = (memberships.T * rows.weights) @ memberships
    np.fill_diagonal(overlaps, 0)
    nearest = np.argsort(-overlaps, axis=1, kind="stable")[:, : min(_NEIGHBOURS, mixture.size - 1)]
    pairs = sorted({(min(one, other), max(one, other)) for one, row in enumerate(nearest) for other in row})
    first, second = np.array(pairs).T
    heights = _ridgelines(problem, _blurred(mixture, _BLUR * problem.rounding), first, second)
    peaks, saddles = np.zeros(mixture.size), np.full(overlaps.shape, -1e9)
    peaks[first], peaks[second] = heights[:, 0], heights[:, -1]
    saddles[first, second] = saddles[second, first] = np.maximum(heights.min(axis=1), -1e8)
    return peaks, saddles, overlaps


def _blurred(mixture: Mixture, variances: Floats) -> Mixture:
    covariances = mixture.covariances + np.diag(variances + 1e-12)
    whiteners = np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(covariances)))
    return mixture._replace(covariances=covariances, whiteners=whiteners)


def _ridgelines(problem: Problem, mixture: Mixture, first: Ints, second: Ints) -> Floats:
    """(pairs, stops) the log density from one centre to the other."""
    points = np.vstack([_ridgeline(mixture, one, other) for one, other in zip(first, second, strict=True)])
    count = len(points)
    rows = Rows(
        np.ascontiguousarray(points.T),
        np.zeros((0, count), np.int32),
        np.ones(count),
        np.zeros(count, np.uint64),
        np.zeros((0, count)),
    )
    joints = log_joints(rows, mixture)
    if len(problem.overall):
        joints -= _divergences(problem.starts, mixture.log_shares[:, :-1], first, second)
    return log_sums(joints).reshape(len(first), -1)


def _ridgeline(mixture: Mixture, one: int, other: int) -> Floats:
    """(stops, d) the means of the products of the two densities, each to the power of its weight."""
    if not mixture.means.shape[1]:
        return np.zeros((len(_STOPS), 0))
    whitener = mixture.whiteners[one]
    variances, axes = np.linalg.eigh(whitener @ mixture.covariances[other] @ whitener.T)
    gap = axes.T @ whitener @ (mixture.means[other] - mixture.means[one])
    along = gap * _STOPS / (_STOPS + (1 - _STOPS) * np.maximum(variances, 1e-12))
    return mixture.means[one] + along @ axes.T @ whitener @ mixture.covariances[one]


def _divergences(starts: Ints, log_shares: Floats, first: Ints, second: Ints) -> Floats:
    """(pairs * stops, k) how far each component's categories are from the like product of two.

    Kullback-Leibler divergence stands where a number has half its squared Mahalanobis distance.
    """
    logs = (log_shares[first, None] * (1 - _STOPS) + log_shares[second, None] * _STOPS).reshape(
        -1, starts[-1]
    )
    edges = np.unique(starts)
    logs -= np.repeat(np.log(np.add.reduceat(np.exp(logs), edges[:-1], axis=1)), np.diff(edges), axis=1)
    shares = np.exp(logs)
    return (shares * logs).sum(axis=1, keepdims=True) - shares @ log_shares.T
