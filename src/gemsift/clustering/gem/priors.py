"""Prior memberships: from what a user gives to what the kernels take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import InputError

# The log of "impossible". It is finite, so that sums and differences of logs stay numbers.
_NEVER = -1e12
#: A log membership below this was ruled out by a prior.
RULED_OUT = _NEVER / 2


@dataclass(frozen=True, eq=False)
class Priors:
    """The rows' log prior memberships. Indexed by some rows, it gives theirs.

    Attributes:
        logs: As `log_priors` gives them, for each row or for each kind of row.
        kinds: (n,) each row's place in those; None if every row has its own.
    """

    logs: Floats
    kinds: Ints | None = None

    @staticmethod
    def none(rows: int) -> Priors:
        return Priors(np.zeros((0, rows)))

    def __getitem__(self, rows: slice | Ints) -> Floats:
        return self.logs[:, rows if self.kinds is None else self.kinds[rows]]

    def take(self, rows: slice | Ints) -> Priors:
        return Priors(self[rows]) if self.kinds is None else Priors(self.logs, self.kinds[rows])

    def favourites(self, rows: Ints) -> Ints:
        return favourites(self[rows]) if self.kinds is None else favourites(self.logs)[self.kinds[rows]]


def checked_prior(prior: Any, rows: int) -> Floats:
    """(n, m) probabilities, NaN where unknown; (n, 0) for None."""
    if prior is None:
        return np.zeros((rows, 0))
    try:
        table = np.array(prior, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"prior must be a dense table of probabilities: {error}") from error
    if table.ndim != 2 or len(table) != rows:
        raise InputError(
            f"prior has shape {table.shape}, but needs a row for each of the {rows:,} rows of X and a column "
            "for each known group. Use a row of NaN where the group is unknown."
        )
    if len(bad := np.flatnonzero(((table < 0) | np.isinf(table)).any(axis=1))):
        raise InputError(f"prior holds a negative or infinite value in row {bad[0]:,}, counting from 0.")
    return table


def log_priors(prior: Floats, strength: float, spares: bool) -> Floats:
    """(m + 1, n) the logs of each row's prior in the m known groups and in any other, the largest being 0.

    What a row lacks of 1 is shared by its NaN entries and, if there are `spares`, the other groups. A row
    with nothing but NaN and 0 favours no group, save that it rules out those at 0 if it has a NaN.
    """
    if not prior.shape[1]:
        return np.zeros((0, len(prior)))
    table = np.column_stack([prior, np.full(len(prior), np.nan if spares else 0.0)])
    table[~table[:, :-1].any(axis=1)] = np.nan
    unknown = np.isnan(table)
    rest = 1 - np.nansum(table, axis=1, keepdims=True)
    # A row that sums to 1 but for rounding leaves nothing.
    table = np.where(unknown, rest * (rest > 1e-6) / np.maximum(unknown.sum(axis=1, keepdims=True), 1), table)
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = strength * np.log(table / table.max(axis=1, keepdims=True))
    return np.nan_to_num(logs, nan=0.0, neginf=_NEVER).T


def favourites(priors: Floats) -> Ints:
    """From `log_priors`, the known group that each row favours above all others, or -1."""
    if not len(priors):
        return np.full(priors.shape[1], -1)
    best = priors.argmax(axis=0)
    return np.where(((priors == 0).sum(axis=0) == 1) & (best < len(priors) - 1), best, -1)


def one_hot(known: Ints, count: int) -> Floats:
    """The prior of rows whose group is known, from 0, or is -1."""
    return np.vstack([np.eye(count), np.full((1, count), np.nan)])[known]
