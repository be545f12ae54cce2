"""What `train` found: the comparison, the assessment, and what is worth a second look."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.evaluation.classes import ClassScores

_Z = 1.959964  # Holds 95% of a normal distribution.
_CONFIDENCE_EDGES = (0.5, 0.7, 0.9, 0.99)


@dataclass(frozen=True)
class CandidateScore:
    """How a candidate did on rows that it had not been fitted on. `loss` is the mean of -ln P(label)."""

    name: str
    method: str
    accuracy: float
    loss: float
    chosen: bool


@dataclass(frozen=True)
class ClassScore:
    """One class. A measure is None where no held-out row defines it.

    Attributes:
        group: Its number, from 1, largest first.
        size: Its labelled rows, and `held_out` those among the assessed.
        terms: The cells and terms that set it apart.
    """

    group: int
    name: str
    size: int
    held_out: int
    precision: float | None
    recall: float | None
    f: float | None
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Band:
    """The held-out rows whose confidence lies in a range: their mean confidence, and their accuracy."""

    low: float
    high: float
    rows: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Suspect:
    """A row, from 1, that a model which had not seen it put in another class."""

    row: int
    id: str | None
    label: str
    predicted: str
    confidence: float
    excerpt: str


@dataclass(frozen=True, eq=False)
class Assessment:
    """The winner on rows that took no part in fitting or comparing.

    Attributes:
        interval: Wilson's 95% interval for the accuracy, in which copies count once.
        baseline: The accuracy of always naming the largest class.
        confusion: (classes, classes) rows by their label and then by their predicted class.
        fitted: The rows that the assessed model was fitted on.
    """

    rows: int
    fitted: int
    accuracy: float
    interval: tuple[float, float]
    baseline: float
    confusion: Ints
    bands: tuple[Band, ...]

    def measures(self, label: int) -> tuple[float | None, float | None, float | None]:
        """A class's precision, recall and F."""
        scores = self._scores
        said, held = scores.predicted[label], scores.sizes[label]
        return (
            float(scores.precision[label]) if said else None,
            float(scores.recall[label]) if held else None,
            float(scores.f[label]) if held else None,
        )

    @cached_property
    def _scores(self) -> ClassScores:
        return ClassScores(self.confusion.sum(axis=1), self.confusion.sum(axis=0), np.diag(self.confusion))

    @property
    def macro_f(self) -> float:
        """The mean F of the classes that have held-out rows."""
        scores = (self.measures(label)[2] for label in range(len(self.confusion)))
        return float(np.mean([score for score in scores if score is not None]))

    def confusions(self, most: int) -> list[tuple[int, int, int]]:
        """The commonest mistakes: the label, the predicted class, and the rows."""
        mistakes = self.confusion - np.diag(np.diag(self.confusion))
        pairs = (divmod(int(at), len(mistakes)) for at in np.argsort(-mistakes, None, kind="stable")[:most])
        return [(label, said, int(mistakes[label, said])) for label, said in pairs if mistakes[label, said]]


@dataclass(frozen=True, eq=False)
class Training:
    """Everything that the report shows.

    Attributes:
        rows: The input's rows, `labelled` those that could be learned from, and `compared` those on which
            the candidates were compared.
        assessment: None if no class has rows to spare.
        suspects: The likeliest first.
    """

    source: str
    label: str
    text_columns: tuple[str, ...]
    table_columns: tuple[str, ...]
    rows: int
    labelled: int
    compared: int
    comparison: str
    seed: int
    candidates: tuple[CandidateScore, ...]
    assessment: Assessment | None
    classes: tuple[ClassScore, ...]
    suspects: tuple[Suspect, ...]
    notes: tuple[str, ...]

    @property
    def winner(self) -> CandidateScore:
        return next(candidate for candidate in self.candidates if candidate.chosen)


def assess(probabilities: Floats, labels: Ints, families: int, fitted: int) -> Assessment:
    """From the (rows, classes) probabilities of the held-out rows, which form this many `families`."""
    classes, guesses = probabilities.shape[1], probabilities.argmax(axis=1)
    right, confidences = guesses == labels, probabilities.max(axis=1)
    edges, places = (0.0, *_CONFIDENCE_EDGES, 1.0), np.digitize(confidences, _CONFIDENCE_EDGES)
    bands = [
        Band(
            edges[at], edges[at + 1], int(own.sum()), float(confidences[own].mean()), float(right[own].mean())
        )
        for at in range(len(edges) - 1)
        if (own := places == at).any()
    ]
    confusion = np.bincount(labels * classes + guesses, minlength=classes**2).reshape(classes, classes)
    accuracy, baseline = float(right.mean()), float((labels == 0).mean())
    return Assessment(
        len(labels), fitted, accuracy, wilson(accuracy, families), baseline, confusion, tuple(bands)
    )


def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of Wilson (1927) for a share of `count` trials."""
    centre, scale = share + _Z**2 / (2 * count), 1 + _Z**2 / count
    reach = _Z * sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)
