"""How many segments a table of users has.

Its columns depend on each other in more ways than any mixture has, so the criterion asks for ever more
components, each of which barely pays. Its answer stands only if it survives resampling. Otherwise a handful
of segments that do survive is taken.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gemsift.clustering.gem.fitting import Fitted, Fitter
from gemsift.clustering.gem.loop import State
from gemsift.clustering.gem.merging import merge_components
from gemsift.clustering.gem.stability import Stability, measure_stability
from gemsift.compute.arrays import Floats, Ints

# The least mean adjusted Rand index under resampling: of many groups, of a handful, and of anything that is
# called a group.
_STABLE_MANY, _STABLE, _RELIABLE = 0.85, 0.75, 0.5
# As many segments as a team can keep in mind, and the least share that is worth one of those places.
_HANDFUL, _LEAST_SHARE = 6, 0.05
# Each segment of a handful must add this much to the logarithm of what they explain: about a sixth.
_WORTH = 0.15
# In so few columns, all numbers, the rows show each valley directly, and the peaks need no further test.
_FEW_NUMBERS = 3
# More peaks than this do: they are as often the bends of a time series, or heaps on round values.
_MOST_IN_SIGHT = 20
# With a date, or categories and more numbers than that, the search for many groups gives up here.
_MOST_MIXED = 30


@dataclass(frozen=True, eq=False)
class Segments:
    """The fit, each group's stability, and the agreement of each count of components that was resampled."""

    fitted: Fitted
    overlaps: Floats
    agreements: dict[int, float]


def find_segments(fitter: Fitter, unaided: bool = False, dated: bool = False) -> Segments:
    """Where priors settle every row, only `unaided` resamples say anything of the groups' stability.

    A table that is `dated` may be a series, whose every bend would pay for a component.
    """
    chooser = _Chooser(fitter, unaided, dated)
    count, groups = (fitter.choose(), fitter.options.k) if fitter.options.k else chooser.choose()
    fitted = fitter.finish(count, groups)
    owners, stability = chooser.stability(count, fitted.model.count)
    overlaps = np.zeros(fitted.model.count)
    overlaps[fitted.model.owners] = stability.overlaps[owners[fitted.order]]
    measured = chooser.measured.items()
    return Segments(
        fitted, overlaps, {size: found.agreement for (size, groups), (_, found) in measured if groups > 1}
    )


class _Chooser:
    def __init__(self, fitter: Fitter, unaided: bool, dated: bool) -> None:
        self.fitter, self.search, self.unaided, self.dated = fitter, fitter.search, unaided, dated
        self.measured: dict[tuple[int, int], tuple[Ints, Stability]] = {}
        self.superseded: dict[tuple[int, int], Stability] = {}

    def choose(self) -> tuple[int, int]:
        """The count of components, and of groups."""
        search, least = self.search, max(self.search.problem.known, 1)
        count = search.approach(self.fitter.most, lambda count: self._endless(count) or self._shaping(count))
        if not self.fitter.structured():
            return least, least
        groups = search.groups(count)
        if groups <= _HANDFUL or self._in_plain_sight(groups) or self._many_stand(count):
            count = (
                search.solve(count).state.size if self._shaping(count) else search.refine(self.fitter.most)
            )
            self.superseded = {pair: found for pair, (_, found) in self.measured.items()}
            self.measured.clear()
            groups = search.groups(count)
            if groups == least or self._in_plain_sight(groups):
                return count, groups
            if self._agreement(count, groups) >= (_STABLE if groups <= _HANDFUL else _STABLE_MANY):
                return count, groups
        for size in self._handfuls(search.groups(count)):
            if self._sizeable(size) and self._agreement(size, size) >= _STABLE:
                return size, size
        best = max(self.measured, key=lambda pair: self.measured[pair][1].agreement, default=None)
        return best if best and self._agreement(*best) >= _RELIABLE else (least, least)

    def stability(self, count: int, groups: int, needed: float = -1.0) -> tuple[Ints, Stability]:
        """The owners of the best components of this count, and how stable those groups are."""
        if (count, groups) not in self.measured or not self.measured[count, groups][1].complete:
            mixture = self.search.found[count].state.mixture
            owners = merge_components(self.search.problem, mixture, groups, groups)
            earlier = self.superseded.get((count, groups))
            found = measure_stability(self.search, count, owners, self.unaided, needed, earlier)
            self.measured[count, groups] = owners, found
        return self.measured[count, groups]

    def _agreement(self, count: int, groups: int) -> float:
        return self.stability(count, groups)[1].agreement

    def _in_plain_sight(self, groups: int) -> bool:
        few = self.search.problem.width <= _FEW_NUMBERS and groups <= _MOST_IN_SIGHT
        return few and not self.fitter.has_categories

    def _many_stand(self, count: int) -> bool:
        if self._endless(count):
            return False
        return self.stability(count, self.search.groups(count), _STABLE_MANY)[1].agreement >= _STABLE_MANY

    def _endless(self, count: int) -> bool:
        """Whether many components are found, and the latest gained less than twice their price.

        Numbers alone can hide many groups behind such a stretch, as a grid does.
        """
        found, mixed = self.search.found, self.fitter.has_categories
        if count > _MOST_MIXED and (self.dated or (mixed and self.search.problem.width > _FEW_NUMBERS)):
            return True
        if count <= 2 * _HANDFUL or not mixed:
            return False
        fewer = max((size for size in found if size <= 0.8 * count), default=min(found))
        before, after = found[fewer].state, found[count].state
        price = (after.likelihood - after.objective) / count
        return after.objective - before.objective < price * (count - fewer)

    def _shaping(self, count: int) -> bool:
        """Whether most of many components only shape a handful of groups, so their count matters little."""
        if count <= _HANDFUL + 2:
            return False
        groups = self.search.groups(count)
        return 1 < groups <= _HANDFUL and count > 2 * groups

    def _handfuls(self, groups: int) -> Iterator[int]:
        """The sizes to try: the criterion's own if it is a handful, then the most worthwhile first."""
        least = max(self.search.problem.known, 2)
        if least <= groups <= _HANDFUL:
            self._solve(groups)
            yield groups
        base, worths = self.search.found[min(self.search.found)].state.objective, {}
        for size in range(least, min(_HANDFUL, groups - 1) + 1):
            worths[size] = math.log(max(self._solve(size).objective - base, 1)) - _WORTH * size
            if worths[size] < worths.get(size - 1, -math.inf):
                break
        yield from sorted(worths, key=lambda size: -worths[size])

    def _solve(self, count: int) -> State:
        """The best fit of so many components, none of them small unless the user named groups."""
        search = self.search
        self.measured = {pair: found for pair, found in self.measured.items() if pair[0] != count}
        if not search.problem.known:
            search.problem = replace(search.problem, least_share=_LEAST_SHARE)
            if count in search.found and not self._sizeable(count):
                del search.found[count]
        return search.solve(count).state

    def _sizeable(self, count: int) -> bool:
        """Whether none of so many segments is small, of those that the user did not name."""
        shares = np.exp(self.search.found[count].state.mixture.log_weights)
        return bool((shares[self.search.problem.known :] >= _LEAST_SHARE).all())
