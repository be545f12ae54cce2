"""Put the findings in order, and drop those that only say again what a stronger one said."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats
from gemsift.describe.contrasts.factors import Factor, cross_table, follows
from gemsift.describe.contrasts.sample import Sample
from gemsift.reading.fields import CATEGORY, CHOICES
from gemsift.results.contrasts import Finding

# Two things that correlate this well share half their variance, and a finding on one covers the other.
_ALIKE = 0.7
# Beyond these the tables tell it better: in all, on one column, and on one that restates the groups.
_MOST, _MOST_A_COLUMN, _MOST_RESTATING = 40, 12, 4
# Each finding on a column or a group lowers the next by this factor, so that the top of the list is varied.
_FADING = 0.8


@dataclass(frozen=True, eq=False)
class Variable:
    """A number for each step of a factor: its rank, or whether it meets a condition."""

    factor: Factor
    scores: Floats


@dataclass(frozen=True, eq=False)
class Candidate:
    """A test that survived.

    Attributes:
        subject: A group's place, or a measure.
        by: What the subject goes with.
        write: Makes the finding, which is only worth doing for the few that are kept.
        lesser: It is often the mere echo of another: a group's lack of a level, or one value of a scale.
        restating: Its column restates the groups.
    """

    subject: int | Variable
    by: Variable
    importance: float
    write: Callable[[], Finding | None]
    lesser: bool = False
    restating: bool = False


def rank(candidates: Iterable[Candidate], sample: Sample) -> list[Finding]:
    """The findings worth reading, in the order to read them."""
    likeness, kept = _Likeness(sample), dict[Candidate, Finding]()
    taken: Counter[Factor] = Counter()
    for candidate in _without_echoes(sorted(candidates, key=lambda candidate: -candidate.importance)):
        if taken[candidate.by.factor] >= (_MOST_RESTATING if candidate.restating else _MOST_A_COLUMN):
            continue
        alike = [earlier for earlier in kept if likeness.repeats(candidate, earlier)]
        # A rating says more than a flag that was worked out from it, even where the flag differs more.
        if all(likeness.is_derived(old.by.factor, candidate.by.factor) for old in alike) and (
            found := candidate.write()
        ):
            for old in alike:
                del kept[old]
                taken[old.by.factor] -= 1
            kept[candidate] = found
            taken[candidate.by.factor] += 1
    return [kept[candidate] for candidate in _varied(list(kept))]


def _without_echoes(strongest_first: list[Candidate]) -> Iterator[Candidate]:
    """Drops each lesser candidate whose group or level already has a stronger one on the same column."""
    told: set[tuple[Factor, int | Variable]] = set()
    covered: dict[Factor, Flags] = {}
    for candidate in strongest_first:
        column, steps = candidate.by.factor, candidate.by.scores != 0
        if not candidate.lesser:
            told.add((column, candidate.subject))
            covered[column] = covered.get(column, steps) | steps | column.is_quantity
        elif (column, candidate.subject) in told or (column in covered and covered[column][steps].any()):
            continue
        yield candidate


def _varied(waiting: list[Candidate]) -> list[Candidate]:
    order: list[Candidate] = []
    told: Counter[object] = Counter()
    while waiting and len(order) < _MOST:
        best = max(
            waiting, key=lambda own: own.importance * _FADING ** (told[own.by.factor] + told[own.subject])
        )
        waiting.remove(best)
        order.append(best)
        told.update([best.by.factor, best.subject])
    return order


class _Likeness:
    """Correlations over the records, from tables that are counted when first needed."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._tables: dict[tuple[Factor, Factor], csr_matrix] = {}
        self._derived: dict[tuple[Factor, Factor], bool] = {}
        self._groups: Floats | None = None

    def repeats(self, new: Candidate, old: Candidate) -> bool:
        if new.by.factor is old.by.factor and new.subject == old.subject:
            # Only a category can hold two findings on a group: two separate levels where it is common.
            separate = new.by.factor.field.kind == CATEGORY and not (new.by.scores * old.by.scores).any()
            return new.lesser or old.lesser or not separate
        return self._subjects(new.subject, old.subject) > _ALIKE and self._variables(new.by, old.by) > _ALIKE

    def is_derived(self, choice: Factor, quantity: Factor) -> bool:
        if (choice, quantity) not in self._derived:
            may_be = choice.field.kind in CHOICES and quantity.is_quantity
            self._derived[choice, quantity] = may_be and follows(choice, quantity)
        return self._derived[choice, quantity]

    def _subjects(self, first: int | Variable, second: int | Variable) -> float:
        if isinstance(first, Variable) and isinstance(second, Variable):
            return self._variables(first, second)
        if isinstance(first, Variable) or isinstance(second, Variable):
            return 0
        if self._groups is None:
            self._groups = _group_correlations(self._sample)
        return 1 if first == second else self._groups[first, second]

    def _variables(self, first: Variable, second: Variable) -> float:
        pair = first.factor, second.factor
        if pair not in self._tables:
            self._tables[pair] = cross_table(*pair)
        if self.is_derived(*pair) or self.is_derived(*pair[::-1]):
            return 1
        table, x, y = self._tables[pair], first.scores, second.scores
        across, down = table @ np.ones(len(y)), table.T @ np.ones(len(x))
        rows = max(across.sum(), 1)
        x, y = x - across @ x / rows, y - down @ y / rows
        spread = np.sqrt((across @ x**2) * (down @ y**2))
        return abs(x @ (table @ y)) / spread if spread > 1e-9 else 0


def _group_correlations(sample: Sample) -> Floats:
    """Without their signs: one of two groups mirrors the other, and two themes may go together."""
    members = sample.members
    matrix = csr_matrix((members.values, (members.rows, members.columns)), (len(sample), members.count))
    shares = members.total() / len(sample)
    spreads = np.sqrt(np.maximum(shares * (1 - shares), 1e-12))
    return np.abs((matrix.T @ matrix).toarray() / len(sample) - np.outer(shares, shares)) / np.outer(
        spreads, spreads
    )
