"""Turn the units that stand for each group into rows and quotes, with those that a guide pins first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.describe.examples import quote
from gemsift.features.units import Units
from gemsift.results.grouping import Group, Subgroup


@dataclass(frozen=True, eq=False)
class Quoter:
    """Units are numbered from 1 where they are examples, and from 0 where they are pinned.

    Attributes:
        titles: Each record's, if they have any.
        copies: (units,) equal for equal texts.
    """

    units: Units
    titles: pl.Series | None
    copies: Ints

    def group(self, group: Group, pinned: Sequence[int]) -> Group:
        changes: dict[str, Any] = {
            "subgroups": tuple(self._part(part, ()) for part in group.subgroups),
            "summary": tuple(replace(own, row=self.units.place(own.row - 1)[0]) for own in group.summary),
        }
        return replace(self._part(group, pinned), **changes)

    def _part[Part: (Group, Subgroup)](self, part: Part, pinned: Sequence[int]) -> Part:
        others: list[int] = [
            unit - 1 for unit in part.examples if self.copies[unit - 1] not in self.copies[list(pinned)]
        ]
        quotes = []
        for unit in [*pinned, *others][: max(len(pinned), len(part.examples))]:
            row, sentence = self.units.place(unit)
            shown = quote(self.units.texts[unit], None if self.titles is None else self.titles[row - 1])
            quotes.append(replace(shown, row=row, sentence=sentence, pinned=unit in pinned))
        return replace(part, examples=tuple(own.row for own in quotes), quotes=tuple(quotes))
