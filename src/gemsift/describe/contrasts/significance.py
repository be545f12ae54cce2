"""Tail chances that hold at small counts, and the correction for having looked at so many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats

#: Columns that say nothing then give a finding in about one report in a hundred.
FALSE_DISCOVERY_RATE = 0.01
# A table closer to independence than this many standard deviations can never survive.
_WORTH_SUMMING = 1.0
_TERMS = np.arange(32)
_NEGLIGIBLE = 1e-9
# Newton's steps are cut to this many log odds, since a full step overshoots for a rare group.
_LONGEST_STEP, _MOST_STEPS = 2.0, 40


@dataclass(frozen=True, eq=False)
class Tests:
    """Some comparisons, of any shape.

    Attributes:
        z: The signed root of the likelihood ratio, or a like measure that never underflows.
        p: The chance of a result so far out on the side of `z`.
        floors: (2, ...) the smallest `p` that each could have had, upward and downward; 1 if it was not made.
    """

    z: Floats
    p: Floats
    floors: Floats


def fisher_tests(both: Floats, first: Floats, second: Floats, total: float) -> Tests:
    """Fisher's exact test, with Lancaster's mid-p, of 2 x 2 tables given by one cell and the margins."""
    a, b, c, d = (
        np.rint(np.maximum(cell, 0))
        for cell in np.broadcast_arrays(both, first - both, second - both, total - first - second + both)
    )
    z = np.sign(a * d - b * c) * np.sqrt(np.maximum(_deviance(a, b, c, d), 0))
    p = np.full(z.shape, 0.5)
    up, down = z > _WORTH_SUMMING, z < -_WORTH_SUMMING
    p[up] = _upper_tail(a[up], b[up], c[up], d[up])
    p[down] = _upper_tail(b[down], a[down], d[down], c[down])
    room = np.array([np.minimum(b, c), -np.minimum(a, d)])
    floors = _chance(a + room, b - room, c - room, d + room) / 2
    return Tests(z, p, np.where(room[0] > room[1], floors, 1))


def _deviance(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    def entropy(*counts: Floats) -> Floats:
        return np.sum([count * np.log(np.maximum(count, 1)) for count in counts], axis=0)

    return 2 * (entropy(a, b, c, d, a + b + c + d) - entropy(a + b, c + d, a + c, b + d))


def _chance(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """Of exactly this table, given its margins."""
    counts = np.array([a + b, c + d, a + c, b + d, a, b, c, d, a + b + c + d])
    distinct, places = np.unique(counts, return_inverse=True)
    # SciPy's own takes longer to import than all of these tests take.
    logs = np.array([math.lgamma(count + 1) for count in distinct.tolist()])[places]
    return np.exp(logs[:4].sum(axis=0) - logs[4:].sum(axis=0))


def _upper_tail(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """Each further table's chance is a simple multiple of the last one's, and they shrink fast."""
    sums, last, live = np.full(len(a), 0.5), np.ones(len(a)), np.arange(len(a))
    moved = _TERMS
    while len(live):
        rising = (a[live, None] + moved + 1) * (d[live, None] + moved + 1)
        falling = np.maximum(b[live, None] - moved, 0) * np.maximum(c[live, None] - moved, 0)
        terms = last[live, None] * np.cumprod(falling / rising, axis=1)
        sums[live] += terms.sum(axis=1)
        last[live] = terms[:, -1]
        live, moved = live[terms[:, -1] > _NEGLIGIBLE], moved + len(_TERMS)
    return _chance(a, b, c, d) * sums


def rank_tests(table: Floats, totals: Floats, ranks: Floats) -> Tests:
    """Wilcoxon's test of each row of a (groups, steps) table against the rest of the steps' `totals`.

    The normal curve makes the far tail much too thin when most values tie, as ratings do. This is
    Skovgaard's (1987) saddlepoint approximation, which amounts to a logistic regression on the ranks.
    """
    from scipy.special import ndtr

    table, ranks, totals = table[:, totals > 0], ranks[totals > 0], totals[totals > 0]
    sizes, sums, everyone = table.sum(axis=1), table @ ranks, totals.sum()
    # Drawn in by a part of the smallest step, for continuity and so that the regression has a maximum.
    sums = np.sign(sums) * np.maximum(np.abs(sums) - np.diff(ranks).min() / 4, 0)
    made = np.minimum(sizes, everyone - sizes) >= 2
    z, p = np.zeros(len(table)), np.full(len(table), 0.5)
    root, wald = _regress(sizes[made], sums[made], totals, ranks)
    far = np.maximum(root, _WORTH_SUMMING)
    corrected = far + np.log(np.maximum(wald, _NEGLIGIBLE) / far) / far
    # Chernoff's bound takes over where a group is set wholly apart and the correction breaks down.
    p[made] = np.where(root > _WORTH_SUMMING, np.minimum(ndtr(-corrected), np.exp(-(root**2) / 2)), 0.5)
    z[made] = np.sign(sums[made]) * root
    return Tests(z, p, np.array([~made, ~made], float))


def _regress(sizes: Floats, sums: Floats, totals: Floats, ranks: Floats) -> tuple[Floats, Floats]:
    """For each group, the root of the likelihood ratio and Wald's statistic adjusted for the intercept."""
    everyone = totals.sum()
    start = np.log(sizes / (everyone - sizes))
    base, slope, powers = start, np.zeros(len(sizes)), np.array([totals, totals * ranks, totals * ranks**2])
    for _ in range(_MOST_STEPS):
        chances = (1 + np.tanh((base[:, None] + slope[:, None] * ranks) / 2)) / 2
        flat, cross, steep = np.einsum("ps,gs->pg", powers, chances * (1 - chances))
        short, behind = np.array([sizes, sums]) - np.einsum("ps,gs->pg", powers[:2], chances)
        curvature = np.maximum(flat * steep - cross**2, _NEGLIGIBLE**2)
        shift, tilt = (
            (steep * short - cross * behind) / curvature,
            (flat * behind - cross * short) / curvature,
        )
        length = np.abs(shift[:, None] + tilt[:, None] * ranks).max(axis=1)
        if length.max(initial=0) < 1e-6:
            break
        damping = _LONGEST_STEP / np.maximum(length, _LONGEST_STEP)
        base, slope = base + damping * shift, slope + damping * tilt
    fitted = base * sizes + slope * sums - np.logaddexp(0, base[:, None] + slope[:, None] * ranks) @ totals
    gain = fitted - start * sizes + everyone * np.logaddexp(0, start)
    wald = np.abs(slope) * np.sqrt(curvature * everyone / (sizes * (everyone - sizes)))
    return np.sqrt(2 * np.maximum(gain, 0)), wald


def joined(parts: Sequence[Tests]) -> Tests:
    """Tests side by side along their last axis."""
    return Tests(
        *(np.concatenate([getattr(part, name) for part in parts], -1) for name in ("z", "p", "floors"))
    )


def adjust(families: Sequence[Tests]) -> list[Floats]:
    """Each test's q-value: it survives if that is at most `FALSE_DISCOVERY_RATE`.

    The families share the rate, so that a column which restates the groups cannot lower the bar for the
    rest. Shares go by the root of their sizes, so that neither a wide column nor a narrow one is starved.
    """
    sizes = np.sqrt([np.count_nonzero(family.floors <= FALSE_DISCOVERY_RATE) for family in families])
    return [
        np.minimum(_step_up(family) * sizes.sum() / size, 1) if size else np.ones(family.p.shape)
        for family, size in zip(families, sizes, strict=True)
    ]


def _step_up(family: Tests) -> Floats:
    """Benjamini and Hochberg's procedure. After Tarone, only tests that could reach a p count for it."""
    order = np.argsort(family.p, axis=None, kind="stable")
    rising = family.p.ravel()[order]
    able = np.sort(family.floors, axis=None).searchsorted(rising * (1 + 1e-6), "right")
    rates = np.maximum(able / np.arange(1, len(rising) + 1), 1) * rising
    q = np.empty(len(rising))
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q.reshape(family.p.shape)
