"""What can be asked of GEM."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.narrowing import WIDEST
from gemsift.clustering.gem.priors import log_priors
from gemsift.clustering.gem.records import FULL, SHAPES
from gemsift.compute.arrays import Flags, Floats

LADDER = (0.0, 3.0, 9.0, 27.0)


@dataclass(frozen=True)
class Options:
    """`gemsift.GEM` describes these. `same_units` says that the columns are axes of one space."""

    k: int | None = None
    shape: str = "auto"
    shrinkage: float | None = None
    free_weights: bool = True
    temperatures: tuple[float, ...] = LADDER
    relocate: bool = True
    init: str = "auto"
    merge: bool = True
    prior_strength: float = 1.0
    alpha: float = 0.0
    rounds: int | None = None
    max_iter: int = 500
    tol: float = 1e-6
    seed: int = 0
    same_units: bool = False

    def log_priors(self, prior: Floats, spares: bool) -> Floats:
        """A blend takes the prior memberships as they are."""
        return log_priors(prior, 1.0 if self.alpha else self.prior_strength, spares)

    def shapes(self, width: int) -> Flags:
        """(4,) those allowed among so many numbers."""
        if self.shape != "auto":
            return np.array(SHAPES) == self.shape
        full = np.arange(len(SHAPES)) == FULL
        return full if self.shrinkage == 0 else ~full | (width <= WIDEST)
