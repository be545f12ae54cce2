"""Texts made ready for grouping: split, stemmed, and free of boilerplate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.hashing import content_hashes, scramble
from gemsift.features.boilerplate import find_boilerplate, outside_boilerplate
from gemsift.features.keywords import forms_like
from gemsift.features.subject import find_subject
from gemsift.language.answers import NONE_WANTED, ONLY_IGNORED, reasons
from gemsift.language.cleaning import strip_markup
from gemsift.language.detection import detect_languages, document_languages
from gemsift.language.grammar import Grammar, lone_tokens
from gemsift.language.marks import Marks
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import Tokens, tokenize


@dataclass(frozen=True, eq=False)
class Documents:
    """Distinct documents, ready to be represented.

    Attributes:
        reasons: (documents,) 0 for a usable document, else its place in `answers.REASONS`.
        trimmed: (documents,) words removed as boilerplate.
        vectors: The caller's own vectors, if any.
        marks: What a spaCy model said of the tokens, if one was used.
        worded: The terms with the ignored words still in them, for keywords to be looked for in.
        narrowed: Whether only some parts of speech were kept.
    """

    texts: Sequence[str]
    terms: Terms
    reasons: Ints
    trimmed: Ints
    vectors: Floats | None
    marks: Marks | None
    worded: Terms
    narrowed: bool = False

    def prose(self) -> list[str]:
        """The texts as a sentence encoder should see them: without addresses, handles or removed words."""
        cut = (
            self.trimmed + np.diff(self.worded.tokens.offsets - self.terms.tokens.offsets) > 0
        ) | self.narrowed
        return [
            self.terms.tokens.text(row) if own or "@" in text or "://" in text else strip_markup(text)
            for row, (text, own) in enumerate(zip(self.texts, cut.tolist(), strict=True))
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
class Wording:
    """The options that decide how words are read.

    Attributes:
        stop_words: In place of the function words.
        banned: Further words to ignore, and `kept` words that must not be taken for the subject's name.
    """

    language: str | None = None
    stop_words: frozenset[str] | None = None
    stemmer: str = "snowball"
    grammar: Grammar | None = None
    banned: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Preparation:
    """The rules, learned from a sample, that make any texts into `Documents`.

    Attributes:
        subject: The forms that only name the collection's subject. They and the `banned` words are ignored.
        sentences: Whether the texts are sentences, of which one may be all boilerplate.
    """

    analyzer: Analyzer
    boilerplate: Ints
    grammar: Grammar | None = None
    subject: frozenset[str] = frozenset()
    banned: tuple[str, ...] = ()
    sentences: bool = False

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
        worded = terms
        if len(self.boilerplate):
            own = outside_boilerplate(terms, self.boilerplate, not self.sentences)
            worded, marks = terms.keep(own), marks and marks.without_lost_facts(terms.tokens, own).keep(own)
        trimmed = np.diff(terms.tokens.offsets - worded.tokens.offsets)
        kept, why = worded, reasons(texts, worded, self.analyzer.languages)
        why[(trimmed > 0) & (np.diff(worded.tokens.offsets) == 0)] = ONLY_IGNORED
        narrowed = bool(marks and self.grammar and self.grammar.pos)
        if marks and narrowed:
            kept, marks = kept.keep(marks.wanted), marks.keep(marks.wanted)
            why[(why == 0) & _is_void(kept)] = NONE_WANTED
        if self.subject or self.banned:
            own = ~self._ignored(kept)[kept.form_ids]
            kept, marks = kept.keep(own), marks and marks.keep(own)
            why[(why == 0) & _is_void(kept)] = ONLY_IGNORED
        return Documents(texts, kept, why, trimmed, vectors, marks, worded, narrowed)

    def _ignored(self, terms: Terms) -> Flags:
        """(forms,)"""
        named = np.array([form in self.subject for form in terms.forms], bool)
        return named | forms_like(terms, self.analyzer, self.banned)


def learn_preparation(
    texts: Sequence[str], vectors: Floats | None, wording: Wording, records: Sequence[str] | None = None
) -> tuple[Preparation, Documents]:
    """Learn the languages, boilerplate and subject of a sample in random order, and prepare it.

    If the texts are sentences, boilerplate and subject show only in a sample of their whole `records`.
    """
    tokens = tokenize(texts)
    languages = (wording.language,) if wording.language else detect_languages(tokens)
    analyzer = Analyzer(languages, wording.stop_words, wording.stemmer)
    grammar = wording.grammar and wording.grammar.settled(languages[0])
    terms, marks = _read(texts, tokens, analyzer, grammar)
    whole = terms if records is None else analyzer.terms(tokenize(records))
    subject = find_subject(whole, languages) & ~forms_like(whole, analyzer, wording.kept)
    names = frozenset(whole.forms[form] for form in np.flatnonzero(subject).tolist())
    preparation = Preparation(
        analyzer, find_boilerplate(whole), grammar, names, wording.banned, records is not None
    )
    return preparation, preparation.finish(texts, terms, marks, vectors)


def _is_void(terms: Terms) -> Flags:
    return terms.per_document((terms.form_terms >= 0) & ~terms.numbers) == 0


def _read(
    texts: Sequence[str], tokens: Tokens, analyzer: Analyzer, grammar: Grammar | None
) -> tuple[Terms, Marks | None]:
    """The model is that of the main language, so documents in any other keep their words as they are."""
    if grammar is None:
        return analyzer.terms(tokens), None
    tokens, marks = grammar.mark(texts, tokens, document_languages(tokens, analyzer.languages) == 0)
    return analyzer.terms(tokens), marks
