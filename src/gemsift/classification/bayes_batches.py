"""A batch of labelled rows, and how its sums join those of earlier batches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gemsift.classification.bayes import class_sizes, difference
from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import InputError

#: The (classes, ...) sums of some rows, given their labels, the number of classes and their weights.
Summer = Callable[[Ints, int, Floats], Floats]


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

    def added_to(self, before: Floats, summer: Summer, *, signed: bool = False) -> Floats:
        """The sums of all the rows so far. The batch may have more words or levels than `before`.

        Args:
            signed: Whether a sum may be negative. If not, that shows a row which was never learned.
        """
        sums = summer(self.labels, self.classes, np.maximum(self.weights, 0))
        if before.size:
            sums[slice(None) if len(before) == self.classes else self.earlier, : before.shape[1]] += before
        if self.weights.min() < 0:
            sums = difference(sums, summer(self.labels, self.classes, np.maximum(-self.weights, 0)))
            if not signed:
                refuse_negative(sums)
        return sums

    def sizes_after(self, before: Floats) -> Floats:
        """(classes,) the weight of all the rows so far."""
        return self.added_to(before[:, None], lambda *rows: class_sizes(*rows)[:, None])[:, 0]


def refuse_negative(sums: Floats) -> None:
    if sums.min(initial=0) < 0:
        raise InputError(
            "These rows take back more than was learned, so the model is left as it was. "
            "Forget only rows that were fitted, with the labels and weights that they had."
        )
