"""A comparison as a table that a reader can take in."""

from collections.abc import Collection

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.describe.contrasts.comparisons import Comparison
from gemsift.describe.contrasts.factors import Factor
from gemsift.describe.contrasts.figures import THIN, share_figure, share_interval
from gemsift.reading.fields import CATEGORY, YES_NO
from gemsift.reading.wording import counted
from gemsift.results.contrasts import Breakdown, Cell, Figure, GroupLine, Level

# About as many columns as fit a page.
_MOST_SHOWN = 12
# The usual bound below which a count, seen or expected, says little.
_FEW = 5


def breakdown(comparison: Comparison, standing: Ints, named: Collection[str]) -> Breakdown:
    """`standing` is the side of each test that survived, or 0. Levels `named` by findings are shown first."""
    factor, groups = comparison.factor, comparison.members.count
    shown = _shown(factor, named)
    levels = _levels(factor, shown)
    counts, evidence = _gather(comparison.counts, shown, levels), _gather(comparison.evidence, shown, levels)
    totals = _gather(factor.evidence[None], shown, levels)[0]
    stands = np.zeros(counts.shape, np.int64)
    stands[:, : len(shown)] = standing[:, :1] * [-1, 1] if factor.field.kind == YES_NO else standing[:, shown]
    sizes, worth = comparison.counts.sum(axis=1), comparison.evidence.sum(axis=1)
    expected = np.outer(worth, totals) / factor.evidence.sum()
    thin = ((totals.round() < THIN) | (np.maximum(evidence, expected).round() < _FEW)) & (stands == 0)

    means: list[Figure | None] = [None] * (groups + 1)
    if factor.is_quantity:
        means = [*comparison.moments.figures(factor.bounds)]
    lines = []
    for group, (size, own) in enumerate(zip(sizes.astype(np.int64).tolist(), worth.tolist(), strict=True)):
        parts = counts[group].astype(np.int64).tolist(), thin[group].tolist(), stands[group].tolist()
        cells = tuple(
            Cell(
                count,
                *share_interval(count, level.overall.count or 1, total),
                *_rate(count, size, own),
                *flags,
            )
            for level, total, count, *flags in zip(levels, totals.tolist(), *parts, strict=True)
        )
        lines.append(
            GroupLine(group + 1, size, cells, means[group], int(standing[group, -1]) * factor.is_quantity)
        )
    field, rows = factor.field, int(factor.counts.sum())
    missing = len(factor.codes) - rows
    return Breakdown(
        field.name, field.kind, rows, missing, levels, means[-1], tuple(lines), field.prefix, field.suffix
    )


def _rate(count: int, rows: int, evidence: float) -> tuple[float | None, float | None, float | None]:
    return share_interval(count, rows, evidence) if rows else (None, None, None)


def _shown(factor: Factor, named: Collection[str]) -> list[int]:
    """The steps that get a column of their own."""
    steps = list(range(len(factor.labels)))
    if factor.field.kind != CATEGORY:
        return steps
    wanted = [step for step in steps if factor.counts[step] >= _FEW] or steps
    shown = sorted(sorted(wanted, key=lambda step: factor.labels[step] not in named)[:_MOST_SHOWN])
    # To gather a single level would only hide its name.
    return steps if len(shown) + 1 == factor.width else shown


def _levels(factor: Factor, shown: list[int]) -> tuple[Level, ...]:
    rows, evidence = int(factor.counts.sum()), float(factor.evidence.sum())
    levels = [
        Level(factor.labels[step], (factor.labels[step],), share_figure(factor.counts[step], rows, evidence))
        for step in shown
    ]
    if shown and (rest := rows - int(factor.counts[shown].sum())):
        others = len(np.unique(factor.values[factor.known])) - len(shown)
        levels.append(Level(counted(others, "other"), (), share_figure(rest, rows, evidence)))
    return tuple(levels)


def _gather(table: Floats, shown: list[int], levels: tuple[Level, ...]) -> Floats:
    """The shown columns, then the sum of the others if they have a level."""
    rest = np.delete(table, shown, axis=1).sum(axis=1, keepdims=True)
    return np.hstack([table[:, shown], rest])[:, : len(levels)]
