"""Shares and means with their intervals, which are as wide as the independent records make them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.describe.outcomes import wilson_interval
from gemsift.results.contrasts import Figure

#: With fewer independent records than this, a share's interval is over 40 points wide.
THIN = 20
# A mean is less of a gamble than a share: this many records give it to about 0.7 standard deviations.
_THIN_MEAN = 10
_UPPER = 0.975
# Wilson's formula holds for fractions of records too.
_wilson: Callable[..., tuple[float, float]] = wilson_interval


def tidy(number: float) -> float:
    """A Python float without the noise of its last digits."""
    return float(f"{number:.10g}")


def share_figure(count: float, rows: float, evidence: float) -> Figure:
    """`evidence` is how many independent records the `rows` are worth."""
    count, rows = round(count), round(rows)
    if not rows:
        return Figure(0, 0, None, None, None, True)
    return Figure(count, rows, *share_interval(count, rows, evidence), bool(round(evidence) < THIN))


def share_interval(count: int, rows: int, evidence: float) -> tuple[float, float, float]:
    """The share, and its interval's ends."""
    share, evidence = count / rows, max(float(evidence), 1)
    return share, *_wilson(share * evidence, evidence)


@dataclass(frozen=True, eq=False)
class Moments:
    """The sums that give the means of some sets of records.

    Attributes:
        sums: With `squares`, of the values less `centre` and over `scale`, to keep their digits.
    """

    rows: Floats
    evidence: Floats
    sums: Floats
    squares: Floats
    centre: float
    scale: float

    def figures(self, bounds: tuple[float, float]) -> list[Figure]:
        """With Student's intervals, cut to the bounds."""
        from scipy.special import stdtrit  # Slow to import, and not needed without columns.

        means = self.sums / np.maximum(self.rows, 1)
        variances = np.maximum(self.squares - self.sums * means, 0) / np.maximum(self.rows - 1, 1)
        enough = np.where(self.evidence > 1.5, np.maximum(self.evidence, 2), np.nan)
        reaches = self.scale * stdtrit(enough - 1, _UPPER) * np.sqrt(variances / enough)
        means = self.centre + self.scale * means
        parts = (
            self.rows,
            self.evidence,
            means,
            (means - reaches).clip(*bounds),
            (means + reaches).clip(*bounds),
        )
        return list(map(_mean_figure, *(part.tolist() for part in parts), strict=True))


def standardised(values: Floats) -> tuple[Floats, float, float]:
    """The values within -1 and 1, with 0 for a missing one; then the centre and scale that undo this."""
    known = np.isfinite(values)
    present = values[known]
    centre = float(np.partition(present, len(present) // 2)[len(present) // 2])
    # A power of two, so that whole numbers still add up exactly.
    scale = 2.0 ** min(math.frexp(np.abs(present - centre).max())[1], 1023)
    return np.where(known, (values - centre) / scale, 0), centre, scale


def _mean_figure(rows: float, evidence: float, mean: float, low: float, high: float) -> Figure:
    if not rows:
        return Figure(None, 0, None, None, None, True)
    start, end = (tidy(low), tidy(high)) if math.isfinite(high - low) else (None, None)
    return Figure(None, round(rows), tidy(mean), start, end, round(evidence) < _THIN_MEAN)


def share_effect(first: float, second: float) -> float:
    """Cohen's h."""
    return 2 * (math.asin(math.sqrt(first)) - math.asin(math.sqrt(second)))
