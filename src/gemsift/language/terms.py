"""From words as written to terms: folded, without function words, and stemmed."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import Stemmer

from gemsift.compute.arrays import Flags, Ints
from gemsift.compute.hashing import scramble
from gemsift.language.detection import document_languages
from gemsift.language.lexicons import fold, lexicon, strip_clitics
from gemsift.language.scanner import number_lines
from gemsift.language.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Terms:
    """Documents' tokens, read as terms. A form is a folded word of one language.

    Attributes:
        form_ids: (tokens,) each token's place in `forms`.
        form_terms: (forms,) each form's place in `stems`, or -1 for a function word.
        form_languages: (forms,) each form's place in the analyzer's languages.
        stems: The distinct terms, sorted, so that their numbers do not depend on the documents' order.
    """

    tokens: Tokens
    form_ids: Ints
    forms: list[str]
    form_terms: Ints
    form_languages: Ints
    stems: list[str]

    @cached_property
    def ids(self) -> Ints:
        """(tokens,) each token's term, or -1. A dropped word leaves a gap, so no phrase spans it."""
        return self.form_terms.take(self.form_ids)

    @cached_property
    def form_hashes(self) -> Ints:
        """(forms,) uint64 values that depend on a form's letters alone."""
        return scramble(np.fromiter(map(zlib.crc32, map(str.encode, self.forms)), np.uint64, len(self.forms)))

    @cached_property
    def numbers(self) -> Flags:
        """(forms,) whether a form is a number or a code such as A1042, as against 4K or mp3."""
        return np.array([not form.isalpha() and _is_number(form) for form in self.forms], bool)

    def keep(self, kept: Flags) -> "Terms":
        """Only the flagged tokens."""
        return replace(self, tokens=self.tokens.keep(kept), form_ids=self.form_ids[kept])

    def per_document(self, form_values: Flags | Ints) -> Ints:
        """(documents,) the sum of a value over each document's tokens. Unsigned sums wrap around."""
        sums = np.zeros(len(self.form_ids) + 1, np.uint64 if form_values.dtype == np.uint64 else np.int64)
        np.cumsum(form_values.take(self.form_ids), out=sums[1:])
        return np.diff(sums[self.tokens.offsets])


@dataclass(frozen=True)
class Analyzer:
    """The rules that turn words into terms. Each document is read in one of `languages`.

    Attributes:
        stop_words: The words to drop, or None for each language's function words.
    """

    languages: tuple[str, ...]
    stop_words: frozenset[str] | None = None
    stem: bool = True

    def terms(self, tokens: Tokens) -> Terms:
        ids, lines = self._by_language(tokens)
        folded = [
            strip_clitics(fold(words, code), lexicon(code))
            for words, code in zip(lines, self.languages, strict=True)
        ]
        word_forms, forms, stems, languages = [], [], [], []
        for at, words in enumerate(folded):
            numbers, distinct = number_lines(words.encode())
            word_forms.append(numbers + len(forms))
            own = distinct.decode().split("\n")[:-1]
            forms += own
            stems += self._stems(own, distinct.decode(), self.languages[at])
            languages.append(np.full(len(own), at))
        form_terms, stems = _rank(stems)
        return Terms(
            tokens, np.concatenate(word_forms).take(ids), forms, form_terms, np.concatenate(languages), stems
        )

    def _by_language(self, tokens: Tokens) -> tuple[Ints, list[str]]:
        """The tokens renumbered so that no two languages share a word, and each language's words."""
        if len(self.languages) == 1:
            return tokens.ids, [tokens.lines]
        languages = document_languages(tokens, self.languages)[tokens.documents]
        used, ids = np.unique(languages * len(tokens.words) + tokens.ids, return_inverse=True)
        owners, words = np.divmod(used, max(len(tokens.words), 1))
        return ids, [
            "".join(f"{tokens.words[word]}\n" for word in words[owners == at].tolist())
            for at in range(len(self.languages))
        ]

    def _stems(self, forms: list[str], lines: str, code: str) -> list[str]:
        """Each form's stem, or "" for a dropped word. Wi-Fi and wifi share a stem."""
        language = lexicon(code)
        dropped = language.function_words
        if self.stop_words is not None:
            dropped = frozenset(fold("\n".join(self.stop_words), code).split("\n"))
        stems = lines.replace("-", "").replace("'", "").split("\n")[:-1]
        if self.stem and language.stemmer:
            stems = Stemmer.Stemmer(language.stemmer, 0).stemWords(stems)
        return ["" if form in dropped else stem or form for form, stem in zip(forms, stems, strict=True)]


def _rank(stems: list[str]) -> tuple[Ints, list[str]]:
    """Each stem's place among the sorted distinct ones, with -1 for the empty stem."""
    numbers, lines = number_lines("\n".join(["", *stems, ""]).encode())
    distinct = lines.decode().split("\n")[:-1]
    order = sorted(range(len(distinct)), key=distinct.__getitem__)
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(-1, len(order) - 1)
    return places[numbers[1:]], [distinct[at] for at in order[1:]]


def _is_number(form: str) -> bool:
    digits = sum(map(str.isdigit, form))
    return digits > 2 or (digits > 0 and not any(map(str.isalpha, form)))
