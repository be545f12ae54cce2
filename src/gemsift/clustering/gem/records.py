"""The arrays that GEM's kernels pass between them. There are n rows, d numbers a row and k components."""

from typing import NamedTuple

import numpy as np

from gemsift.compute.arrays import Floats, Ints

SHAPES = ("full", "tied", "diag", "spherical")
FULL, TIED, DIAG, SPHERICAL = range(4)
# Where the learning of each shape's shrinkage starts, in imagined rows.
_FIRST_STRENGTH = 8.0


class Rows(NamedTuple):
    """Rows stored by column, so that the kernels' inner loops run along them.

    Attributes:
        numbers: (d, n) standardised, NaN where missing.
        codes: (categories, n) places in one list of all the categories' levels, whose last is "missing".
        weights: (n,) how many rows each stands for.
        patterns: (n,) a hash of which numbers are missing; 0 if none is.
        priors: (m + 1, n) log prior memberships of the m known groups and of all others; (0, n) if none.
    """

    numbers: Floats
    codes: Ints
    weights: Floats
    patterns: Ints
    priors: Floats

    def take(self, rows: Ints) -> Rows:
        return Rows._make([array.take(rows, axis=-1) for array in self])

    def by_pattern(self) -> Rows:
        """Rows that miss the same numbers together, since they then share the work."""
        return self.take(np.argsort(self.patterns, kind="stable")) if self.patterns.any() else self

    def unguided(self) -> Rows:
        """The same rows with no prior memberships."""
        return self._replace(priors=self.priors[:0])


class Mixture(NamedTuple):
    """The parameters.

    Attributes:
        log_weights: (k,) mixing weights.
        means: (k, d), and `covariances` (k, d, d).
        whiteners: (k, d, d) inverses of the lower Cholesky factors, and `precisions` of the covariances.
        log_shares: (k, levels + 1) each level's probability. The last column is 0.
        strengths: (4,) each shape's shrinkage, in imagined rows.
        shape: (1,) a place in `SHAPES`.
    """

    log_weights: Floats
    means: Floats
    covariances: Floats
    whiteners: Floats
    precisions: Floats
    log_shares: Floats
    strengths: Floats
    shape: Ints

    @staticmethod
    def standard(count: int, width: int, levels: int) -> Mixture:
        """Equal components, each the standard normal."""
        identities = np.tile(np.eye(width), (count, 1, 1))
        return Mixture(
            np.full(count, -np.log(count)),
            np.zeros((count, width)),
            identities,
            identities.copy(),
            identities.copy(),
            np.zeros((count, levels + 1)),
            np.full(len(SHAPES), _FIRST_STRENGTH),
            np.array([FULL]),
        )

    @property
    def size(self) -> int:
        return len(self.log_weights)

    def select(self, components: Ints) -> Mixture:
        """A copy that holds these components, which may repeat."""
        own = [array.take(components, axis=0) for array in self[:-2]]
        return Mixture._make([*own, self.strengths.copy(), self.shape.copy()])


class Tally(NamedTuple):
    """Sufficient statistics. Those of two blocks of rows add up.

    Attributes:
        masses: (k,) weighted memberships.
        sums: (k, d) of deviations from the present means, and `squares` (k, d, d) of their products.
        counts: (k, levels + 1) of each level.
    """

    masses: Floats
    sums: Floats
    squares: Floats
    counts: Floats

    @staticmethod
    def empty(mixture: Mixture) -> Tally:
        arrays = mixture.log_weights, mixture.means, mixture.covariances, mixture.log_shares
        return Tally(*[np.zeros(array.shape) for array in arrays])


class Survey(NamedTuple):
    """(n,) each row's two likeliest components, and the log joint probability of each."""

    labels: Ints
    seconds: Ints
    best: Floats
    second: Floats

    @staticmethod
    def empty(rows: int) -> Survey:
        return Survey._make([*np.empty((2, rows), np.int64), *np.empty((2, rows))])

    @property
    def totals(self) -> Floats:
        """Nearly the log density."""
        return np.logaddexp(self.best, self.second)
