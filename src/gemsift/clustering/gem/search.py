"""The search for the best mixture of a given number of components, and for that number."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gemsift.clustering.gem import starts
from gemsift.clustering.gem.loop import Problem, survey
from gemsift.clustering.gem.merging import merge_components
from gemsift.clustering.gem.moves import grow, shrink
from gemsift.clustering.gem.tempering import SAME, Plan, Replica, Tempered, is_heavy, map_chains, temper

type Start = Callable[[Problem, Replica, int, np.random.Generator], Replica]

_WHITENED: Start = partial(starts.by_seeding, whiten=True)
STARTS: dict[str, tuple[Start, ...]] = {
    "auto": (starts.by_seeding, starts.by_splitting, _WHITENED, starts.by_seeding),
    "k-means++": (starts.by_seeding,),
    "prior": (starts.by_drawing,),
}
# On the way up, each count gets a few relocations by one cold chain.
_GLANCE = Plan((0.0,), relocate=True, rounds=8, patience=2)
# Counts in a row that do no better before a direction is given up.
_PATIENCE = 2
# Above so many components, the climb also tries fresh starts, and looks further ahead.
_FEW = 12
# A component is starved if it is the likeliest for less than this share of the rows that it weighs.
_STARVED = 0.25
# Unfinished starts on their way to one optimum differ by less than this for each row.
_AGREED = 0.001
# New components that earn this share of their price fit more than noise, so there may be groups ahead.
_PROMISING = 0.55


@dataclass(eq=False)
class Search:
    """A search on one sample.

    Attributes:
        whole: The fit of one component.
        found: The best replica so far for each count of components.
        runs: The last run of the chains at each count.
    """

    problem: Problem
    whole: Replica
    plan: Plan
    init: str
    generator: np.random.Generator
    found: dict[int, Replica] = field(default_factory=dict)
    runs: dict[int, Tempered] = field(default_factory=dict)

    @property
    def leader(self) -> int:
        return max(self.found, key=lambda count: self.found[count].state.objective)

    def note(self, replica: Replica) -> bool:
        """Keep a replica if it is the best of its count. Returns whether it is clearly the best of all."""
        state = replica.state
        leads = not self.found or state.objective > self.found[self.leader].state.objective + SAME
        if state.size not in self.found or state.objective > self.found[state.size].state.objective:
            self.found[state.size] = replica
        return leads

    def solve(self, count: int) -> Replica:
        """Run the chains at this count, from fresh starts and from the best so far."""
        if count == 1:
            self.note(starts.from_known(self.problem, self.whole))
            return self.found[1]
        kinds, chains = STARTS[self.init], max(len(self.plan.temperatures), 1)
        earlier = [self.found[count]] * -(-chains // 2) if count in self.found else []
        generators = self.generator.spawn(chains - len(earlier))

        def start(at: int) -> Replica:
            return kinds[at % len(kinds)](self.problem, self.whole, count, generators[at])

        replicas = earlier + map_chains(start, len(generators), self.problem, count)
        if self.plan.temperatures:
            self.runs[count] = temper(self.problem, replicas, self._plan_for(replicas), self.generator)
        self.note(self.runs[count].best if self.plan.temperatures else replicas[0])
        return self.found[count]

    def _plan_for(self, replicas: list[Replica]) -> Plan:
        """Where steps are dear and every start found the same optimum, a short look around is enough."""
        objectives = [replica.state.objective for replica in replicas]
        agreed = len(replicas) > 2 and max(objectives) - min(objectives) < _AGREED * self.problem.size
        if (
            agreed
            and self.plan.patience < self.plan.rounds
            and is_heavy(self.problem, replicas[0].state.size)
        ):
            return replace(self.plan, patience=self.plan.patience // 3)
        return self.plan

    def step(self, count: int, goal: int) -> Replica:
        """Go from the best of one count to more components, or to one fewer."""
        replica = self.found[count]
        mixture = replica.state.mixture
        if goal < count:
            return starts.settle(self.problem, replica, shrink(self.problem, mixture))
        grown = starts.settle(self.problem, replica, grow(self.problem, mixture, goal, self.generator))
        return temper(self.problem, [grown], _GLANCE, self.generator).best

    def groups(self, count: int) -> int:
        return int(merge_components(self.problem, self.found[count].state.mixture).max()) + 1

    def climb(self, count: int, most: int, futile: Callable[[int], bool]) -> None:
        """Add components, more at each stage, for as long as they pay or promise to."""
        idle = 0
        while count < most:
            before, goal = self.found[count].state, min(most, count + 1 + count // 4)
            leads = self.note(self.step(count, goal))
            if count > _FEW:  # Many splits in a row can leave a pattern that no one move mends.
                leads |= self.note(starts.by_seeding(self.problem, self.whole, goal, self.generator))
            after, count, idle = self.found[goal].state, goal, 0 if leads else idle + 1
            gain = after.likelihood - before.likelihood
            promising = gain > _PROMISING * (gain - after.objective + before.objective)
            if idle >= _PATIENCE and not (promising and count < 4 * self.leader and count > _FEW):
                return
            # By now further components only refine the shapes of the groups.
            if futile(count) or (count > _FEW and count > 10 + 3 * self.groups(count)):
                return

    def descend(self, count: int, least: int) -> None:
        """Remove components one at a time, until that has passed the best count."""
        while count > max(least, self.leader - _PATIENCE):
            self.note(self.step(count, count - 1))
            count -= 1

    def approach(self, most: int, futile: Callable[[int], bool] = lambda count: False) -> int:
        """About the best count of components: overshoot it, and come back down, unless that is `futile`."""
        least = max(self.problem.known, 1)
        self.note(starts.from_known(self.problem, self.whole))
        self.climb(least, most, futile)
        if not futile(self.leader):
            self.descend(max(sorted(count for count in self.found if count >= self.leader)[:3]), least)
        return self.leader

    def refine(self, most: int) -> int:
        """The best count: run the chains at the leader, and look to each side of what they find."""
        for _ in range(_PATIENCE):
            self.solve(count := self.leader)
            for direction in (1, -1):
                while max(self.problem.known, 1) <= self.leader + direction <= most:
                    if not self.note(self.step(self.leader, self.leader + direction)):
                        break
            if self.leader == count:
                return count
        self.solve(count := self.leader)
        return count

    def cover(self, groups: int, most: int) -> int:
        """The count of components for so many groups: as many, unless some of those share a group and
        more components, by the criterion, find the groups that are missing."""
        self.solve(count := groups)
        while self.groups(count) < groups:
            if count >= min(most, 3 * groups) or not self.note(self.step(count, count + 1)):
                return groups
            count += 1
        return count

    def divide_if_starved(self, count: int) -> bool:
        """Asked for more groups than there are, EM lays components over each other, and some get hardly a
        row. A k-means partition, which EM must then leave alone, serves better. Returns whether it does."""
        problem, mixture = self.problem, self.found[count].state.mixture
        sizes = np.bincount(survey(problem, mixture).labels, problem.rows.weights, count)
        due = np.maximum(np.exp(mixture.log_weights) * problem.total * _STARVED, 2)
        if problem.known or (sizes >= np.minimum(due, problem.total // count)).all():
            return False
        if self.step(count, count - 1).state.objective < self.found[count].state.objective:
            return False  # The component is real, if hidden under others.
        self.found[count] = starts.by_dividing(problem, self.whole, count, self.generator)
        return True
