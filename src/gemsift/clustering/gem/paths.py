"""The way that the components' means came, through every split and move."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Path:
    """A stretch of steps, and the path before it, which many later paths share.

    Attributes:
        steps: Each (k, d) means.
        sources: (k,) the component of the path `before` that each one came from; None for itself.
    """

    steps: list[Floats]
    before: Path | None = None
    sources: Ints | None = None

    def unrolled(self) -> Floats:
        """(steps, k, d). Components that were split from one share its past."""
        stretches = []
        places: Ints = np.arange(len(self.steps[-1]))
        stretch: Path | None = self
        while stretch is not None:
            stretches.append(np.array(stretch.steps)[:, places])
            places, stretch = places if stretch.sources is None else stretch.sources[places], stretch.before
        return np.concatenate(stretches[::-1])
