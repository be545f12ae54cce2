"""Tell a count, an amount and a plain number apart by the shape of their values."""

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.reading.fields import AMOUNT, COUNT, NUMBER

_SMALL = 20  # Whole numbers up to here are tallies or ratings, whatever their shape.
_NEAR_ZERO, _MODEST = 3, 100  # Up to a hundred, they are counts if they start near 0, as ages do not.
_TAIL = 0.05  # This share at each end is set aside, so that a few absurd values decide nothing.
_SKEWED = 2.2  # Upper over lower half-range: 1 when symmetric, 2.3 for a log-normal of sigma 0.5.
_SKEW_NOISE = 20  # Over the number of rows, this is added to it: small samples are lopsided by chance.
_BINS = 8  # Few enough to be well filled, and enough to show a valley between two modes.
_BIN_VALUES = 4  # With fewer distinct values to a bin, uneven shares of them would make false valleys.
_RISE, _RISE_ERRORS = 1.4, 2.2  # A second mode tops the valley by this factor and these standard errors.
_GAP, _ABOVE_GAP = 0.3, 3  # In few rows, a mode shows as this much empty range below this many values.
_HEAD = 64  # The first values nearly always show a fraction, which saves a pass over the rest.
_MOST_VALUES = 200_000  # So many quantiles show the shape of any number of values.


def is_whole(values: Floats) -> bool:
    """Whether no value has a fraction. NaN has none."""
    return not any((part > np.floor(part)).any() for part in (values[:_HEAD], values))


def is_signed_measure(values: Floats) -> bool:
    """Whether the first values show a plain number, whatever the rest are, which saves sorting them."""
    head = values[:_HEAD][~np.isnan(values[:_HEAD])]
    return len(set(head.tolist())) > 2 and float(head.min()) < 0 and not is_whole(head)


def quantity_kind(ordered: Floats, *, has_unit: bool) -> str:
    """The kind of a column from its sorted values, of which there are at least two and none missing."""
    if ordered[0] < 0:
        return NUMBER
    countable = not has_unit and is_whole(ordered)
    positive = ordered[ordered.searchsorted(0, "right") :]
    if len(ordered) > _MOST_VALUES:
        ordered = ordered[np.linspace(0, len(ordered) - 1, _MOST_VALUES).astype(np.int64)]
    tail = min(max(round(_TAIL * len(ordered)), 1), (len(ordered) - 2) // 2)
    body = ordered[tail : len(ordered) - tail]
    if countable and body[-1] <= _SMALL and (body[-1] > 0 or np.median(positive) <= _SMALL):
        return COUNT
    if ordered[len(ordered) // 2] == 0 or _is_skewed(body):
        return AMOUNT
    return COUNT if countable and ordered[0] <= _NEAR_ZERO and body[-1] <= _MODEST else NUMBER


def _is_skewed(body: Floats) -> bool:
    """Whether the values reach much further up than down, thinning out as they go."""
    if body[-1] == body[0]:
        return False
    # Rounded, so that a change of unit cannot move a value across the edge of a bin.
    shape = np.round((body - body[0]) / (body[-1] - body[0]), 5)
    middle = shape[len(shape) // 2]
    return bool(1 - middle > (_SKEWED + _SKEW_NOISE / len(body)) * middle) and not _rises_again(shape)


def _rises_again(shape: Floats) -> bool:
    """Whether there is a second mode above the first."""
    steps = np.diff(shape)
    if (steps[: 1 - _ABOVE_GAP] > _GAP).any():
        return True
    bins = min(_BINS, int(np.count_nonzero(steps)) // _BIN_VALUES + 1)
    counts = np.bincount(np.minimum((shape * bins).astype(int), bins - 1))
    counts = counts[counts.argmax() :]
    valleys = np.minimum.accumulate(counts)
    beyond_chance = counts - valleys > _RISE_ERRORS * np.sqrt(counts + valleys)
    return bool((beyond_chance & (counts > _RISE * valleys)).any())
