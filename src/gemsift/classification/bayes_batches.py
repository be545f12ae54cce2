"""A batch of labelled rows, and how its sums join those of earlier batches."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gemsift.classification.bayes import class_sizes, difference
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.cuts import added, row_block, row_cuts
from gemsift.compute.remote import map_threaded
from gemsift.errors import InputError

#: The (classes, ...) sums of some rows, given them, their labels, the number of classes and their weights.
type Summer = Callable[[Any, Ints, int, Floats], Floats]

# Values a block, and for each of its sums: a pass then costs far more than adding up the blocks.
_BLOCK_VALUES, _VALUES_A_SUM = 1 << 22, 16


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows to learn or, where their weight is negative, to take back.

    Attributes:
        labels: (rows,) places among the classes, old and new.
        earlier: The place among those of each class that the model had before.
    """

    labels: Ints
    weights: Floats
    classes: int
    earlier: Ints

    def part(self, block: slice) -> Batch:
        return replace(self, labels=self.labels[block], weights=self.weights[block])

    def sums(self, summer: Summer, rows: Any) -> Floats:
        """(1 or 2, classes, ...) the sums of the rows to learn, then of any to take back."""
        learned = summer(rows, self.labels, self.classes, np.maximum(self.weights, 0))
        if self.weights.min() >= 0:
            return learned[None]
        return np.stack([learned, summer(rows, self.labels, self.classes, np.maximum(-self.weights, 0))])

    def summed(self, summer: Summer, rows: Any) -> Floats:
        """`sums`, a block at a time, on threads or on a cluster."""
        width = rows.shape[1] if rows.ndim > 1 else 1
        cuts = row_cuts(rows, max(_BLOCK_VALUES, _VALUES_A_SUM * self.classes * width))
        parts = map_threaded(_sums, ((self.part(cut), row_block(rows, cut)) for cut in cuts), summer)
        return added(map(self.both_ways, parts))

    def both_ways(self, sums: Floats) -> Floats:
        """A part's sums, with zeros to take back if it has none but another part has."""
        return np.concatenate([sums, 0 * sums]) if len(sums) == 1 and self._takes_back else sums

    @cached_property
    def _takes_back(self) -> bool:
        return bool(self.weights.min() < 0)

    def added_to(self, before: Floats, sums: Floats, *, signed: bool = False) -> Floats:
        """The sums of all the rows so far. The batch's `sums` may have more words or levels than `before`.

        Args:
            signed: Whether a sum may be negative. If not, that shows a row which was never learned.
        """
        total = sums[0]
        if before.size:
            total[slice(None) if len(before) == self.classes else self.earlier, : before.shape[1]] += before
        if len(sums) > 1:
            total = difference(total, sums[1])
            if not signed:
                refuse_negative(total)
        return total

    def sizes_after(self, before: Floats) -> Floats:
        """(classes,) the weight of all the rows so far."""
        sizes = self.sums(lambda _, *rows: class_sizes(*rows)[:, None], None)
        return self.added_to(before[:, None], sizes)[:, 0]


def _sums(summer: Summer, block: tuple[Batch, Any]) -> Floats:
    batch, rows = block
    return batch.sums(summer, rows)


def refuse_negative(sums: Floats) -> None:
    if sums.min(initial=0) < 0:
        raise InputError(
            "These rows take back more than was learned, so the model is left as it was. "
            "Forget only rows that were fitted, with the labels and weights that they had."
        )
