"""The four steps of `train`: fit candidates, compare them, assess the winner, and refit it on everything."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain

import numpy as np

from gemsift.classification.calibration import Calibration, learn_calibration
from gemsift.classification.candidates import candidates, views_of
from gemsift.classification.comparison import Comparison, Recipe, compare
from gemsift.classification.learners import Lesson, Linear
from gemsift.classification.predictor import Predictor
from gemsift.classification.splits import RESUBSTITUTION, Split, held_out, make_splits
from gemsift.classification.telling import telling_features
from gemsift.classification.views import (
    BLOCK_ROWS,
    LEVELS,
    NUMBERS,
    TERMS,
    Reader,
    Tallies,
    Views,
    Weighing,
    learn_reader,
    learn_weighing,
    narrowed,
)
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import side_by_side
from gemsift.compute.pace import paced, watched
from gemsift.compute.remote import map_threaded
from gemsift.compute.shelf import Shelf
from gemsift.jobs.request import Progress
from gemsift.jobs.training.examples import Examples
from gemsift.results.classifier import Assessment, assess

#: The vocabulary and the assessment come from this many rows. Only the last fit reads more.
SAMPLE_ROWS = 100_000
#: Enough to tell candidates apart by a third of a point. Each keeps a score for every row and class.
COMPARED_ROWS, _COMPARED_SCORES = 25_000, 8_000_000
_COUNTING = "Counting every row"


@dataclass(frozen=True)
class Plan:
    """The options of `train`, checked. `encoders` holds each one's name by its view."""

    method: str
    comparison: str
    encoders: dict[str, str]
    language: str | None
    stop_words: frozenset[str] | None
    stemmer: str
    seed: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the steps give.

    Attributes:
        unseen: The examples that were scored by a model not fitted on them, and `probabilities` theirs.
    """

    predictor: Predictor
    comparison: Comparison
    compared_by: str
    compared: int
    assessment: Assessment | None
    terms: list[tuple[str, ...]]
    unseen: Ints
    probabilities: Floats


def run_steps(examples: Examples, plan: Plan, priors: Floats | None, progress: Progress) -> Outcome:
    progress("Counting")
    sample = slice(0, SAMPLE_ROWS)
    labels, families, classes = examples.labels[sample], examples.families[sample], len(examples.classes)
    texts, cells = examples.part(sample)
    reader, tallies = learn_reader(
        texts or None, cells, examples.fields, plan.encoders, plan.language, plan.stop_words, plan.stemmer
    )
    del texts
    shares = np.bincount(examples.labels, minlength=classes) / len(examples.labels)
    held = held_out(families, labels)
    fitted, held_rows = np.flatnonzero(~held), np.flatnonzero(held)
    # The held-out rows' labels must not reach the assessed model, even as a count.
    log_priors = np.log((np.bincount(labels[fitted], minlength=classes) + 0.5) / (len(fitted) + classes / 2))

    progress("Comparing the candidates")
    compared = fitted[: min(COMPARED_ROWS, _COMPARED_SCORES // classes)]
    splits = make_splits(plan.comparison, compared, families, labels, plan.seed)
    rivals = candidates(plan.method, reader.lexicon is not None, list(reader.encoders), len(reader.fields))
    comparison = compare(rivals, reader, tallies, labels, splits or [Split(compared, compared)], log_priors)
    calibration = learn_calibration(comparison.scores, labels[comparison.tested])
    fitter = _Fitter(reader, tallies, labels, comparison.winner.recipe, log_priors, calibration, shares)

    progress("Assessing the winner, and refitting it on every row")
    if len(examples.labels) > SAMPLE_ROWS:  # The last fit then has work for every thread.
        start = time.monotonic()
        trial = fitter.on_rows(fitted)
        final, terms = fitter.on_all(
            examples, (time.monotonic() - start) * len(examples.labels) / len(fitted)
        )
    else:
        trial, (final, terms) = side_by_side(lambda: fitter.on_rows(fitted), lambda: fitter.on_all(examples))
    scores = trial.scores(tallies, held_rows)
    assessment = None
    if len(held_rows):
        probabilities = _with_priors(trial, priors).probabilities(tallies, held_rows)
        assessment = assess(probabilities, labels[held], len(np.unique(families[held])), len(fitted))
    if len(fitted) > len(compared):
        # Folds that were so much smaller would leave the last model too modest.
        final = replace(final, calibration=learn_calibration(scores, labels[held]))
    tested, firsts = np.unique(comparison.tested, return_index=True)
    unseen = calibration.probabilities(np.vstack([comparison.scores[firsts], scores]))
    final = _with_priors(final, priors)
    return Outcome(
        final,
        comparison,
        plan.comparison if splits else RESUBSTITUTION,
        len(compared),
        assessment,
        terms,
        np.append(tested, held_rows),
        unseen,
    )


@dataclass(frozen=True, eq=False)
class _Fitter:
    """Fits the winner. `tallies` and `labels` are those of the sample."""

    reader: Reader
    tallies: Tallies
    labels: Ints
    recipe: Recipe
    log_priors: Floats
    calibration: Calibration
    shares: Floats

    def on_rows(self, rows: Ints) -> Predictor:
        weighing = learn_weighing(self.reader, self.tallies, rows, len(self.shares))
        views = weighing.views(self.tallies, rows, views_of(self.recipe.members))
        rule = self.recipe.fit(
            Lesson([(views, self.labels[rows])], len(self.shares), weighing), self.log_priors
        )
        return Predictor(self.reader, weighing, rule, self.calibration, self.shares)

    def on_all(self, examples: Examples, seconds: float = 0.0) -> tuple[Predictor, list[tuple[str, ...]]]:
        """The model to save, and each class's telling terms. `seconds` is a guess at the time it takes."""
        rows, needed = np.arange(len(self.labels)), views_of(self.recipe.members)
        wanted = (
            needed
            | ({TERMS} if self.reader.lexicon else set())
            | ({NUMBERS, LEVELS} if examples.fields else set())
        )
        wide = learn_weighing(self.reader, self.tallies, rows, len(self.shares))
        reader, weighing = narrowed(self.reader, wide, needed)

        reading = _Reading(reader, weighing, wanted, len(self.shares))
        with self._lesson(examples, reading, wide) as lesson:
            fit = partial(self.recipe.fit, lesson, self.log_priors)
            rule = (
                watched("Refitting", seconds, fit, lesson.blocks.close)
                if isinstance(lesson.blocks, Shelf)
                else fit()
            )
            terms = telling_features(reader, lesson)
        return Predictor(reader, weighing, rule, self.calibration, self.shares), terms

    @contextmanager
    def _lesson(self, examples: Examples, reading: _Reading, wide: Weighing) -> Iterator[Lesson]:
        """Every row. Beyond the sample only the sums are kept, or the rows wait on disk if they must."""
        sampled, cuts = np.arange(len(self.labels)), _cuts(len(self.labels), len(examples.labels))
        if not cuts:
            yield reading.lesson([(wide.views(self.tallies, sampled, reading.wanted), self.labels)])
            return
        first = (
            (wide.views(self.tallies, sampled[cut], reading.wanted), self.labels[cut])
            for cut in _cuts(0, len(sampled))
        )
        rest = ((*examples.part(cut), examples.labels[cut]) for cut in cuts)
        if any(member.reads_rows for member in self.recipe.members):
            blocks = paced(_COUNTING, map_threaded(_Reading.views, rest, reading), len(cuts))
            with closing(Shelf(chain(first, blocks))) as shelf:
                yield reading.lesson(shelf)
        else:
            sums = paced(_COUNTING, map_threaded(_Reading.sums, rest, reading), len(cuts))
            yield reduce(Lesson.absorb, chain((reading.lesson([block]).summed() for block in first), sums))


def _cuts(first: int, end: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(first, end, BLOCK_ROWS)]


@dataclass(frozen=True, eq=False)
class _Reading:
    """How a block of texts, cells and labels becomes part of the last lesson."""

    reader: Reader
    weighing: Weighing
    wanted: set[str]
    classes: int

    def views(self, block: tuple[list[str], Floats, Ints]) -> tuple[Views, Ints]:
        texts, cells, labels = block
        return self.weighing.views(self.reader.read(texts, cells), np.arange(len(cells)), self.wanted), labels

    def sums(self, block: tuple[list[str], Floats, Ints]) -> Lesson:
        return self.lesson([self.views(block)]).summed()

    def lesson(self, blocks: Sequence[tuple[Views, Ints]]) -> Lesson:
        return Lesson(blocks, self.classes, self.weighing)


def _with_priors(predictor: Predictor, priors: Floats | None) -> Predictor:
    """By Bayes' rule, each probability is multiplied by the new prior over the old (Saerens et al., 2002)."""
    if priors is None:
        return predictor
    rule = Linear(predictor.rule.weights, predictor.rule.biases + np.log(priors / predictor.priors))
    return replace(predictor, rule=rule, priors=priors)
