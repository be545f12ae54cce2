"""A fitted GEM: all that is needed to give any row its memberships."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gemsift.clustering.gem import expectation
from gemsift.clustering.gem.coding import Coding
from gemsift.clustering.gem.loop import log_joints, log_sums
from gemsift.clustering.gem.passes import each_block
from gemsift.clustering.gem.priors import Priors
from gemsift.clustering.gem.records import Mixture, Rows, Survey
from gemsift.compute.arrays import Flags, Floats, Ints, members_of
from gemsift.compute.blocks import map_blocks
from gemsift.compute.long_tables import Table
from gemsift.compute.progress import Meter

# Cells of (rows, components) that are held at a time.
_BLOCK_CELLS = 200_000


class Judgement(NamedTuple):
    """(n,) each row's likeliest group, and whether it has an absurd value.

    If they were asked for, also its membership of that group and its log density there; else those are empty.
    """

    labels: Ints
    outliers: Flags
    confidences: Floats
    fits: Floats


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

    @property
    def block(self) -> int:
        """The rows that are worked on at a time."""
        return max(_BLOCK_CELLS // (self.mixture.size + len(self.coding.numeric)), 256)

    def log_memberships(self, table: Floats, priors: Floats | None = None, alpha: float = 0.0) -> Floats:
        """(n, groups). `priors` are as `log_priors` gives them. Absurd values are passed over."""
        logs = np.empty((len(table), self.count))

        def fill(part: slice) -> None:
            own = np.zeros((0, 0)) if priors is None else priors[:, part]
            scores = self._scores(log_joints(self._rows(table[part]), self.mixture), own, alpha)
            logs[part] = scores - log_sums(scores)[:, None]

        map_blocks(fill, len(table), self.block)
        return logs

    def judge(
        self, table: Table, priors: Priors | None = None, alpha: float = 0.0, fully: bool = False
    ) -> Judgement:
        """In one pass, which never holds all the memberships."""
        rows, start = table.shape[0], 0
        found = Judgement(
            np.empty(rows, np.int64), np.empty(rows, bool), np.empty(rows * fully), np.empty(rows * fully)
        )
        blocks: Iterator[Judgement] = each_block(
            _judge, (self, alpha, fully), self.block, table, priors or Priors.none(rows)
        )
        meter = Meter("Assigning", rows)
        for block in blocks:
            for whole, own in zip(found, block, strict=True):
                whole[start : start + len(own)] = own
            meter.reach(start := start + len(block.labels))
        return found

    def log_densities(self, table: Floats) -> Floats:
        """(n,) of each row's observed values, absurd ones too, in their own units."""

        def measure(part: slice) -> Floats:
            stretch = ~np.isnan(table[part][:, self.coding.numeric]) @ np.log(self.coding.scales)
            return log_sums(log_joints(self._rows(table[part], fenced=False), self.mixture)) - stretch

        return np.concatenate([np.zeros(0), *map_blocks(measure, len(table), self.block)])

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

    def fits(self, table: Floats, labels: Ints) -> Floats:
        """Each row's log density in the given group. The most typical rows have the most."""

        def measure(part: slice) -> Floats:
            return self._fits(log_joints(self._rows(table[part]), self.mixture), labels[part])

        return np.concatenate([np.zeros(0), *map_blocks(measure, len(table), self.block)])

    @cached_property
    def _electors(self) -> list[Ints]:
        return members_of(np.where(self.voters, self.owners, -1), self.count)

    def _rows(self, table: Floats, fenced: bool = True) -> Rows:
        return self.coding.rows(table, np.ones(len(table)), np.zeros((0, len(table))), fenced=fenced)

    def _fits(self, joints: Floats, labels: Ints) -> Floats:
        if self.count == self.mixture.size:
            return joints[np.arange(len(labels)), labels]
        return log_sums(np.where(self.owners[:, None] == labels, joints.T, -np.inf).T)

    def _scores(self, joints: Floats, priors: Floats, alpha: float) -> Floats:
        """(n, groups) the log memberships, each row's give or take a constant. They are stored by group."""
        if self.count < self.mixture.size:
            lines = joints.T
            joints = np.array(
                [log_sums(lines[own].T) if len(own) > 1 else lines[own[0]] for own in self._electors]
            ).T
        if not (len(priors) or alpha):
            return joints
        odds = (
            priors[np.minimum(np.arange(self.count), len(priors) - 1)].T
            if len(priors)
            else np.zeros((1, self.count))
        )
        if not alpha:
            return joints + odds
        posterior, prior = joints - log_sums(joints)[:, None], odds - log_sums(odds)[:, None]
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log1p(-alpha) + posterior, np.log(alpha) + prior)


def _judge(task: tuple[GroupMixture, float, bool], table: Floats, priors: Floats, _: None) -> Judgement:
    model, alpha, fully = task
    rows = model._rows(table)
    outliers = rows.patterns != 0
    outliers[outliers] = model.coding.absurd(table[outliers]).any(axis=1)
    joints = log_joints(rows, model.mixture)
    scores, found = model._scores(joints, priors, alpha), Survey.empty(len(table))
    expectation.survey(np.ascontiguousarray(scores.T), 0, found)
    if not fully:
        return Judgement(found.labels, outliers, np.zeros(0), np.zeros(0))
    is_plain = model.voters.all() and not (len(priors) or alpha)
    fits = found.best if is_plain else model._fits(joints, found.labels)
    return Judgement(found.labels, outliers, np.exp(found.best - log_sums(scores)), fits)
