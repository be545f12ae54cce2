"""Fit the candidates on each split, score them on the rows left out, and choose one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.classification.calibration import blend_weights, log_loss
from gemsift.classification.candidates import Candidate, Member, members_of, views_of
from gemsift.classification.learners import Lesson, Linear, weighted_sum
from gemsift.classification.splits import Split
from gemsift.classification.views import Reader, Tallies, learn_weighing
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_items


@dataclass(frozen=True, eq=False)
class Recipe:
    """A candidate's members that count, their weights, and the weight of the log prior."""

    members: tuple[Member, ...]
    weights: Floats
    prior_weight: float

    def fit(self, lesson: Lesson, log_priors: Floats) -> Linear:
        models = map_items(lambda member: _fit(member, lesson), self.members)
        return weighted_sum(models, self.weights, self.prior_weight * log_priors)


@dataclass(frozen=True, eq=False)
class Trial:
    """How a candidate did on rows that it had not seen.

    Attributes:
        guesses: (tests,) its class for each.
    """

    candidate: Candidate
    recipe: Recipe
    guesses: Ints
    accuracy: float
    loss: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """The trials, and the winner's (tests, classes) scores. The bootstrap tests a row repeatedly."""

    trials: list[Trial]
    winner: Trial
    tested: Ints
    scores: Floats


def compare(
    candidates: Sequence[Candidate],
    reader: Reader,
    tallies: Tallies,
    labels: Ints,
    splits: Sequence[Split],
    log_priors: Floats,
) -> Comparison:
    members, classes = members_of(candidates), len(log_priors)
    wanted = views_of(members)

    def score(split: Split) -> list[Floats]:
        weighing = learn_weighing(reader, tallies, split.train, classes)
        lesson = Lesson(
            [(weighing.views(tallies, split.train, wanted), labels[split.train])], classes, weighing
        )
        test = weighing.views(tallies, split.test, wanted)
        return [_fit(member, lesson).scores(test, exact=False) for member in members]

    scores = dict(zip(members, map(np.concatenate, zip(*map_items(score, splits), strict=True)), strict=True))
    tested = np.concatenate([split.test for split in splits])
    truth = labels[tested]

    def blended(recipe: Recipe) -> Floats:
        parts = (
            np.float32(own) * scores[member]
            for member, own in zip(recipe.members, recipe.weights, strict=True)
        )
        return sum(parts, (recipe.prior_weight * log_priors).astype(np.float32))

    def attempt(candidate: Candidate) -> Trial:
        weights = blend_weights([scores[member] for member in candidate.members], log_priors, truth)
        used = np.flatnonzero(weights[:-1])
        recipe = Recipe(tuple(candidate.members[at] for at in used), weights[used], float(weights[-1]))
        own = blended(recipe)
        guesses = own.argmax(axis=1)
        return Trial(candidate, recipe, guesses, float((guesses == truth).mean()), log_loss(own, truth))

    trials = map_items(attempt, candidates)
    winner = _choose(trials, truth, len(np.unique(tested)))
    return Comparison(trials, winner, tested, blended(winner.recipe))


def _fit(member: Member, lesson: Lesson) -> Linear:
    """A class with no training row, as only conflicting copies can cause, scores as the others' mean."""
    model, absent = member.fit(lesson), lesson.sizes == 0
    for values in (*model.weights.values(), model.biases) if absent.any() else ():
        values[..., absent] = values[..., ~absent].mean(axis=-1, keepdims=True)
    return model


def _choose(trials: Sequence[Trial], truth: Ints, rows: int) -> Trial:
    """Of those within a standard error of the most accurate, the one with the best probabilities.

    The error is that of the paired difference. Each weight of a blend is charged as by Akaike's criterion.
    """
    best = max(trials, key=lambda trial: trial.accuracy)

    def close(trial: Trial) -> bool:
        disputed = ((trial.guesses == truth) != (best.guesses == truth)).mean()
        return bool(best.accuracy - trial.accuracy <= np.sqrt(disputed / rows))

    return min(filter(close, trials), key=lambda trial: trial.loss + len(trial.candidate.members) / rows)
