"""The terms that a fitted vectorizer knows: how to count them, and what to call them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_matrix, hstack

from gemsift.compute.arrays import Ints
from gemsift.features.ngrams import Ngrams, RunIndex
from gemsift.features.weighting import term_counts
from gemsift.language.lexicons import fold
from gemsift.language.numbering import split_lines
from gemsift.language.spelling import Spelling
from gemsift.language.terms import Analyzer, Terms


def join_columns(parts: list[csr_matrix]) -> csr_matrix:
    """The columns of each part in turn."""
    return parts[0] if len(parts) == 1 else hstack(parts, "csr")


@dataclass(frozen=True, eq=False)
class Glossary:
    """The fitted terms. Their names are worked out when first asked for, since many uses never ask.

    Attributes:
        words: The rising stems that have a column of their own.
        phrases: For each length above 1, the (n-grams, length) forms of the n-grams that have a column.
    """

    analyzer: Analyzer
    stem_lines: bytes
    spelling: Spelling
    words: Ints
    phrases: list[Ints]

    def counts(self, terms: Terms) -> csr_matrix:
        """(documents, columns) counts of the known terms."""
        parts = [term_counts(terms, self._word_columns)]
        if self.phrases:
            # The last entry is what a dropped word's -1 finds.
            stems = np.array([*(self._stem_numbers.get(stem, -1) for stem in terms.stems), -1])
            parts += [Ngrams.find(terms, stems[terms.form_terms], index).counts() for index in self._indexes]
        return join_columns(parts)

    @cached_property
    def stems(self) -> list[str]:
        phrases = (phrase for forms in self.phrases for phrase in self.spelling.form_terms[forms].tolist())
        return [*self._word_columns, *(" ".join(map(self._all_stems.__getitem__, own)) for own in phrases)]

    @cached_property
    def surface_forms(self) -> list[str]:
        write = cache(self.spelling.form)
        words = map(write, self.spelling.usual_forms()[self.words].tolist())
        return [*words, *(" ".join(map(write, own)) for forms in self.phrases for own in forms.tolist())]

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        names: dict[str, int] = {}
        code = self.analyzer.languages[0]
        for column, (stem, written) in enumerate(zip(self.stems, self.surface_forms, strict=True)):
            name = written if written.islower() else fold(written, code)
            # Two languages can stem one word differently.
            names[f"{name} ({stem})" if name in names else name] = column
        return names

    @cached_property
    def _all_stems(self) -> list[str]:
        return split_lines(self.stem_lines)

    @cached_property
    def _word_columns(self) -> dict[str, int]:
        return {self._all_stems[stem]: column for column, stem in enumerate(self.words.tolist())}

    @cached_property
    def _stem_numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self._all_stems)}

    @cached_property
    def _indexes(self) -> list[RunIndex]:
        return [RunIndex.of(self.spelling.form_terms[forms])[0] for forms in self.phrases]
