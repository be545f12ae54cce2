"""Replica exchange: chains at rising temperatures explore, and hand what they find down to the cold one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.loop import THREAD_WORK, Heat, Problem, State, iterate
from gemsift.clustering.gem.moves import Move, relocate
from gemsift.clustering.gem.paths import Path
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_items

# A round's steps with drawn memberships, and the most steps of plain EM that then settle it.
_HOT_STEPS, _SETTLING_STEPS = 6, 14
# After a few rounds' grace, a chain that lags by this many times its temperature is stranded.
_GRACE, _STRANDED = 3, 3.0
# With more rows to a component than this, the noise of drawing fades, and only the moves explore.
_NOISY_ROWS = 300
#: Changes in the objective below this mean the same optimum.
SAME = 0.5
# An optimum that so many chains reach on their own, to within this, needs only a short look around. With
# fewer rows than this, a long look is cheap and chance makes many optima.
_WITNESSES, _NEAR, _FEWEST_CONFIRMED = 3, 3 * SAME, 1000


@dataclass(frozen=True)
class Plan:
    """How the chains run.

    Attributes:
        temperatures: Rising.
        relocate: Whether a round relocates a component and settles before it is judged. If not, a round
            is one stochastic step, always accepted.
        patience: Rounds without a better state that end the search, which takes at most `rounds`.
    """

    temperatures: tuple[float, ...]
    relocate: bool
    rounds: int
    patience: int


@dataclass(frozen=True, eq=False)
class Replica:
    """A state, and how it was reached."""

    state: State
    path: Path

    def after(
        self,
        problem: Problem,
        move: Move,
        steps: int,
        tolerance: float = SAME / 10,
        *,
        labels: Ints | None = None,
        heat: Heat | None = None,
        goal: float = -math.inf,
    ) -> Replica:
        """Where a move and then the loop lead."""
        means: list[Floats] = []
        state = iterate(
            problem, move.mixture, steps, tolerance, labels=labels, heat=heat, path=means, goal=goal
        )
        return Replica(state, Path(means, self.path, move.sources))


@dataclass(frozen=True, eq=False)
class Tempered:
    """The best replica met, each round's objectives by temperature, and the neighbours' exchange rates."""

    best: Replica
    traces: Floats
    exchange_rates: Floats


def temper(
    problem: Problem, starts: Sequence[Replica], plan: Plan, generator: np.random.Generator
) -> Tempered:
    """Run one chain from each start."""
    replicas = sorted(starts, key=lambda replica: -replica.state.objective)
    generators, temperatures = generator.spawn(len(replicas)), plan.temperatures
    best, idle, confirmed = replicas[0], 0, -math.inf
    witnesses = _WITNESSES + len(replicas) - len(set(replicas))  # Copies of one start count once.
    hasty = plan.relocate and plan.patience < plan.rounds and problem.size >= _FEWEST_CONFIRMED
    traces, exchanges = [[replica.state.objective for replica in replicas]], np.zeros(len(replicas) - 1)

    def advance(chain: int) -> Replica:
        return _round(problem, replicas[chain], temperatures[chain], plan.relocate, generators[chain])

    while len(traces) <= plan.rounds and idle < plan.patience:
        replicas = map_chains(advance, len(replicas), problem, best.state.size)
        leader = max(replicas, key=lambda replica: replica.state.objective)
        idle = 0 if leader.state.objective > best.state.objective + SAME else idle + 1
        best = leader if leader.state.objective > best.state.objective else best
        near = sum(replica.state.objective > best.state.objective - _NEAR for replica in replicas)
        if hasty and len(traces) <= _GRACE and near >= witnesses:
            confirmed = best.state.objective + _NEAR
        # From the hottest down, so that a find can reach the cold chain in one round.
        for cold in reversed(range(len(replicas) - 1)):
            gain = replicas[cold + 1].state.objective - replicas[cold].state.objective
            if -gain < _allowance(_between(temperatures[cold], temperatures[cold + 1]), generator):
                replicas[cold], replicas[cold + 1] = replicas[cold + 1], replicas[cold]
                exchanges[cold] += 1
        if plan.relocate and len(traces) >= _GRACE:
            _rescue(replicas, temperatures)
        traces.append([replica.state.objective for replica in replicas])
        if idle >= plan.patience // 3 and best.state.objective < confirmed:
            break
    return Tempered(best, np.array(traces), exchanges / max(len(traces) - 1, 1))


def is_heavy(problem: Problem, count: int) -> bool:
    """Whether a step's time goes to the rows, and not to Python."""
    return problem.size * problem.row_work(count) > THREAD_WORK // 4


def map_chains[Output](
    task: Callable[[int], Output], chains: int, problem: Problem, count: int
) -> list[Output]:
    """Each chain's task, on threads if they would not just wait for each other."""
    return (
        map_items(task, range(chains))
        if is_heavy(problem, count)
        else [task(chain) for chain in range(chains)]
    )


def _round(
    problem: Problem, replica: Replica, temperature: float, moving: bool, generator: np.random.Generator
) -> Replica:
    stay = Move(replica.state.mixture)
    if not moving:
        return replica.after(problem, stay, 1, heat=Heat(generator, temperature, 1))
    if temperature == 0 and not replica.state.converged:  # The cold chain first finishes what it has.
        return replica.after(problem, stay, _SETTLING_STEPS)
    hot = _HOT_STEPS if problem.size < _NOISY_ROWS * replica.state.size else 2
    heat = Heat(generator, temperature, hot if temperature > 0 else 0)
    goal = replica.state.objective - _allowance(temperature, generator)
    move = relocate(problem, stay.mixture, generator)
    moved = replica.after(problem, move, heat.steps + _SETTLING_STEPS, heat=heat, goal=goal)
    return moved if moved.state.objective > goal else replica


def _rescue(replicas: list[Replica], temperatures: Sequence[float]) -> None:
    """A stranded chain would never exchange again, so it goes on from its colder neighbour's state."""
    for hot in range(1, len(replicas)):
        if replicas[hot - 1].state.objective - replicas[hot].state.objective > _STRANDED * temperatures[hot]:
            replicas[hot] = replicas[hot - 1]


def _between(cold: float, hot: float) -> float:
    """The temperature at which two chains' exchange is judged: 1 / (1 / cold - 1 / hot), or its limit."""
    return cold * hot / (hot - cold) if hot > cold else math.inf


def _allowance(temperature: float, generator: np.random.Generator) -> float:
    """The loss that Metropolis's rule accepts this time. At zero, that is only a tie."""
    return SAME / 10 + temperature * generator.exponential()
