"""An outcome's figures as text, and their places on the axis that all the groups share."""

from collections.abc import Sequence

import numpy as np

from gemsift.report.wording import NOTHING, share
from gemsift.results.grouping import Outcome, Value
from gemsift.results.values import figure, magnitude
from gemsift.results.views import Scale


def outcome_figure(value: Value | None, outcome: Outcome) -> str:
    """A mean has enough digits for the ends of its interval to differ."""
    if value is None:
        return NOTHING
    if isinstance(value, str):
        return value.partition("T")[0]
    if outcome.measure != "mean":
        return share(value, 1)
    width = magnitude(outcome.high or 0) - magnitude(outcome.low or 0)
    return figure(value, min(width / 2, 1), outcome.prefix, outcome.suffix)


def shared_axis(outcomes: Sequence[Outcome]) -> Scale:
    """Rates start from zero. A tiny group's vast interval for a mean runs off the end."""
    values = [magnitude(own.value) for own in outcomes if own.value is not None] or [0.0]
    ends = [magnitude(end) for own in outcomes for end in (own.low, own.high) if end is not None] + values
    if not outcomes or outcomes[0].measure != "mean":
        return Scale(0, max(ends) or 1)
    reach = max(values) - min(values) or max(ends) - min(ends)
    low, high = max(min(ends), min(values) - reach), min(max(ends), max(values) + reach)
    return Scale(low, high) if low < high else Scale(low - abs(low) - 1, high + abs(high) + 1)


def whisker(outcome: Outcome, axis: Scale) -> list[float]:
    """Percentages along the axis: the interval's ends, the value, and the overall value."""
    marks = (outcome.low, outcome.high, outcome.value, outcome.overall)
    numbers = [magnitude((outcome.value or 0) if mark is None else mark) for mark in marks]
    return (100 * axis.place(np.array(numbers, float))).round(1).tolist()
