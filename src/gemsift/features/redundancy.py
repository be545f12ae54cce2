"""Find the columns that only repeat others. Counted twice, a column would make groups of its own values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gemsift.compute.arrays import Floats, Ints

# With fewer rows, columns agree by chance.
_FEWEST_ROWS = 30
# The rank correlation of a copy in other units, or on another scale, with room for rounding.
_SAME_ORDER = 0.9985
# A sum or product may leave this share of its variance unexplained, as a total does when prices change.
_LOOSE = 0.002
# Any other linear relation must be exact but for rounding.
_EXACT = 1e-6
# A category repeats another that removes this share of its entropy.
_DETERMINED = 0.85
# A gap at a band's edge that is this many usual gaps wide shows real groups, not bands cut by hand.
_REAL_GAP = 20


@dataclass(frozen=True, eq=False)
class Sampled:
    """A column's values in the sampled rows. Those of a choice are its codes."""

    name: str
    choice: bool
    values: Floats


def find_repeats(columns: Sequence[Sampled]) -> dict[str, str]:
    """Each redundant column's name, and a phrase that says what it repeats. Of equals, the first stays."""
    repeats: dict[str, str] = {}
    if not columns or len(columns[0].values) < _FEWEST_ROWS:
        return repeats
    for find in (_copies, _sums, _products, _determined):
        repeats |= find([column for column in columns if column.name not in repeats])
    # If one column says it all, then its values are the groups, and the others agree.
    return repeats if len(columns) - len(repeats) > 1 or not all(c.choice for c in columns) else {}


def shared_levels(columns: Sequence[Sampled]) -> Iterator[tuple[str, int, str]]:
    """A column's name, a code of it, and an earlier column that has a level on just the same rows.

    "No internet service" in each of six add-ons is one fact, not six.
    """
    seen: dict[bytes, str] = {}
    for column in columns:
        codes = np.unique(column.values[~np.isnan(column.values)]) if column.choice else ()
        flags = {int(code): column.values == code for code in codes}
        owners = {
            code: seen.setdefault(np.packbits(rows).tobytes(), column.name) for code, rows in flags.items()
        }
        shared = [
            code for code in flags if owners[code] != column.name and 3 * flags[code].sum() >= _FEWEST_ROWS
        ]
        if len(flags) - len(shared) > 1:
            yield from ((column.name, code, owners[code]) for code in shared)


def _copies(columns: list[Sampled]) -> dict[str, str]:
    numbers = [column for column in columns if not column.choice]
    repeats: dict[str, str] = {}
    if len(numbers) > 1:
        ranks = np.array([_centred_ranks(column.values) for column in numbers])
        seen = np.array([~np.isnan(column.values) for column in numbers], np.float64)
        spreads = np.square(ranks) @ seen.T
        alike = np.abs(ranks @ ranks.T) > _SAME_ORDER * np.sqrt(spreads * spreads.T)
        # The copy must add no rows of its own.
        alike &= seen @ seen.T >= np.maximum(0.99 * seen.sum(axis=1), _FEWEST_ROWS)
        for first, second in zip(*np.nonzero(alike), strict=True):
            if first != second and not {numbers[first].name, numbers[second].name} & repeats.keys():
                repeats[numbers[second].name] = f"repeats {numbers[first].name}"
    return repeats


def _centred_ranks(values: Floats) -> Floats:
    ordered = np.sort(values[~np.isnan(values)])
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), 0.0, ranks / max(len(ordered), 1) - 1)


def _sums(columns: list[Sampled]) -> dict[str, str]:
    return _relations({column.name: column.values for column in columns if not column.choice}, "a sum")


def _products(columns: list[Sampled]) -> dict[str, str]:
    logs = {
        column.name: np.log(np.where(column.values > 0, column.values, np.nan))
        for column in columns
        if not column.choice
    }
    return _relations(logs, "a product or ratio")


def _relations(numbers: dict[str, Floats], what: str) -> dict[str, str]:
    """Columns that are linear in others. Of each relation the widest goes, which for a sum is the total."""
    names = [name for name, values in numbers.items() if np.isnan(values).mean() < 0.25]
    table = np.array([numbers[name] for name in names])
    table = table[:, ~np.isnan(table).any(axis=0)] if names else table
    if len(names) < 3 or table.shape[1] < max(_FEWEST_ROWS, 3 * len(names)):
        return {}
    table = table - np.median(table, axis=1, keepdims=True)
    spans = np.maximum(np.abs(table).max(axis=1), 1e-300)
    covariance = np.cov(table / spans[:, None])
    spreads = np.sqrt(np.diag(covariance))
    live, repeats = np.flatnonzero(spreads > 0), {}
    correlations = covariance[np.ix_(live, live)] / np.outer(spreads[live], spreads[live])
    for terms in _dependencies(correlations, (spreads * spans)[live]):
        total, *parts = (names[at] for at in live[terms])
        repeats[total] = f"{what} of {', '.join(parts[:4])}{' and others' if parts[4:] else ''}"
    return repeats


def _dependencies(correlations: Floats, spreads: Floats) -> Iterator[Ints]:
    """The columns of each relation, the one to drop first. Each column is regressed on those before it."""
    kept: list[int] = []
    inverse: Floats = np.zeros((0, 0))
    for at in range(len(spreads)):
        weights = inverse @ correlations[kept, at]
        left = float(1 - weights @ correlations[kept, at])
        places, signed = np.array([*kept, at]), np.append(-weights, 1)
        if (terms := _relation(signed, spreads[places], correlations[np.ix_(places, places)], left)) is None:
            inverse = np.pad(inverse, (0, 1)) + np.outer(signed, signed) / max(left, _EXACT)
            kept.append(at)
            continue
        yield places[terms]
        kept = np.delete(places, terms[0]).tolist()
        inverse = (
            np.linalg.pinv(correlations[np.ix_(kept, kept)], hermitian=True)
            if terms[0] < len(kept)
            else inverse
        )


def _relation(signed: Floats, spreads: Floats, correlations: Floats, left: float) -> Ints | None:
    """The terms of a standardised combination, widest first, if it is exact or is a plain sum."""
    if left > _LOOSE * np.square(signed).max():
        return None
    if left > _EXACT:
        slopes = signed / spreads
        plain = np.clip((slopes / slopes[-1]).round(), -1, 1) * spreads
        if plain @ correlations @ plain > _LOOSE * np.square(plain).max():
            return None
        signed = plain
    sizes = np.abs(signed)
    terms = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1e-3 * sizes.max())]
    return terms if len(terms) > 2 else None


def _determined(columns: list[Sampled]) -> dict[str, str]:
    """Categories that follow from another or band a number, and numbers that follow from a category."""
    repeats: dict[str, str] = {}
    codes = {column.name: _dense_codes(column.values) for column in columns}
    pairs = [pair for pair in combinations(columns, 2) if pair[0].choice or pair[1].choice]
    for source, target in [*pairs, *(pair[::-1] for pair in pairs)]:
        if source.name in repeats or target.name in repeats:
            continue
        if source.choice and _follows(codes[target.name], codes[source.name]):
            repeats[target.name] = f"follows from {source.name}"
        elif not source.choice and _bands(codes[target.name], source.values, codes[source.name]):
            repeats[target.name] = f"bands of {source.name}"
    return repeats


def _dense_codes(values: Floats) -> Ints:
    """Places among the distinct values, from 1, and 0 for missing."""
    return np.where(np.isnan(values), 0, np.unique(values, return_inverse=True)[1] + 1)


def _follows(target: Ints, source: Ints) -> bool:
    width, height = int(target.max()) + 1, int(source.max()) + 1
    if width > height + 2 or len(source) < 10 * (height - 1):
        return False
    counts = np.bincount(source * width + target, minlength=height * width).reshape(height, width)[:, 1:]

    def entropy(table: Ints) -> float:
        from scipy.special import xlogy  # Slow to import, and not needed for text.

        return float(xlogy(table.sum(axis=-1), table.sum(axis=-1)).sum() - xlogy(table, table).sum())

    # A few rare rows can share a level by chance, so the entropy must be worth explaining.
    whole = entropy(counts.sum(axis=0))
    return whole > _FEWEST_ROWS / 2 and entropy(counts) < (1 - _DETERMINED) * whole


def _bands(target: Ints, values: Floats, ranks: Ints) -> bool:
    """Whether each level holds one stretch of the values, and the stretches touch."""
    seen = (target > 0) & (ranks > 0)
    if seen.sum() < max(_FEWEST_ROWS, 0.99 * np.count_nonzero(target)):
        return False
    target, values = target[seen], values[seen]
    lows, highs = np.full(target.max() + 1, np.inf), np.full(target.max() + 1, -np.inf)
    np.minimum.at(lows, target, values)
    np.maximum.at(highs, target, values)
    lows, highs = np.sort(lows[np.isfinite(lows)]), np.sort(highs[np.isfinite(highs)])
    gaps = lows[1:] - highs[:-1]
    return (
        len(gaps) > 0
        and gaps.min() > 0
        and np.median(gaps) < _REAL_GAP * np.median(np.diff(np.unique(values)))
    )
