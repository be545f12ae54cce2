"""The factors of a Naive Bayes model: a matrix of counts, a text, a category or a number.

Each reads its own cells and holds their sums by class. `learned` returns a new part, so a batch that
fails changes nothing. Weights are worked out when they are first needed.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix, issparse

from gemsift.classification import bayes
from gemsift.classification.bayes_batches import Batch, refuse_negative
from gemsift.classification.bayes_numbers import Gaussians, gaussians, number_origins, number_sums
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.sparse import any_product
from gemsift.features.weighting import term_counts
from gemsift.language.detection import detect_languages
from gemsift.language.spelling import Spelling
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize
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
    def empty(model: str, alpha: float) -> "Counts":
        return Counts(model, alpha, np.zeros((0, 0)), np.zeros(0))

    @cached_property
    def _weights(self) -> tuple[Floats, Floats]:
        return bayes.word_weights(self.model, self.sums, self.sizes, self.alpha)

    def learned(self, counts: Any, batch: Batch) -> "Counts":
        sums = batch.added_to(self.sums, partial(bayes.word_sums, self._read(counts)))
        return replace(self, sums=sums, sizes=batch.sizes_after(self.sizes))

    def of_classes(self, kept: Flags) -> "Counts":
        return replace(self, sums=self.sums[kept], sizes=self.sizes[kept])

    def log_likelihoods(self, counts: Any) -> Floats:
        weights, biases = self._weights
        return any_product(self._read(counts), weights) + biases

    def evidence(self, counts: Any, first: Ints, second: Ints, names: pl.Series | None = None) -> Evidence:
        """For each row's `first` class against its `second`. A word is named by its column unless told."""
        stored = csr_matrix(self._read(counts), dtype=np.float64, copy=True)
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

    def _read(self, counts: Any) -> Any:
        counts = bayes.presence(counts) if self.model == bayes.BERNOULLI else counts
        return counts if issparse(counts) else counts.astype(np.float64, copy=False)


@dataclass(frozen=True, eq=False)
class Text:
    """A column of texts. The analyzer has no language until a batch with words shows one.

    Attributes:
        stems: The term of each column of the counts. Every one occurs in a row that was learned.
    """

    analyzer: Analyzer
    stems: list[str]
    counts: Counts

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.stems, range(len(self.stems)), strict=True))

    def learned(self, texts: list[str], batch: Batch) -> "Text":
        tokens, analyzer = tokenize(texts), self.analyzer
        if not analyzer.languages and len(tokens.ids):
            analyzer = replace(analyzer, languages=detect_languages(tokens))
        terms = _with_language(analyzer).terms(tokens)
        stems, matrix = terms.stems, None
        if self.stems:
            fresh = [stem for stem in terms.stems if stem not in self._columns]
            stems = self.stems + fresh
            matrix = term_counts(
                terms, self._columns | {stem: at for at, stem in enumerate(fresh, len(self.stems))}
            )
        batch = replace(batch, labels=np.where(_is_filled(terms), batch.labels, -1))
        counts = self.counts.learned(term_counts(terms) if matrix is None else matrix, batch)
        if batch.weights.min() <= 0:
            # A word that no row holds any longer would still thin the smoothing.
            heard = counts.sums.sum(axis=0) > 0
            stems, counts = list(compress(stems, heard)), replace(counts, sums=counts.sums[:, heard])
        return Text(analyzer, stems, counts)

    def of_classes(self, kept: Flags) -> "Text":
        return replace(self, counts=self.counts.of_classes(kept))

    def log_likelihoods(self, texts: list[str]) -> Floats:
        terms = self._terms(texts)
        return self.counts.log_likelihoods(term_counts(terms, self._columns)) * _is_filled(terms)[:, None]

    def evidence(self, texts: list[str], first: Ints, second: Ints) -> Evidence:
        terms = self._terms(texts)
        spelling, names = Spelling.of(terms), list(self.stems)
        for stem, form in zip(terms.stems, spelling.usual_forms().tolist(), strict=True):
            if stem in self._columns:
                names[self._columns[stem]] = spelling.form(form)
        counts = term_counts(terms, self._columns)
        found = self.counts.evidence(counts, first, second, pl.Series(names, dtype=pl.String))
        kept = _is_filled(terms)[found.rows]
        return Evidence(found.rows[kept], found.values.filter(kept), found.counts[kept], found.odds[kept])

    def _terms(self, texts: list[str]) -> Terms:
        return _with_language(self.analyzer).terms(tokenize(texts))


def _is_filled(terms: Terms) -> Flags:
    """An empty text is a missing cell, and no sign that its words are absent."""
    return np.diff(terms.tokens.offsets) > 0


def _with_language(analyzer: Analyzer) -> Analyzer:
    return analyzer if analyzer.languages else replace(analyzer, languages=("en",))


@dataclass(frozen=True, eq=False)
class Category:
    """A column of levels, and their (classes, levels) sums."""

    field: Field
    alpha: float
    sums: Floats

    @cached_property
    def _weights(self) -> Floats:
        return bayes.level_weights(self.sums, self.alpha)

    def learned(self, cells: pl.Series, batch: Batch) -> "Category":
        choices = Choices(Tally(cells))
        levels = pl.Series(choices.category().levels, dtype=pl.String)
        fresh = levels.filter(np.isnan(read_column(self.field, levels).values))
        field = replace(self.field, levels=(*self.field.levels, *fresh))
        return replace(self, field=field).with_values(choices.read(field).values, batch)

    def with_values(self, values: Floats, batch: Batch) -> "Category":
        """As `learned`, for cells that have been read."""
        summer = partial(bayes.level_sums, _codes(values), len(self.field.levels))
        return replace(self, sums=batch.added_to(self.sums, summer))

    def of_classes(self, kept: Flags) -> "Category":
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

    def learned(self, cells: pl.Series, batch: Batch) -> "Number":
        return self.with_values(read_column(self.field, cells).values, batch)

    def with_values(self, values: Floats, batch: Batch) -> "Number":
        """As `learned`, for cells that have been read."""
        origins = self.origins if self.sums.any() else number_origins(values[:, None])
        sums = batch.added_to(self.sums, partial(number_sums, values[:, None], origins), signed=True)
        refuse_negative(sums[..., 0])
        return Number(self.field, origins, sums * (sums[..., :1] > 0))

    def of_classes(self, kept: Flags) -> "Number":
        return replace(self, sums=self.sums[kept])

    def log_likelihoods(self, cells: pl.Series) -> Floats:
        return self._gaussians.log_densities(read_column(self.field, cells).values[:, None])

    def evidence(self, cells: pl.Series, first: Ints, second: Ints) -> Evidence:
        values = read_column(self.field, cells).values
        rows = np.flatnonzero(~np.isnan(values))
        logs = self._gaussians.log_densities(values[:, None])
        odds = logs[rows, first[rows]] - logs[rows, second[rows]]
        return Evidence(rows, cells.gather(rows).cast(pl.String), np.ones(len(rows)), odds)


Part = Counts | Text | Category | Number
