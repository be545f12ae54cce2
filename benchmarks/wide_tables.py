"""Wide tables of four drawn groups, with many gaps or many zeros.

The peer is what an analyst would do: fill the gaps with means, or take logarithms of the amounts, and fit
ten starts of GaussianMixture with k given. gemsift finds k.
"""

from common import best_time, header, show  # isort: skip

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import gemsift

GROUPS = 4


def gappy(generator, truth, width, missing):
    """Gaussians that share two factors."""
    shared = generator.normal(size=(len(truth), 2)) @ generator.normal(0, 0.5, (2, width))
    points = generator.normal(0, 0.8, (GROUPS, width))[truth] + generator.normal(shared)
    points[generator.random(points.shape) < missing] = np.nan
    return points, np.where(np.isnan(points), np.nanmean(points, axis=0), points)


def usage(generator, truth, width, activity):
    """Amounts, mostly zero. Within a group, the users' activity varies by this much in its logarithm."""
    rates = (generator.beta(0.6, 1.5, (GROUPS, width)) + generator.beta(0.6, 1.5, width)) / 2
    active = generator.normal(0, activity, (len(truth), 1))
    used = generator.random((len(truth), width)) < 1 - (1 - rates[truth]) ** np.exp(active)
    points = (used * generator.lognormal(generator.normal(3, 0.3, rates.shape)[truth] + active, 0.8)).round(2)
    return points, np.log1p(points)


CASES = (
    ("complete", gappy, 300, 100, 0),
    ("half missing", gappy, 3000, 40, 0.5),
    ("70% missing", gappy, 3000, 120, 0.7),
    ("usage", usage, 3000, 120, 0),
    ("usage, with light and heavy users in each group", usage, 3000, 120, 0.5),
)


def run(title, draw, rows, width, setting):
    generator = np.random.default_rng([rows, width])
    truth = generator.integers(GROUPS, size=rows)
    points, prepared = draw(generator, truth, width, setting)
    seconds, result = best_time(lambda: gemsift.cluster(points), 2)
    peer = GaussianMixture(GROUPS, n_init=10, random_state=0)
    theirs, labels = best_time(lambda: peer.fit_predict(prepared), 1)
    ours, other = (adjusted_rand_score(truth, own) for own in (result.labels, labels))
    show(title, f"{rows:,} × {width}", len(result.groups), ours, seconds, other, theirs)


if __name__ == "__main__":
    header("table", "size", "k found", "ARI", "seconds", "the peer's ARI", "its seconds")
    for case in CASES:
        run(*case)
