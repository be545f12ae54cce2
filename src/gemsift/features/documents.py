"""Texts made ready for grouping: split, stemmed, and free of boilerplate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.hashing import content_hashes, scramble
from gemsift.features.boilerplate import find_boilerplate, remove_boilerplate
from gemsift.language.answers import reasons
from gemsift.language.cleaning import strip_markup
from gemsift.language.detection import detect_languages
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize


@dataclass(frozen=True, eq=False)
class Documents:
    """Distinct documents, ready to be represented.

    Attributes:
        reasons: (documents,) 0 for a usable document, else its place in `answers.REASONS`.
        trimmed: (documents,) words removed as boilerplate.
        vectors: The caller's own vectors, if any.
    """

    texts: Sequence[str]
    terms: Terms
    reasons: Ints
    trimmed: Ints
    vectors: Floats | None

    def prose(self) -> list[str]:
        """The texts as a sentence encoder should see them: without addresses, handles or boilerplate."""
        return [
            self.terms.tokens.text(row) if trimmed or "@" in text or "://" in text else strip_markup(text)
            for row, (text, trimmed) in enumerate(zip(self.texts, self.trimmed.tolist(), strict=True))
        ]

    def representatives(self, seed: int) -> Ints:
        """One usable document for each distinct bag of words, in an order that their words decide.

        Documents that differ only in case, punctuation, numbers or boilerplate are copies: they count
        in sizes, but only one of them is learned from.
        """
        prints = self.terms.per_document(np.where(self.terms.numbers, np.uint64(0), self.terms.form_hashes))
        if self.vectors is not None:
            prints = prints + content_hashes(row.tobytes() for row in self.vectors)
        usable = np.flatnonzero(self.reasons == 0)
        return usable[np.unique(scramble(prints[usable], seed), return_index=True)[1]]


@dataclass(frozen=True, eq=False)
class Preparation:
    """The rules, learned from a sample, that make any texts into `Documents`."""

    analyzer: Analyzer
    boilerplate: Ints

    def prepare(self, texts: Sequence[str], vectors: Floats | None) -> Documents:
        return self.finish(texts, self.analyzer.terms(tokenize(texts)), vectors)

    def finish(self, texts: Sequence[str], terms: Terms, vectors: Floats | None) -> Documents:
        kept = remove_boilerplate(terms, self.boilerplate)
        trimmed = np.diff(terms.tokens.offsets - kept.tokens.offsets)
        return Documents(texts, kept, reasons(texts, kept, self.analyzer.languages), trimmed, vectors)


def learn_preparation(
    texts: Sequence[str],
    vectors: Floats | None,
    language: str | None,
    stop_words: frozenset[str] | None,
    stemmer: str,
) -> tuple[Preparation, Documents]:
    """Learn the languages and the boilerplate of a sample in random order, and prepare it."""
    tokens = tokenize(texts)
    analyzer = Analyzer((language,) if language else detect_languages(tokens), stop_words, stemmer)
    terms = analyzer.terms(tokens)
    preparation = Preparation(analyzer, find_boilerplate(terms))
    return preparation, preparation.finish(texts, terms, vectors)
