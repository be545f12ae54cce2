"""Which rows assess the winner, and which test the candidates. A family of copies is never divided."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Ints, members_of, ranges

CROSS_VALIDATION, BOOTSTRAP = COMPARISONS = ("cross-validation", "bootstrap")
#: Testing on the training rows, which is all that is left when no class has two families.
RESUBSTITUTION = "resubstitution"
#: One family in this many of each class is held out, and the rest make this many folds.
FOLDS = 5
#: Each leaves out a third of the rows, so nearly every row is tested at least once.
RESAMPLES = 10


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to fit on, which may repeat, and rows to test on."""

    train: Ints
    test: Ints


def held_out(families: Ints, labels: Ints) -> Flags:
    """(rows,) a fifth of each class's families. Families are numbered from 0 in random order."""
    held = np.zeros(families.max() + 1, bool)
    for own in _strata(families, labels):
        held[own[FOLDS - 1 :: FOLDS]] = True
    return held[families]


def make_splits(comparison: str, rows: Ints, families: Ints, labels: Ints, seed: int) -> list[Split]:
    """Splits of `rows`, stratified by class. A class with one family is always fitted on, never tested."""
    families = np.unique(families[rows], return_inverse=True)[1]
    strata = _strata(families, labels[rows])
    if comparison == BOOTSTRAP:
        generator = np.random.default_rng(seed)
        draws = (
            np.concatenate([generator.choice(own, len(own)) for own in strata]) for _ in range(RESAMPLES)
        )
        uses = [np.bincount(draw, minlength=len(draw))[families] for draw in draws]
    else:
        folds = np.full(families.max() + 1, -1)
        tested = np.concatenate([own if len(own) > 1 else own[:0] for own in strata])
        folds[tested] = np.arange(len(tested)) % FOLDS
        uses = [(folds[families] != fold).astype(np.int64) for fold in range(FOLDS)]
    return [Split(np.repeat(rows, own), rows[own == 0]) for own in uses if not own.all()]


def thinned(families: Ints, labels: Ints) -> Ints:
    """Of n successive rows with one family and label, the first √n.

    Copies then neither swamp the fit nor lose their vote where their labels conflict.
    """
    starts = np.flatnonzero(np.diff(families, prepend=-1) | np.diff(labels, prepend=-1))
    return ranges(starts, np.sqrt(np.diff(starts, append=len(labels))).astype(np.int64))[0]


def _strata(families: Ints, labels: Ints) -> list[Ints]:
    """The families of each class. One with several labels goes with the rarest: the highest in number."""
    owners = np.zeros(families.max() + 1, np.int64)
    np.maximum.at(owners, families, labels)
    return members_of(owners, int(labels.max()) + 1)
