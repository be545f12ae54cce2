"""Texts made ready for grouping: split, stemmed, and free of boilerplate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.hashing import content_hashes, scramble
from gemsift.features.boilerplate import find_boilerplate, outside_boilerplate
from gemsift.language.answers import REASONS, reasons
from gemsift.language.cleaning import strip_markup
from gemsift.language.detection import detect_languages, document_languages
from gemsift.language.grammar import Grammar, lone_tokens
from gemsift.language.marks import Marks
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import Tokens, tokenize

# Why a document with no term of the chosen parts of speech has no group.
_NONE_WANTED = REASONS.index("no words")


@dataclass(frozen=True, eq=False)
class Documents:
    """Distinct documents, ready to be represented.

    Attributes:
        reasons: (documents,) 0 for a usable document, else its place in `answers.REASONS`.
        trimmed: (documents,) words removed as boilerplate.
        vectors: The caller's own vectors, if any.
        marks: What a spaCy model said of the tokens, if one was used.
        narrowed: Whether only some parts of speech were kept.
    """

    texts: Sequence[str]
    terms: Terms
    reasons: Ints
    trimmed: Ints
    vectors: Floats | None
    marks: Marks | None = None
    narrowed: bool = False

    def prose(self) -> list[str]:
        """The texts as a sentence encoder should see them: without addresses, handles or boilerplate."""
        if self.narrowed:
            return list(map(self.terms.tokens.text, range(len(self.texts))))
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
    grammar: Grammar | None = None

    def prepare(self, texts: Sequence[str], vectors: Floats | None) -> Documents:
        grammar = self.grammar if self.grammar and self.grammar.changes_terms else None
        return self.finish(texts, *_read(texts, tokenize(texts), self.analyzer, grammar), vectors)

    def prepare_terms(self, words: Sequence[str]) -> Documents:
        """Terms as documents. Alone they cannot be tagged, and one that has spaces is an entity."""
        tokens = lone_tokens(words) if self.grammar and self.grammar.entities else tokenize(words)
        return self.finish(words, self.analyzer.terms(tokens), None, None)

    def finish(
        self, texts: Sequence[str], terms: Terms, marks: Marks | None, vectors: Floats | None
    ) -> Documents:
        kept = terms
        if len(self.boilerplate):
            own = outside_boilerplate(terms, self.boilerplate)
            kept, marks = terms.keep(own), marks and marks.without_lost_facts(terms.tokens, own).keep(own)
        trimmed = np.diff(terms.tokens.offsets - kept.tokens.offsets)
        why = reasons(texts, kept, self.analyzer.languages)
        if not (marks and self.grammar and self.grammar.pos):
            return Documents(texts, kept, why, trimmed, vectors, marks)
        kept = kept.keep(marks.wanted)
        why[(why == 0) & (kept.per_document((kept.form_terms >= 0) & ~kept.numbers) == 0)] = _NONE_WANTED
        return Documents(texts, kept, why, trimmed, vectors, marks.keep(marks.wanted), narrowed=True)


def learn_preparation(
    texts: Sequence[str],
    vectors: Floats | None,
    language: str | None,
    stop_words: frozenset[str] | None,
    stemmer: str,
    grammar: Grammar | None,
) -> tuple[Preparation, Documents]:
    """Learn the languages and the boilerplate of a sample in random order, and prepare it."""
    tokens = tokenize(texts)
    analyzer = Analyzer((language,) if language else detect_languages(tokens), stop_words, stemmer)
    grammar = grammar and grammar.settled(analyzer.languages[0])
    terms, marks = _read(texts, tokens, analyzer, grammar)
    preparation = Preparation(analyzer, find_boilerplate(terms), grammar)
    return preparation, preparation.finish(texts, terms, marks, vectors)


def _read(
    texts: Sequence[str], tokens: Tokens, analyzer: Analyzer, grammar: Grammar | None
) -> tuple[Terms, Marks | None]:
    """The model is that of the main language, so documents in any other keep their words as they are."""
    if grammar is None:
        return analyzer.terms(tokens), None
    tokens, marks = grammar.mark(texts, tokens, document_languages(tokens, analyzer.languages) == 0)
    return analyzer.terms(tokens), marks
