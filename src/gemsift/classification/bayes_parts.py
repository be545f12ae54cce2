"""The factors of a Naive Bayes model: a matrix of counts, a category or a number.

Each reads its own cells and holds their sums by class. `learned` returns a new part, so a batch that
fails changes nothing. Weights are worked out when they are first needed.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix, issparse

from gemsift.classification import bayes
from gemsift.classification.bayes_batches import Batch, refuse_negative
from gemsift.classification.bayes_numbers import Gaussians, gaussians, number_origins, number_sums
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.sparse import any_product
from gemsift.reading.choices import Choices
from gemsift.reading.fields import Field
from gemsift.reading.kinds import read_column
from gemsift.reading.tallies import Tally

ABSENT = "(absent words)"


class Evidence(NamedTuple):
    """Words or cells: the row of each, how it reads, how often it occurs, and its log odds."""

    rows: Ints
    values: pl.Series
    counts: Floats
    odds: Floats


@dataclass(frozen=True, eq=False)
class Counts:
    """The columns of a matrix as words.

    Attributes:
        sums: (classes, words), and `sizes` (classes,) the weight of the rows that they come from.
    """

    model: str
    alpha: float
    sums: Floats
    sizes: Floats

    @staticmethod
    def empty(model: str, alpha: float) -> Counts:
        return Counts(model, alpha, np.zeros((0, 0)), np.zeros(0))

    @cached_property
    def _weights(self) -> tuple[Floats, Floats]:
        return bayes.word_weights(self.model, self.sums, self.sizes, self.alpha)

    def learned(self, counts: Any, batch: Batch) -> Counts:
        return self.with_sums(batch.summed(bayes.word_sums, self.read(counts)), batch)

    def with_sums(self, sums: Floats, batch: Batch) -> Counts:
        """As `learned`, for rows that have been summed."""
        return replace(self, sums=batch.added_to(self.sums, sums), sizes=batch.sizes_after(self.sizes))

    def of_classes(self, kept: Flags) -> Counts:
        return replace(self, sums=self.sums[kept], sizes=self.sizes[kept])

    def log_likelihoods(self, counts: Any) -> Floats:
        weights, biases = self._weights
        return any_product(self.read(counts), weights) + biases

    def evidence(self, counts: Any, first: Ints, second: Ints, names: pl.Series | None = None) -> Evidence:
        """For each row's `first` class against its `second`. A word is named by its column unless told."""
        stored = csr_matrix(self.read(counts), dtype=np.float64, copy=True)
        stored.sum_duplicates()
        stored.eliminate_zeros()
        rows, words = stored.tocoo().coords
        values = pl.Series(words).cast(pl.String) if names is None else names.gather(words)
        weights, biases = self._weights
        ours, theirs = weights[words, first[rows]], weights[words, second[rows]]
        if self.model != bayes.BERNOULLI:
            return Evidence(rows, values, stored.data, stored.data * (ours - theirs))
        # A weight is a word's log odds, and the biases hold the absence of every word.
        present = np.logaddexp(0, -theirs) - np.logaddexp(0, -ours)
        absent = biases[first] - biases[second] + np.bincount(rows, ours - theirs - present, len(first))
        return Evidence(
            np.concatenate([rows, np.arange(len(first))]),
            pl.concat([values, pl.repeat(ABSENT, len(first), eager=True)]),
            np.concatenate([stored.data, np.ones(len(first))]),
            np.concatenate([present, absent]),
        )

    def read(self, counts: Any) -> Any:
        """The counts as the model sees them."""
        counts = bayes.presence(counts) if self.model == bayes.BERNOULLI else counts
        return counts if issparse(counts) else counts.astype(np.float64, copy=False)


@dataclass(frozen=True, eq=False)
class Category:
    """A column of levels, and their (classes, levels) sums."""

    field: Field
    alpha: float
    sums: Floats

    @cached_property
    def _weights(self) -> Floats:
        return bayes.level_weights(self.sums, self.alpha)

    def learned(self, cells: pl.Series, batch: Batch) -> Category:
        choices = Choices(Tally(cells))
        levels = pl.Series(choices.category().levels, dtype=pl.String)
        fresh = levels.filter(np.isnan(read_column(self.field, levels).values))
        field = replace(self.field, levels=(*self.field.levels, *fresh))
        return replace(self, field=field).with_values(choices.read(field).values, batch)

    def with_values(self, values: Floats, batch: Batch) -> Category:
        """As `learned`, for cells that have been read."""
        sums = batch.summed(partial(_level_sums, len(self.field.levels)), _codes(values))
        return replace(self, sums=batch.added_to(self.sums, sums))

    def of_classes(self, kept: Flags) -> Category:
        return replace(self, sums=self.sums[kept])

    def log_likelihoods(self, cells: pl.Series) -> Floats:
        return self._weights.take(self._read(cells), axis=0)

    def evidence(self, cells: pl.Series, first: Ints, second: Ints) -> Evidence:
        codes = self._read(cells)
        rows = np.flatnonzero(np.append(self.sums.any(axis=0), False)[codes])
        odds = self._weights[codes, first] - self._weights[codes, second]
        levels = pl.Series(self.field.levels, dtype=pl.String).gather(codes[rows])
        return Evidence(rows, levels, np.ones(len(rows)), odds[rows])

    def _read(self, cells: pl.Series) -> Ints:
        """Most cells are spelled just as their level is, and need no closer reading."""
        exact = cells.cast(pl.String).cast(pl.Enum(self.field.levels), strict=False).to_physical()
        codes = exact.cast(pl.Int64).fill_null(-1).to_numpy(writable=True)
        if (others := codes < 0).any():
            codes[others] = _codes(read_column(self.field, cells.filter(others)).values)
        return codes


def _level_sums(levels: int, codes: Ints, *rows: Any) -> Floats:
    return bayes.level_sums(codes, levels, *rows)


def _number_sums(origins: Floats, values: Floats, *rows: Any) -> Floats:
    return number_sums(values[:, None], origins, *rows)


def _codes(values: Floats) -> Ints:
    return np.fmax(values, -1).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Number:
    """A column of numbers or dates, and their (classes, 1, 3) sums about an origin."""

    field: Field
    origins: Floats
    sums: Floats

    @cached_property
    def _gaussians(self) -> Gaussians:
        return gaussians(self.sums, self.origins)

    def learned(self, cells: pl.Series, batch: Batch) -> Number:
        return self.with_values(read_column(self.field, cells).values, batch)

    def with_values(self, values: Floats, batch: Batch) -> Number:
        """As `learned`, for cells that have been read."""
        origins = self.origins if self.sums.any() else number_origins(values[:, None])
        sums = batch.added_to(self.sums, batch.summed(partial(_number_sums, origins), values), signed=True)
        refuse_negative(sums[..., 0])
        return Number(self.field, origins, sums * (sums[..., :1] > 0))

    def of_classes(self, kept: Flags) -> Number:
        return replace(self, sums=self.sums[kept])

    def log_likelihoods(self, cells: pl.Series) -> Floats:
        return self._gaussians.log_densities(read_column(self.field, cells).values[:, None])

    def evidence(self, cells: pl.Series, first: Ints, second: Ints) -> Evidence:
        values = read_column(self.field, cells).values
        rows = np.flatnonzero(~np.isnan(values))
        logs = self._gaussians.log_densities(values[:, None])
        odds = logs[rows, first[rows]] - logs[rows, second[rows]]
        return Evidence(rows, cells.gather(rows).cast(pl.String), np.ones(len(rows)), odds)
