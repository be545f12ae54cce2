"""Each column in its original units: over everyone, and in each segment."""

from collections.abc import Sequence

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.describe.tallies import Counts, Spreads, Tally, quantiles
from gemsift.reading.fields import AMOUNT, DATE, Field
from gemsift.results.segments import LevelShare, Profile, Quartiles
from gemsift.results.values import plain
from gemsift.results.views import Facet, Scale

# A profile lists this many of everyone's commonest levels, and of the segment's own.
_COMMON_LEVELS, _OWN_LEVELS = 8, 3
# An axis reaches this share of the bulk's width beyond the bulk, so that a stray value cannot squash it.
_BULK, _MARGIN = np.array([0.01, 0.99]), 0.3
# With no more distinct values than this, points would pile up without jitter.
_FEW_VALUES = 40
# An amount's axis is linear below this quantile of its positive values.
_KNEE = np.array([0.15])
# Figures are shown to about this share of the bulk's width.
_GRAIN = 0.01
_PLACES = 4


def profiles(tally: Tally, used: bool) -> list[Profile]:
    """The column in each group."""
    field, missing = tally.field, (1 - tally.known / tally.sizes).round(_PLACES).tolist()
    head = field.name, field.kind, used
    if isinstance(tally, Counts):
        contrasts = tally.excess.max(axis=1, initial=0).round(_PLACES).tolist()
        return [
            Profile(*head, gap, None, None, _shares(tally, at), contrasts[at])
            for at, gap in enumerate(missing)
        ]
    overall, deltas = _quartiles(field, tally.overall), tally.deltas.round(_PLACES).tolist()
    return [
        Profile(*head, gap, _quartiles(field, own), overall, (), delta)
        for gap, own, delta in zip(missing, tally.quartiles, deltas, strict=True)
    ]


def facet(tally: Tally, used: bool, strengths: Sequence[float]) -> Facet:
    """`strengths` say how far the column sets each group apart."""
    # Square roots give small segments a say, without letting a tiny one decide.
    strength = float(np.average(strengths, weights=np.sqrt(tally.sizes)))
    missing = float(1 - tally.known.sum() / tally.sizes.sum())
    if isinstance(tally, Counts):
        scale = Scale(-0.5, max(len(tally.field.levels), 1) - 0.5, step=1)
        return Facet(tally.field, used, strength, missing, scale, 1)
    return Facet(tally.field, used, strength, missing, *_scale(tally))


def _shares(tally: Counts, group: int) -> tuple[LevelShare, ...]:
    own, totals = tally.counts[group], tally.totals
    if not tally.known[group]:
        return ()
    commonest = np.argsort(-own, kind="stable")[:_OWN_LEVELS]
    listed = {*range(min(len(own), _COMMON_LEVELS)), *commonest[own[commonest] > 0].tolist()}
    shares, overall = ((counts / counts.sum()).round(_PLACES).tolist() for counts in (own, totals))
    return tuple(LevelShare(tally.field.levels[at], shares[at], overall[at]) for at in sorted(listed))


def _quartiles(field: Field, numbers: Floats) -> Quartiles | None:
    values = [value for number in numbers.tolist() if (value := plain(field, number)) is not None]
    return Quartiles(*values) if len(values) == len(numbers) else None


def _scale(tally: Spreads) -> tuple[Scale, float]:
    """A quantity's axis, and its grain."""
    rising = tally.everyone
    if not len(rising) or rising[0] == rising[-1]:
        only = float(rising[0]) if len(rising) else 0.0
        reach = 1.0 if tally.field.kind == DATE else abs(only) or 1.0
        return Scale(only - reach, only + reach, step=reach), reach * _GRAIN
    first, last = quantiles(rising, _BULK)
    width = last - first or rising[-1] - rising[0]
    gaps = np.diff(rising)
    step = float(gaps[gaps > 0].min()) if np.count_nonzero(gaps) < _FEW_VALUES < len(rising) / 2 else 0.0
    low = max(rising[0], first - _MARGIN * width) - step / 2
    high = min(rising[-1], last + _MARGIN * width) + step / 2
    knee = 0.0
    if tally.field.kind == AMOUNT and rising[-1] > 0:
        knee = float(quantiles(rising[rising.searchsorted(0, "right") :], _KNEE)[0])
    return Scale(float(low), float(high), knee, step), float(min(width, knee or width) * _GRAIN)
