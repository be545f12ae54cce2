"""Locally weighted linear regression (lowess), without the rounds that discount outliers.

Memberships are near 0 or near 1, so those rounds would discard the rarer side altogether.
"""

import math

import numpy as np

from gemsift.compute.arrays import Floats

# Below this variance, as a share of the window's squared width, the points give no slope.
_FLAT = 1e-10


def lowess(x: Floats, y: Floats, at: Floats, span: float) -> Floats:
    """(places, series) the smooths of y (points, series) against x (points,), at these places.

    At each place a line is fitted to the nearest `span` of the points, with tricube weights.
    Where those points all have one x, the smooth is their mean.
    """
    offsets = x - at[:, None]
    distances = np.abs(offsets)
    nearest = min(max(math.ceil(span * len(x)), 2), len(x))
    reach = np.partition(distances, nearest - 1, axis=1)[:, nearest - 1 : nearest]
    width = np.where(reach > 0, reach, 1)
    weights = np.where(distances < reach, (1 - (np.minimum(distances, width) / width) ** 3) ** 3, 0)
    # Ties can put every near point on the window's rim, where the tricube is zero.
    weights = np.where(weights.any(axis=1, keepdims=True), weights, distances <= reach)
    weights /= weights.sum(axis=1, keepdims=True)
    offsets = np.clip(offsets, -width, width) / width
    centre = (weights * offsets).sum(axis=1, keepdims=True)
    variance = (weights * (offsets - centre) ** 2).sum(axis=1, keepdims=True)
    tilt = centre * (offsets - centre) / np.where(variance > _FLAT, variance, np.inf)
    return np.einsum("ap,ps->as", weights * (1 - tilt), y)
