"""The loops of spherical k-means over unit CSR rows: drawing seeds, first labels, and single moves.

Each multiplies one row at a time by a table, whose columns are seeds or the groups' sums. A few
columns cost no more than one, so several runs share a table, k columns each. No run affects another.
"""

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.compute.lanes import multiply_row

# A gain below this share of the two groups' lengths is rounding, and would move a row back and forth.
_ROUNDING = 1e-13


@kernel
def draw_seeds(
    indptr: Ints,
    indices: Ints,
    values: Floats,
    pool: Ints,
    weights: Floats,
    draws: Floats,
    by_distance: bool,
    trials: Floats,
    seeds: Floats,
    first: int,
) -> None:
    """Write distinct rows of the `pool` to the columns of `seeds` from `first` on, while any is left.

    Each is drawn by weight, with a row of the (k, tries) uniform `draws`. k-means++ draws a few by weight
    times cosine distance from the earlier seeds, and keeps the one that leaves the least total distance
    (Arthur and Vassilvitskii, 2007). Those few stand in the table `trials`, which starts and ends at 0.
    """
    count, most = len(pool), trials.shape[1]
    distances, odds, dots = np.full(count, 2.0), np.empty(count), np.empty(most)
    remaining, drawn = np.empty((most, count)), np.empty(most, np.int64)
    for place in range(len(draws)):
        total, tries, best, least, last = 0.0, most if place else 1, 0, np.inf, -1
        for at in range(count):
            odds[at] = total = total + weights[at] * distances[at]
            last = at if weights[at] * distances[at] > 0 else last
        if last < 0:
            return
        for trial in range(tries):
            drawn[trial] = min(np.searchsorted(odds, draws[place, trial] * total, "right"), last)
            _write(indptr, indices, values, pool[drawn[trial]], 1.0, trials, trial)
        for at in range(count if by_distance else 0):
            multiply_row(indices, values, indptr[pool[at]], indptr[pool[at] + 1], trials, dots)
            for trial in range(tries):
                remaining[trial, at] = min(max(1 - dots[trial], 0.0), distances[at])
        for trial in range(tries):
            _write(indptr, indices, values, pool[drawn[trial]], 0.0, trials, trial)
            left = 0.0
            for at in range(count if by_distance else 0):
                left += weights[at] * remaining[trial, at]
            if left < least:
                best, least = trial, left
        for at in range(count):
            kept = remaining[best, at] if by_distance else distances[at]
            distances[at] = 0 if pool[at] == pool[drawn[best]] else kept
        _write(indptr, indices, values, pool[drawn[best]], 1.0, seeds, first + place)


@kernel
def _write(
    indptr: Ints, indices: Ints, values: Floats, row: int, factor: float, table: Floats, column: int
) -> None:
    for at in range(indptr[row], indptr[row + 1]):
        table[indices[at], column] = factor * values[at]


@kernel
def label_rows(indptr: Ints, indices: Ints, values: Floats, seeds: Floats, labels: Ints) -> None:
    """Fill (runs, rows) `labels` with the nearest seeds. Rows that share no word with any are dealt out."""
    k, dots = seeds.shape[1] // len(labels), np.empty(seeds.shape[1])
    for row in range(labels.shape[1]):
        multiply_row(indices, values, indptr[row], indptr[row + 1], seeds, dots)
        for run in range(len(labels)):
            best, most, shared = 0, -np.inf, False
            for seed in range(k):
                dot = dots[np.uint64(run * k + seed)]
                best, most, shared = seed if dot > most else best, max(most, dot), shared | (dot != 0)
            labels[run, row] = best if shared else row % k


@kernel
def move_rows(
    indptr: Ints,
    indices: Ints,
    values: Floats,
    weights: Floats,
    labels: Ints,
    sums: Floats,
    squares: Floats,
    sizes: Ints,
    visits: Ints,
    active: Flags,
    doubt: float,
    doubted: Flags,
    gained: Floats,
) -> None:
    """In each `active` run, move the rows of `visits` in turn to the group where they add most coherence.

    The (runs, rows) `labels`, the groups' `sums`, their squared lengths and their `sizes` in rows are kept up
    to date, and each run's gain is added to `gained`. A row is marked as `doubted` if another group offers
    all but the share `doubt` of what it adds to its own.
    """
    one, k = np.uint64(1), np.uint64(len(squares) // len(labels))
    dots, lengths = np.empty(len(squares)), np.sqrt(squares)
    for visit in range(len(visits)):
        row = np.uint64(visits[visit])
        start, end, weight = indptr[row], indptr[row + one], weights[row]
        multiply_row(indices, values, start, end, sums, dots)
        for run in range(len(labels)):
            first = np.uint64(run) * k
            own = first + np.uint64(labels[run, row])
            if not active[run] or sizes[own] == 1:
                continue
            without = max(squares[own] + weight * (weight - 2 * dots[own]), 0.0)
            loss, close = lengths[own] - np.sqrt(without), False
            bar = loss - doubt * abs(loss)
            # Most rows are far from any other group, and comparing squares shows that with no root taken.
            for j in range(first, first + k):
                rise = weight * (weight + 2 * dots[j])
                close |= (j != own) & ((rise > bar * (bar + 2 * lengths[j])) | (bar < -lengths[j]))
            if not close:
                continue
            best, most, grown, doubted[row] = own, loss, 0.0, True
            for j in range(first, first + k):
                square = max(squares[j] + weight * (weight + 2 * dots[j]), 0.0)
                gain = np.sqrt(square) - lengths[j]
                if j != own and gain > most + _ROUNDING * (lengths[own] + lengths[j]):
                    best, most, grown = np.uint64(j), gain, square
            if best != own:
                for at in range(start, end):
                    column, value = indices[at], weight * values[at]
                    sums[column, own] -= value
                    sums[column, best] += value
                squares[own], squares[best] = without, grown
                lengths[own], lengths[best] = np.sqrt(without), np.sqrt(grown)
                sizes[own], sizes[best], labels[run, row] = sizes[own] - 1, sizes[best] + 1, best - first
                gained[run] += most - loss
