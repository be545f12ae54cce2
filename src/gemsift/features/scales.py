"""How a column of each kind becomes what the mixture models: a number, a category, or one of each."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints, ranks_by_size
from gemsift.features.fences import fences_of
from gemsift.reading.fields import AMOUNT, CHOICES, COUNT, Field

# A count with so few values has no shape that a bell curve could take.
_FEW_VALUES = 5
# Rarer levels, and those beyond the commonest so many, are one level between them.
_RARE_SHARE, _MOST_LEVELS = 0.005, 30
# One value is a spike if it has this share of the rows, and so many times those of any other; or half of all.
_SPIKE_SHARE, _SPIKE_RATIO, _SPIKE_ROWS = 0.03, 4, 8
# Skew is judged by this quantile in each tail, and left alone unless one tail is this much the longer.
_TAIL, _SKEWED = 0.05, 1.4
# Low, middling and high. More bands found the groups no better.
_BANDS = 3


@dataclass(frozen=True)
class Scale:
    """The treatment of one column. A saved model keeps it.

    Attributes:
        steps: For a quantity that is modelled as a category, its rising values. Others join the nearest.
        codes: For a choice, each level's code; None for one that only repeats another column's.
        spike: A value, usually 0, so common that having it is a yes or no apart from the amount.
        floor: With `offset`, the number modelled is log(value - floor + offset). None leaves it as it is.
        edges: If there are any, the spike and the bands between these are the levels of one category.
    """

    steps: tuple[float, ...] = ()
    codes: tuple[int | None, ...] = ()
    spike: float | None = None
    floor: float | None = None
    offset: float = 0.0
    edges: tuple[float, ...] = ()

    @property
    def categorical(self) -> tuple[bool, ...]:
        """For each feature that the column gives, whether it is a category. A number comes first."""
        if self.steps or self.codes or self.edges:
            return (True,)
        return (False,) if self.spike is None else (False, True)

    @property
    def treatment(self) -> str:
        """In a few words, where the kind does not say it."""
        if self.edges:
            return f"in bands, of which being exactly {self.spike:,g} is one"
        spike = [] if self.spike is None else [f"being exactly {self.spike:,g} is a yes/no of its own"]
        return "; ".join(
            ["as categories"] * bool(self.steps) + ["on a log scale"] * bool(self.offset) + spike
        )

    def features(self, values: Floats) -> list[Floats]:
        if self.codes:
            return [np.array([None, *self.codes], np.float64)[np.fmax(values + 1, 0).astype(np.int64)]]
        if self.steps:
            edges = np.array(self.steps[:-1]) + np.diff(self.steps) / 2
            return [np.where(np.isnan(values), np.nan, np.searchsorted(edges, values))]
        if self.edges:
            bands = np.where(values == self.spike, 0, 1 + np.searchsorted(self.edges, values))
            return [np.where(np.isnan(values), np.nan, bands)]
        numbers = values
        if self.floor is not None:
            # Below the floor the curve goes on as a straight line, so that every value has a place.
            ratios = (values - self.floor) / self.offset
            numbers = np.log1p(np.maximum(ratios, 0)) + np.minimum(ratios, 0)
        if self.spike is None:
            return [numbers]
        spiked = values == self.spike
        return [np.where(spiked, np.nan, numbers), np.where(np.isnan(values), np.nan, spiked)]

    def restore(self, numbers: Floats) -> Floats:
        """The values that these modelled numbers stand for."""
        if self.floor is None:
            return numbers
        return self.floor + self.offset * (np.expm1(np.maximum(numbers, 0)) + np.minimum(numbers, 0))


def learn_scale(field: Field, values: Floats) -> Scale:
    """Nothing here depends on the column's unit or its origin."""
    values = values[~np.isnan(values)]
    if field.kind in CHOICES:
        return Scale(codes=_codes(np.bincount(values.astype(np.int64), minlength=len(field.levels))))
    distinct, counts = np.unique(values, return_counts=True)
    if 0 < len(distinct) <= (_FEW_VALUES if field.kind == COUNT and len(values) > 4 * _FEW_VALUES else 2):
        return Scale(steps=tuple(distinct.tolist()))
    spike = _spike(distinct, counts) if len(distinct) > 2 else None
    if field.kind not in (AMOUNT, COUNT) or not len(values):
        return Scale(spike=spike)
    floor, offset = _logarithm(values[values != spike])
    return Scale(spike=spike, floor=floor, offset=offset)


def in_bands(scale: Scale, values: Floats) -> Scale:
    """A quantity with a spike as a category: the spike, and a few equally filled bands of the rest."""
    rest = values[~np.isnan(values) & (values != scale.spike)]
    edges = np.unique(np.quantile(rest, np.arange(1, _BANDS) / _BANDS, method="lower"))
    return Scale(spike=scale.spike, edges=tuple(edges.tolist()))


def _codes(counts: Ints) -> tuple[int, ...]:
    common = (counts >= _RARE_SHARE * counts.sum()) & (ranks_by_size(counts) <= _MOST_LEVELS)
    return tuple(np.where(common, np.arange(len(counts)), len(counts)).tolist())


def _spike(distinct: Floats, counts: Ints) -> float | None:
    second, top = np.sort(counts)[-2:]
    towers = top >= _SPIKE_SHARE * counts.sum() and top >= _SPIKE_RATIO * second
    return (
        float(distinct[counts.argmax()])
        if top >= _SPIKE_ROWS and (towers or 2 * top >= counts.sum())
        else None
    )


def _logarithm(values: Floats) -> tuple[float | None, float]:
    """The floor and offset that make the two tails equally long, or none if they nearly are.

    A large offset is a mild transform, much like a square root; a small one is the plain logarithm.
    """
    low, middle, high = np.quantile(values, [_TAIL, 0.5, 1 - _TAIL])
    left, right = middle - low, high - middle
    if not right > _SKEWED * left:
        return None, 0.0
    floor = values[values >= fences_of(values)[0]].min()
    balanced = left**2 / (right - left) - (low - floor)
    # Any less would fling the lowest values far out.
    least = max((low - floor) / 4, (values[values > floor].min() - floor) / 2, right * 1e-9)
    return float(floor), float(max(balanced, least))
