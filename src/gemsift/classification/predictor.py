"""A fitted classifier: all that is needed to give any record its class, whatever the other records are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.classification.calibration import Calibration
from gemsift.classification.learners import Linear
from gemsift.classification.views import BLOCK_ROWS, Reader, Tallies, Weighing
from gemsift.compute.arrays import Floats, Ints

# A block's probabilities, in float64, should not outgrow its features.
_BLOCK_SCORES = 4_000_000


@dataclass(frozen=True, eq=False)
class Predictor:
    """Classes are numbered from 0, the largest first.

    Attributes:
        priors: (classes,) their shares in training, or the user's.
    """

    reader: Reader
    weighing: Weighing
    rule: Linear
    calibration: Calibration
    priors: Floats

    def blocks(self, count: int) -> list[slice]:
        size = min(BLOCK_ROWS, _BLOCK_SCORES // len(self.priors))
        return [slice(start, start + size) for start in range(0, count, size)]

    def read(self, texts: Sequence[str], cells: Floats) -> Iterator[tuple[slice, Tallies]]:
        """The records, a block at a time. Without text, `texts` is empty."""
        return ((block, self.reader.read(texts[block], cells[block])) for block in self.blocks(len(cells)))

    def scores(self, tallies: Tallies, rows: Ints) -> Floats:
        """(rows, classes) log probabilities up to a constant, before calibration."""
        return self.rule.scores(self.weighing.views(tallies, rows, self.rule.weights))

    def probabilities(self, tallies: Tallies, rows: Ints | None = None) -> Floats:
        """(rows, classes). A record that says nothing gets the priors."""
        rows = np.arange(len(tallies.cells)) if rows is None else rows
        probabilities = self.calibration.probabilities(self.scores(tallies, rows))
        probabilities[tallies.silent[rows]] = self.priors
        return probabilities
