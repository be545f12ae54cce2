"""From words as written to terms: folded, without function words, and stemmed."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from gemsift.compute.arrays import Flags, Ints, offsets_of, sums_of
from gemsift.compute.hashing import scramble
from gemsift.language.detection import document_languages
from gemsift.language.lexicons import fold, lexicon, strip_clitics
from gemsift.language.numbering import number_lines, rank_lines, split_lines
from gemsift.language.stemmers import SNOWBALL, check_stemmer, stem_lines
from gemsift.language.tokens import Tokens

# Three digits or more, or digits and no letter.
_NUMBER = re.compile(r"(?:\D*\d){3}|[\d\W]+$")


@dataclass(frozen=True, eq=False)
class Terms:
    """Documents' tokens, read as terms. A form is a folded word of one language.

    Attributes:
        word_forms: (words,) the form of each of the tokens' distinct words.
        form_terms: (forms,) each form's place in `stems`, or -1 for a function word.
        form_languages: (forms,) each form's place in the analyzer's languages.
        stem_lines: The distinct terms, sorted so that their numbers do not depend on the documents' order.
    """

    tokens: Tokens
    word_forms: Ints
    form_lines: bytes
    form_terms: Ints
    form_languages: Ints
    stem_lines: bytes
    language_count: int

    @cached_property
    def forms(self) -> list[str]:
        return split_lines(self.form_lines)

    @cached_property
    def stems(self) -> list[str]:
        return split_lines(self.stem_lines)

    @property
    def stem_count(self) -> int:
        return int(self.form_terms.max(initial=-1)) + 1

    @cached_property
    def form_ids(self) -> Ints:
        """(tokens,) each token's form."""
        return self.word_forms.take(self.tokens.ids)

    @cached_property
    def form_hashes(self) -> Ints:
        """(forms,) uint64 values that depend on a form's letters alone."""
        return scramble(np.fromiter(map(zlib.crc32, map(str.encode, self.forms)), np.uint64, len(self.forms)))

    @cached_property
    def numbers(self) -> Flags:
        """(forms,) whether a form is a number or a code such as A1042, as against 4K or mp3."""
        return np.array([not form.isalpha() and bool(_NUMBER.match(form)) for form in self.forms], bool)

    @cached_property
    def languages(self) -> Ints:
        """(documents,) each document's place in the analyzer's languages."""
        languages, filled = np.zeros(len(self.tokens), np.int64), np.diff(self.tokens.offsets) > 0
        languages[filled] = self.form_languages[self.form_ids[self.tokens.offsets[:-1][filled]]]
        return languages

    def keep(self, kept: Flags) -> Terms:
        """Only the flagged tokens."""
        return self._with(self.tokens.keep(kept))

    def first(self, count: int) -> Terms:
        """Only the first documents."""
        return self._with(self.tokens.first(count))

    def _with(self, tokens: Tokens) -> Terms:
        fewer = replace(self, tokens=tokens)
        # The forms are the same, so what was worked out about them still holds.
        vars(fewer).update(forms=self.forms, form_hashes=self.form_hashes, numbers=self.numbers)
        return fewer

    def per_document(self, form_values: Flags | Ints) -> Ints:
        """(documents,) the sum of a value over each document's tokens. Unsigned sums wrap around."""
        return sums_of(form_values.take(self.form_ids), self.tokens.offsets)


@dataclass(frozen=True)
class Analyzer:
    """The rules that turn words into terms. Each document is read in one of `languages`.

    Attributes:
        stop_words: The words to drop, or None for each language's function words.
        stemmer: One of `stemmers.STEMMERS`.
    """

    languages: tuple[str, ...]
    stop_words: frozenset[str] | None = None
    stemmer: str = SNOWBALL

    def __post_init__(self) -> None:
        for code in self.languages:
            check_stemmer(self.stemmer, lexicon(code))

    def as_json(self) -> dict[str, Any]:
        stop_words = None if self.stop_words is None else sorted(self.stop_words)
        return {"languages": list(self.languages), "stop_words": stop_words, "stemmer": self.stemmer}

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> Analyzer:
        """The reverse of `as_json`; other keys are ignored. Raises ValueError on anything else."""
        languages, stop_words = saved.get("languages"), saved.get("stop_words")
        if not (languages and _is_words(languages) and (stop_words is None or _is_words(stop_words))):
            raise ValueError("its languages or stop words are not lists of words")
        return Analyzer(
            tuple(lexicon(code).code for code in languages),
            None if stop_words is None else frozenset(stop_words),
            str(saved.get("stemmer", SNOWBALL)),
        )

    def terms(self, tokens: Tokens) -> Terms:
        tokens, words = self._by_language(tokens)
        numbers, forms, stems = zip(*map(self._read, words, self.languages, strict=True), strict=True)
        sizes = [len(own) for own in stems]
        word_forms = [own + int(first) for own, first in zip(numbers, offsets_of(sizes), strict=False)]
        # The empty stem of the dropped words sorts first, and so becomes -1.
        ranked = rank_lines(b"\n".join([b"", *chain(*stems), b""]))
        languages = np.repeat(np.arange(len(sizes)), sizes)
        return Terms(
            tokens,
            np.concatenate(word_forms),
            b"".join(forms),
            ranked.ids[1:] - 1,
            languages,
            ranked.lines[1:],
            len(sizes),
        )

    def _by_language(self, tokens: Tokens) -> tuple[Tokens, list[str]]:
        """The tokens renumbered so that no two languages share a word, and each language's words."""
        if len(self.languages) == 1:
            return tokens, [tokens.lines]
        languages = document_languages(tokens, self.languages)[tokens.documents]
        used, ids = np.unique(languages * len(tokens.words) + tokens.ids, return_inverse=True)
        owners, words = np.divmod(used, max(len(tokens.words), 1))
        lines = [
            "".join(f"{tokens.words[word]}\n" for word in words[owners == at].tolist())
            for at in range(len(self.languages))
        ]
        return replace(tokens, ids=ids.astype(np.int32), lines="".join(lines), counts=np.bincount(ids)), lines

    def _read(self, words: str, code: str) -> tuple[Ints, bytes, list[bytes]]:
        """Each word's form, the forms as lines, and their stems, with an empty one for a dropped word."""
        language = lexicon(code)
        forms = number_lines(strip_clitics(fold(words, code), language).encode())
        stems = stem_lines(forms.lines, language, self.stemmer)
        dropped = language.function_words if self.stop_words is None else self.stop_words
        listed = fold("\n".join([*dropped, ""]), code).encode(errors="replace")
        places = number_lines(forms.lines + listed).ids[len(stems) :]
        for form in places[places < len(stems)].tolist():
            stems[form] = b""
        return forms.ids, forms.lines, stems


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)
