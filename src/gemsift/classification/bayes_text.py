"""The factor of a Naive Bayes model that reads a column of texts."""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import compress

import numpy as np
import polars as pl

from gemsift.classification.bayes import word_sums
from gemsift.classification.bayes_batches import Batch
from gemsift.classification.bayes_parts import Counts, Evidence
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.cuts import added
from gemsift.compute.remote import map_parts
from gemsift.features.weighting import term_counts
from gemsift.language.detection import detect_languages
from gemsift.language.sampled import sampled_languages, text_cuts
from gemsift.language.spelling import Spelling
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize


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

    def learned(self, texts: list[str], batch: Batch) -> Text:
        analyzer, cuts = self.analyzer, text_cuts(np.fromiter(map(len, texts), np.int64, len(texts)))
        if not analyzer.languages and len(cuts) > 1:
            encoded = (text.encode(errors="replace") for text in texts)
            analyzer = replace(analyzer, languages=sampled_languages(texts, encoded))
        blocks = ((texts[cut], batch.part(cut)) for cut in cuts)
        shared = analyzer, Counts.empty(self.counts.model, self.counts.alpha)
        found = reduce(partial(_joined, batch), map_parts(_count, blocks, shared))
        stems, sums = found.stems, found.sums
        if self.stems:
            stems = self.stems + [stem for stem in stems if stem not in self._columns]
            sums = found.spread(stems)
        analyzer = found.analyzer
        counts = self.counts.with_sums(sums, replace(batch, labels=np.where(found.filled, batch.labels, -1)))
        if batch.weights.min() <= 0:
            # A word that no row holds any longer would still thin the smoothing.
            heard = counts.sums.sum(axis=0) > 0
            stems, counts = list(compress(stems, heard)), replace(counts, sums=counts.sums[:, heard])
        return Text(analyzer, stems, counts)

    def of_classes(self, kept: Flags) -> Text:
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


@dataclass(frozen=True, eq=False)
class _Counted:
    """Some texts' sorted stems, their `Batch.sums`, and which of them have a word."""

    analyzer: Analyzer
    stems: list[str]
    sums: Floats
    filled: Flags

    def spread(self, stems: list[str]) -> Floats:
        """The sums, with a column for each of these stems, which include its own."""
        columns = dict(zip(stems, range(len(stems)), strict=True))
        sums = np.zeros((*self.sums.shape[:2], len(stems)))
        sums[..., [columns[stem] for stem in self.stems]] = self.sums
        return sums


def _count(shared: tuple[Analyzer, Counts], block: tuple[list[str], Batch]) -> _Counted:
    (analyzer, counts), (texts, batch) = shared, block
    tokens = tokenize(texts)
    if not analyzer.languages and len(tokens.ids):
        analyzer = replace(analyzer, languages=detect_languages(tokens))
    terms = _with_language(analyzer).terms(tokens)
    batch = replace(batch, labels=np.where(_is_filled(terms), batch.labels, -1))
    sums = batch.sums(word_sums, counts.read(term_counts(terms)))
    return _Counted(analyzer, terms.stems, sums, _is_filled(terms))


def _joined(batch: Batch, first: _Counted, second: _Counted) -> _Counted:
    stems = list(dict.fromkeys(sorted(first.stems + second.stems)))
    sums = added(batch.both_ways(own.spread(stems)) for own in (first, second))
    return _Counted(first.analyzer, stems, sums, np.append(first.filled, second.filled))


def _is_filled(terms: Terms) -> Flags:
    """An empty text is a missing cell, and no sign that its words are absent."""
    return np.diff(terms.tokens.offsets) > 0


def _with_language(analyzer: Analyzer) -> Analyzer:
    return analyzer if analyzer.languages else replace(analyzer, languages=("en",))
