"""A fitted GEM: all that is needed to give any row its memberships."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.coding import Coding
from gemsift.clustering.gem.loop import log_joints, log_sums
from gemsift.clustering.gem.records import Mixture
from gemsift.compute.arrays import Flags, Floats, Ints, members_of
from gemsift.compute.blocks import map_blocks

# Cells of (rows, components) that are held at a time.
_BLOCK_CELLS = 200_000
# Beyond this many standard deviations, squares could overflow.
_FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class GroupMixture:
    """A mixture of standardised rows, whose components are gathered into groups.

    Attributes:
        owners: (components,) each one's group, rising from 0.
        voters: (components,) those that count toward memberships. Every group has one.
    """

    coding: Coding
    mixture: Mixture
    owners: Ints
    voters: Flags

    @property
    def count(self) -> int:
        return int(self.owners.max()) + 1

    def log_memberships(self, table: Floats, priors: Floats | None = None, alpha: float = 0.0) -> Floats:
        """(n, groups). `priors` are as `log_priors` gives them. Absurd values are passed over."""
        logs = np.empty((len(table), self.count))

        def fill(part: slice) -> None:
            own = None if priors is None else priors[:, part]
            logs[part] = self._log_memberships(table[part], own, alpha)

        map_blocks(fill, len(table), self._block)
        return logs

    def judge(self, table: Floats, priors: Floats | None = None, alpha: float = 0.0) -> tuple[Ints, Floats]:
        """Each row's likeliest group and its membership there, without holding all the memberships."""
        labels, best = np.empty(len(table), np.int64), np.empty(len(table))

        def fill(part: slice) -> None:
            logs = self._log_memberships(table[part], None if priors is None else priors[:, part], alpha)
            labels[part] = logs.argmax(axis=1)
            best[part] = np.exp(logs[np.arange(len(logs)), labels[part]])

        map_blocks(fill, len(table), self._block)
        return labels, best

    def log_densities(self, table: Floats) -> Floats:
        """(n,) of each row's observed values, absurd ones too, in their own units."""

        def measure(part: slice) -> Floats:
            stretch = ~np.isnan(table[part][:, self.coding.numeric]) @ np.log(self.coding.scales)
            return log_sums(self._log_joints(table[part], fenced=False)) - stretch

        return np.concatenate([np.zeros(0), *map_blocks(measure, len(table), self._block)])

    def parameters(self) -> tuple[Floats, Floats, Floats]:
        """The weights, means and covariances, for every column and in its own units."""
        coding, mixture = self.coding, self.mixture
        means = coding.restore(mixture.means)
        covariances = np.zeros((*means.shape, means.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):  # Past 1e154, a variance is no float.
            stretched = mixture.covariances * np.outer(coding.scales, coding.scales)
        covariances[:, coding.numeric[:, None], coding.numeric] = stretched
        for column, first, last in zip(coding.categorical, coding.starts, coding.starts[1:], strict=False):
            if last > first:
                shares, values = np.exp(mixture.log_shares[:, first:last]), coding.levels[first:last]
                means[:, column] = shares @ values
                covariances[:, column, column] = (shares * np.square(values - means[:, column, None])).sum(
                    axis=1
                )
        return np.exp(mixture.log_weights), means, covariances

    def distances(self, table: Floats, labels: Ints) -> Floats:
        """How unlikely each row is in its own group. The most typical rows have the least."""

        def measure(part: slice) -> Floats:
            joints = self._log_joints(table[part], fenced=True)
            return -log_sums(np.where(self.owners == labels[part, None], joints, -np.inf))

        return np.concatenate([np.zeros(0), *map_blocks(measure, len(table), self._block)])

    @property
    def _block(self) -> int:
        return max(_BLOCK_CELLS // (self.mixture.size + len(self.coding.numeric)), 256)

    def _log_joints(self, table: Floats, fenced: bool) -> Floats:
        rows = self.coding.rows(table, np.ones(len(table)), np.zeros((0, len(table))), fenced=fenced)
        np.clip(rows.numbers, -_FARTHEST, _FARTHEST, out=rows.numbers)
        return log_joints(rows, self.mixture)

    def _log_memberships(self, table: Floats, priors: Floats | None, alpha: float) -> Floats:
        logs = self._log_joints(table, fenced=True)
        if self.count < self.mixture.size:
            logs = np.column_stack(
                [
                    log_sums(logs[:, own])
                    for own in members_of(np.where(self.voters, self.owners, -1), self.count)
                ]
            )
        odds: Floats = np.zeros((1, self.count))
        if priors is not None and len(priors):
            odds = priors[np.minimum(np.arange(self.count), len(priors) - 1)].T
        if alpha:
            posterior, prior = logs - log_sums(logs)[:, None], odds - log_sums(odds)[:, None]
            with np.errstate(divide="ignore"):
                return np.logaddexp(np.log1p(-alpha) + posterior, np.log(alpha) + prior)
        logs += odds
        return logs - log_sums(logs)[:, None]
