"""The pieces of the findings' sentences."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gemsift.reading.fields import Field
from gemsift.reading.wording import counted
from gemsift.results.contrasts import Figure
from gemsift.results.values import bare, figure, thousands_mark


@dataclass(frozen=True)
class Voice:
    """What the user calls things.

    Attributes:
        names: The groups'.
        noun: For one record.
        among: The condition that picked the records, if any did.
    """

    names: Sequence[str]
    noun: str
    among: str | None

    @property
    def nouns(self) -> str:
        if re.search("[^aeiou]y$", self.noun):
            return self.noun[:-1] + "ies"
        return self.noun + ("es" if self.noun.endswith(("s", "x", "ch", "sh")) else "s")

    def count(self, records: int) -> str:
        return counted(records, self.noun, self.nouns)

    def group(self, place: int) -> str:
        return quoted(self.names[place])


def quoted(name: str) -> str:
    return f"“{bare(name)}”"


def in_words(items: Sequence[str], most: int = 3) -> str:
    """As "a, b and c", or "a, b, c and 2 more"."""
    shown = [*items[:most], *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percentage(share: float | None) -> str:
    """Whole, but with the digits that keep a few from reading as none, or most as all."""
    points = 100 * (share or 0)
    margin = min(points, 100 - points)
    return figure(points, margin if 0 < margin < 1 else 1, suffix="%")


def fraction(share: Figure) -> str:
    return f"{share.count:,} of {share.rows:,}"


def stated(share: Figure) -> str:
    """As "21% (9 of 43)"."""
    return f"{percentage(share.value)} ({fraction(share)})"


def amounts(field: Field, *values: float | None) -> list[str]:
    """With their unit, to three digits or to as many more as tell them apart."""
    numbers = [value or 0.0 for value in values]
    low, high = min(numbers), max(numbers)
    step = min(max(-low, high) / 100, (high - low) / 2 or math.inf)
    return [
        figure(number, min(step, 1), field.prefix, field.suffix, thousands_mark(low, high))
        for number in numbers
    ]


def yes_of(field: Field) -> str:
    """As "churn is “Yes”"."""
    return f"{bare(field.name)} is {quoted(field.levels[1])}"
