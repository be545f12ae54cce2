"""Predicted classes against the true ones."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ClassScores:
    """(classes,) each class's true rows, its predicted rows, and the rows that are both.

    A ratio with nothing to divide by is 0.
    """

    sizes: Ints
    predicted: Ints
    right: Ints

    @property
    def precision(self) -> Floats:
        return self.right / np.maximum(self.predicted, 1)

    @property
    def recall(self) -> Floats:
        return self.right / np.maximum(self.sizes, 1)

    @property
    def f(self) -> Floats:
        return 2 * self.right / np.maximum(self.sizes + self.predicted, 1)

    @property
    def accuracy(self) -> float:
        return float(self.right.sum() / max(int(self.sizes.sum()), 1))

    @property
    def macro_f(self) -> float:
        """The plain mean of F over the classes that occur on either side."""
        return float(self.f.sum() / max(int(np.count_nonzero(self.sizes + self.predicted)), 1))

    @property
    def measures(self) -> dict[str, float]:
        """The overall scores. Precision, recall and F are means weighted by the classes' sizes."""
        shares = self.sizes / max(int(self.sizes.sum()), 1)
        means = {"precision": self.precision, "recall": self.recall, "F": self.f}
        weighted = {name: float(shares @ values) for name, values in means.items()}
        return {"accuracy": self.accuracy, **weighted, "macro F": self.macro_f}


def class_scores(truth: Ints, predicted: Ints, classes: int) -> ClassScores:
    """Both are places from 0 in one list of classes. A prediction of -1 is none, and so is wrong."""
    tallies = (truth, predicted[predicted >= 0], truth[truth == predicted])
    return ClassScores(*(np.bincount(labels, minlength=classes) for labels in tallies))
