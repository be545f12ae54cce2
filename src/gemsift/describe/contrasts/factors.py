"""A column cut into a few numbered steps, so that every kind can be counted in the same way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.describe.tallies import quantiles
from gemsift.reading.fields import CATEGORY, CHOICES, DATE, YES_NO, Field
from gemsift.results.values import figure, thousands_mark

# Rarer levels than these share one step, which bounds the size of a table.
_MOST_LEVELS = 1000
# A quantity with no more values than a 0 to 10 scale is also read value by value.
_SCALE_VALUES = 11
# Ranks this coarse keep over 99% of a rank test's power.
_CUTS = np.linspace(0, 1, 17)[1:-1]


@dataclass(frozen=True, eq=False)
class Factor:
    """A column, over the records that have a group.

    Attributes:
        values: (records,) as in `Column`.
        codes: (records,) each record's step, from 0, or `width` where it has no value.
        labels: The steps' names, for a choice or a short scale. A last step of rare levels has none.
        weights: (records,) how much each record counts as evidence: 1, or less for a repeat.
    """

    field: Field
    values: Floats
    codes: Ints
    width: int
    labels: tuple[str, ...]
    weights: Floats

    @property
    def is_quantity(self) -> bool:
        return self.field.kind not in (*CHOICES, DATE)

    @cached_property
    def known(self) -> Flags:
        return self.codes < self.width

    @cached_property
    def counts(self) -> Ints:
        """(width,) the records at each step."""
        return np.bincount(self.codes, minlength=self.width + 1)[:-1]

    @cached_property
    def evidence(self) -> Floats:
        """(width,) the weight at each step."""
        return sums_at(self.codes, self.width, self.weights)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """What a quantity's mean cannot go beyond: the ends of a scale, or zero."""
        low, high = float(self.values[self.known].min()), float(self.values[self.known].max())
        return (low, high) if self.labels else (0.0 if low >= 0 else -np.inf, np.inf)

    @cached_property
    def ranks(self) -> Floats:
        """(width,) each step's middle rank, from -0.5 to 0.5."""
        return (self.evidence.cumsum() - self.evidence / 2) / self.evidence.sum() - 0.5


def sums_at(codes: Ints, width: int, values: Floats) -> Floats:
    """(width,) the sum of the values at each code. Those whose code is `width` are left out."""
    return np.bincount(codes, values, width + 1)[:-1].astype(np.float64, copy=False)


def cut(field: Field, values: Floats, weights: Floats) -> Factor:
    """A date's steps are its distinct days."""
    known = np.isfinite(values)
    present = values[known]
    labels: tuple[str, ...] = ()
    steps: Ints
    if field.kind == YES_NO:
        steps, width, labels = present.astype(np.int64), 2, field.levels
    elif field.kind == CATEGORY:
        steps, width, labels = _levels(field, present.astype(np.int64))
    elif field.kind == DATE:
        days, steps = np.unique(np.floor(present), return_inverse=True)
        width = len(days)
    else:
        steps, width, labels = _quantity(field, present)
    codes = np.full(len(values), width, np.int32)
    codes[known] = steps
    return Factor(field, values, codes, width, labels, weights)


def _levels(field: Field, places: Ints) -> tuple[Ints, int, tuple[str, ...]]:
    """Commonest first among these records, which need not be the order in the whole file."""
    counts = np.bincount(places, minlength=len(field.levels))
    order = sorted(np.flatnonzero(counts).tolist(), key=lambda at: (-counts[at], field.levels[at]))
    steps = np.zeros(len(counts), np.int64)
    steps[order] = np.minimum(np.arange(len(order)), _MOST_LEVELS)
    labels = tuple(field.levels[at] for at in order[:_MOST_LEVELS])
    return steps[places], min(len(order), _MOST_LEVELS + 1), labels


def _quantity(field: Field, present: Floats) -> tuple[Ints, int, tuple[str, ...]]:
    rising = np.sort(present)
    distinct = rising[np.diff(rising, prepend=-np.inf) > 0]
    if len(distinct) > _SCALE_VALUES:
        # Searching from both sides gives a heap of ties, such as the zeros, a step of its own.
        edges = np.unique(quantiles(rising, _CUTS))
        steps = edges.searchsorted(present, "left") + edges.searchsorted(present, "right")
        return steps, 2 * len(edges) + 1, ()
    comma = thousands_mark(float(distinct.min(initial=np.inf)), float(distinct.max(initial=-np.inf)))
    step = float(np.diff(distinct).min(initial=1)) / 100
    labels = tuple(figure(value, step, field.prefix, field.suffix, comma) for value in distinct.tolist())
    return distinct.searchsorted(present), len(distinct), labels


def cross_table(first: Factor, second: Factor) -> csr_matrix:
    """The records at each pair of steps."""
    shape = first.width + 1, second.width + 1
    if shape[0] * shape[1] <= len(first.codes):
        cells = np.bincount(
            first.codes.astype(np.int64) * shape[1] + second.codes, minlength=shape[0] * shape[1]
        )
        return csr_matrix(cells.reshape(shape)[:-1, :-1])
    return csr_matrix((np.ones(len(first.codes)), (first.codes, second.codes)), shape)[:-1, :-1]


def follows(choice: Factor, source: Factor) -> bool:
    """Whether a choice is only worked out from another column, as "promoter" is from a score."""
    if source.labels:
        table = cross_table(source, choice)
        return bool(
            table.nnz > 1 and np.diff(table.indptr).max() == 1 and choice.width < max(source.width, 3)
        )
    both = choice.known & source.known
    lows, highs = np.full(choice.width, np.inf), np.full(choice.width, -np.inf)
    np.minimum.at(lows, choice.codes[both], source.values[both])
    np.maximum.at(highs, choice.codes[both], source.values[both])
    order = np.argsort(lows)[: np.isfinite(lows).sum()]
    return bool(len(order) > 1 and (highs[order[:-1]] < lows[order[1:]]).all())
