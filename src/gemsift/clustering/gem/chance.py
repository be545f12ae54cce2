"""Whether a table has anything to group by.

A mixture fits every bump and every bend, so it finds components in a table whose columns were shuffled, and
in one skewed population. Groups need peaks that stand out in the columns themselves, or columns that go
together in a way that one bell-shaped population, stretched column by column, cannot.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri, xlogy

from gemsift.clustering.gem.records import Rows
from gemsift.compute.arrays import Flags, Floats, Ints, ranks_by_size

# With fewer rows these tests could not tell even clear groups from chance.
_FEWEST_ROWS = 30
_MOST_ROWS, _MOST_CELLS = 10_000, 1_000_000
# The outer bins show a small far group.
_EDGES = np.array([0.02, 0.25, 0.5, 0.75, 0.98])
_BINS = len(_EDGES) + 1
_SHUFFLES = 12
# In standard deviations over the shuffles. It is high because 12 of them measure that only roughly.
_RELATED = 5.0
# The z-score that a valley needs, beyond the range that chance gives the windows that were looked at.
_PEAKED = 0.7
# Among more columns than this, peaks count only if one column has them, with a valley this low.
_FEW_COLUMNS, _CLEAR_VALLEY = 3, 0.35


def has_structure(rows: Rows, generator: np.random.Generator, divides: Callable[[Rows], bool]) -> bool:
    """`divides` says whether some rows are fitted better by several components than by one."""
    if rows.weights.sum() < _FEWEST_ROWS:
        return True
    varied = np.array([np.ptp(codes) > 0 for codes in rows.codes], bool)
    width = len(rows.numbers) + int(varied.sum())
    chosen = _unweighted(rows.weights, min(_MOST_ROWS, max(_MOST_CELLS // max(width, 1), 500)), generator)
    valleys = [valley for column in rows.numbers if (valley := _valley(column, rows.weights)) < 1]
    if width > 1 and _related(_bins(rows.take(chosen), varied), generator):
        return bool(valleys) or divides(_normal_scores(rows))
    return bool(valleys) if width <= _FEW_COLUMNS else len(valleys) == 1 and valleys[0] < _CLEAR_VALLEY


def _normal_scores(rows: Rows) -> Rows:
    """The same rows, with each column stretched into a bell curve."""
    numbers = rows.numbers.copy()
    for column in numbers:
        seen = ~np.isnan(column)
        places = np.unique(column[seen], return_inverse=True)[1]
        counts = np.bincount(places, rows.weights[seen])
        column[seen] = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())[places]
    return rows._replace(numbers=numbers)


def _unweighted(weights: Floats, most: int, generator: np.random.Generator) -> Ints:
    """Rows repeated by their weights, thinned evenly to `most`."""
    reach = np.cumsum(weights)
    count = min(round(reach[-1]), most)
    return np.searchsorted(reach, (np.arange(count) + generator.random()) * (reach[-1] / count) * (1 - 1e-12))


def _bins(rows: Rows, varied: Flags) -> Ints:
    """(columns, n) bins by quantile or by level, with rare levels together, and -1 where missing."""
    bins = []
    for column in rows.numbers:
        seen = np.sort(column[~np.isnan(column)])
        edges = seen[(_EDGES * len(seen)).astype(int)] if len(seen) else _EDGES
        places = np.searchsorted(edges[:3], column, "left") + np.searchsorted(edges[3:], column, "right")
        bins.append(np.where(np.isnan(column), -1, places))
    for codes in rows.codes[varied]:
        ranks = ranks_by_size(np.bincount(codes)) - 1
        bins.append(np.minimum(ranks[codes], _BINS - 1))
    return np.array(bins)


def _related(bins: Ints, generator: np.random.Generator) -> bool:
    """Whether the pairs of columns depend on each other more than shuffled ones, in all or at the most."""
    observed = _dependence(bins)
    if observed[1] > 10 * _BINS**2:
        return True
    chance = np.array([_dependence(generator.permuted(bins, axis=1)) for _ in range(_SHUFFLES)])
    return bool((observed > chance.mean(axis=0) + _RELATED * np.maximum(chance.std(axis=0, ddof=1), 2)).any())


def _dependence(bins: Ints) -> Floats:
    """The sum and the greatest of the pairs' G statistics."""
    flags = (bins[:, None] == np.arange(_BINS)[:, None]).reshape(-1, bins.shape[1]).astype(np.float32)
    counts = (flags @ flags.T).reshape(len(bins), _BINS, len(bins), _BINS).astype(np.float64)

    def entropy(table: Floats) -> Floats:
        return xlogy(table, table).sum(axis=(1, 3))

    left, right = counts.sum(axis=3, keepdims=True), counts.sum(axis=1, keepdims=True)
    whole = left.sum(axis=1, keepdims=True)
    statistics = 2 * np.triu(entropy(counts) - entropy(left) - entropy(right) + entropy(whole), 1)
    return np.array([statistics.sum(), statistics.max()])


def _valley(column: Floats, weights: Floats) -> float:
    """The lowest sure valley in a column's histograms, as a share of the lower peak; 1 if it has none."""
    seen = ~np.isnan(column)
    values, places = np.unique(column[seen].round(6), return_inverse=True)
    if len(values) < 3:
        return 1.0
    # Each value is spread halfway to its neighbours, within reason, or whole numbers would make a comb.
    gaps = np.diff(values)
    reach = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1])) / 2
    counts = np.bincount(places, weights[seen])
    knots = np.column_stack([values - reach, values + reach]).ravel()
    below = np.column_stack([np.cumsum(counts) - counts, np.cumsum(counts)]).ravel()
    lowest = 1.0
    for windows in (3, 5, 8, 14, 25, 50):
        # Windows overlap, each a third of a width on from the last.
        edges = np.interp(np.linspace(knots[0], knots[-1], 3 * windows + 1), knots, below)
        heights = edges[3:] - edges[:-3]
        peaks = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
        mean = np.maximum((peaks + heights) / 2, 1e-9)
        squares = 2 * (xlogy(peaks, peaks / mean) + xlogy(heights, heights / mean))
        sure = squares > (2 * np.sqrt(np.log(windows)) + _PEAKED) ** 2
        lowest = min(lowest, (heights[sure] / peaks[sure]).min(initial=1))
    return lowest
