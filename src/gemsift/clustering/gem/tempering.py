"""Replica exchange: chains at rising temperatures explore, and hand what they find down to the cold one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.loop import THREAD_WORK, Heat, Problem, State, iterate
from gemsift.clustering.gem.moves import relocate
from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import Output, map_items

# A round's steps with drawn memberships, and the most steps of plain EM that then settle it.
_HOT_STEPS, _SETTLING_STEPS = 6, 14
#: Changes in the objective below this mean the same optimum.
SAME = 0.5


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
    """A state, and the means at each step that led to it."""

    state: State
    path: tuple[Floats, ...]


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
    best, idle = replicas[0], 0
    traces, exchanges = [[replica.state.objective for replica in replicas]], np.zeros(len(replicas) - 1)

    def advance(chain: int) -> Replica:
        return _round(problem, replicas[chain], temperatures[chain], plan.relocate, generators[chain])

    while len(traces) <= plan.rounds and idle < plan.patience:
        replicas = map_chains(advance, len(replicas), problem, best.state.size)
        leader = max(replicas, key=lambda replica: replica.state.objective)
        idle = 0 if leader.state.objective > best.state.objective + SAME else idle + 1
        best = leader if leader.state.objective > best.state.objective else best
        # From the hottest down, so that a find can reach the cold chain in one round.
        for cold in reversed(range(len(replicas) - 1)):
            gain = replicas[cold + 1].state.objective - replicas[cold].state.objective
            if _accept(gain, _between(temperatures[cold], temperatures[cold + 1]), generator):
                replicas[cold], replicas[cold + 1] = replicas[cold + 1], replicas[cold]
                exchanges[cold] += 1
        traces.append([replica.state.objective for replica in replicas])
    return Tempered(best, np.array(traces), exchanges / max(len(traces) - 1, 1))


def map_chains(task: Callable[[int], Output], chains: int, problem: Problem, count: int) -> list[Output]:
    """Each chain's task, on threads unless the steps are so short that they would only wait for Python."""
    threaded = problem.size * problem.row_work(count) > THREAD_WORK // 4
    return map_items(task, range(chains)) if threaded else [task(chain) for chain in range(chains)]


def _round(
    problem: Problem, replica: Replica, temperature: float, moving: bool, generator: np.random.Generator
) -> Replica:
    path: list[Floats] = []
    mixture = replica.state.mixture
    if not moving:
        state = iterate(problem, mixture, 1, 0, heat=Heat(generator, temperature, 1), path=path)
        return Replica(state, (*replica.path, *path))
    # The cold chain first finishes what it has.
    finishing = temperature == 0 and not replica.state.converged
    heat = Heat(generator, temperature, _HOT_STEPS if temperature > 0 else 0)
    start = mixture if finishing else relocate(problem, mixture, generator)
    state = iterate(problem, start, heat.steps + _SETTLING_STEPS, SAME / 10, heat=heat, path=path)
    if finishing or _accept(state.objective - replica.state.objective, temperature, generator):
        return Replica(state, (*replica.path, *path))
    return replica


def _between(cold: float, hot: float) -> float:
    """The temperature at which two chains' exchange is judged: 1 / (1 / cold - 1 / hot), or its limit."""
    return cold * hot / (hot - cold) if hot > cold else math.inf


def _accept(gain: float, temperature: float, generator: np.random.Generator) -> bool:
    """Metropolis's rule. At zero, only a gain is accepted."""
    return gain > -temperature * generator.exponential()
