"""What a spaCy model adds to the grouping of documents: parts of speech, entities and noun phrases."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from gemsift.compute.arrays import Flags, Ints, offsets_of
from gemsift.errors import InputError
from gemsift.language.cleaning import strip_markup
from gemsift.language.facts import Facts, read_facts
from gemsift.language.marks import MODIFIER, NOUN, PARTS_OF_SPEECH, Marks
from gemsift.language.numbering import number_lines
from gemsift.language.parsing import parse
from gemsift.language.pipelines import load_pipeline, model_for
from gemsift.language.scanner import GAP_BREAK
from gemsift.language.syntax import NOUNS, Sentence
from gemsift.language.tokens import Tokens

# A row of numbers for each word. _PHRASE and _ENTITY number its spans within the document, or are -1.
_START, _WANTED, _ROLE, _PHRASE, _SENTENCE, _ENTITY = range(6)
_UNREAD = (0, True, 0, -1, -1, -1)


@dataclass(frozen=True)
class Grammar:
    """The options that need a model.

    Attributes:
        pos: The parts of speech to keep; all of them if empty.
        model: A package's name or a folder, and `version` its version. `settled` fills in both.
    """

    pos: tuple[str, ...] = ()
    entities: bool = False
    noun_phrases: bool = False
    model: str | None = None
    version: str = ""

    @property
    def changes_terms(self) -> bool:
        return bool(self.pos or self.entities)

    def settled(self, language: str) -> Grammar:
        pipeline = load_pipeline(model_for(language, self.model))
        if self.noun_phrases and pipeline.nlp.vocab.get_noun_chunks is None:
            raise InputError(f"spaCy has no noun phrases for {pipeline.name}. Leave out --noun-phrases.")
        return replace(self, model=pipeline.name, version=pipeline.version)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> Grammar:
        if not set(saved["pos"]) <= set(PARTS_OF_SPEECH):
            raise ValueError("its parts of speech are unknown")
        flags = bool(saved["entities"]), bool(saved["noun_phrases"])
        return Grammar(tuple(saved["pos"]), *flags, str(saved["model"]), str(saved["version"]))

    def mark(self, texts: Sequence[str], tokens: Tokens, readable: Flags) -> tuple[Tokens, Marks]:
        """The texts' tokens, with each entity as one, and their marks. Only `readable` texts are parsed."""
        pipeline = load_pipeline(str(self.model))
        if pipeline.version != self.version:
            raise InputError(
                f"This model was fitted with {self.model} {self.version}, but {pipeline.version} is "
                "installed. Install that version, or fit again."
            )
        plain = [strip_markup(text) if flag else "" for text, flag in zip(texts, readable, strict=True)]
        table = np.empty((len(tokens.ids), len(_UNREAD)), np.int32)
        names: dict[int, str] = {}
        facts: list[list[Facts]] = []
        for row, sentences in enumerate(parse(plain, pipeline, entities=self.entities)):
            span = slice(*tokens.offsets[row : row + 2].tolist())
            words = [tokens.words[word] for word in tokens.ids[span].tolist()]
            table[span] = self._align(sentences, _find(words, plain[row]))
            names |= {span.start + at: name for at, name in _names(table[span], words, plain[row]).items()}
            facts.append(read_facts(sentences) if self.entities else [])
        return self._merge(tokens, table, names, facts)

    def _align(self, sentences: list[Sentence], starts: list[int]) -> Ints:
        """For each of gemsift's words, the row of the model's word in which it starts.

        A name of several words is a proper noun, whatever its words are.
        """
        rows: list[tuple[int, ...]] = [_UNREAD]
        for number, sentence in enumerate(sentences):
            phrases, roles = _noun_phrases(sentence)
            names = [name for name in sentence.names() if name.end - name.first > 1]
            owners = {at: name.first for name in names for at in range(name.first, name.end)}
            base = len(rows)
            for at, word in enumerate(sentence.words):
                pos = "PROPN" if at in owners else word.pos
                wanted = not self.pos or pos in self.pos
                role = NOUN if at in phrases and at in owners else roles.get(at, 0)
                phrase, entity = (base + own[at] if at in own else -1 for own in (phrases, owners))
                rows.append((sentence.start + word.start, wanted, role, phrase, number, entity))
        firsts = [row[_START] for row in rows]
        table = np.array(rows, np.int32)[[bisect_right(firsts, start) - 1 for start in starts]]
        table[:, _START] = starts
        return table

    def _merge(
        self, tokens: Tokens, table: Ints, names: dict[int, str], facts: list[list[Facts]]
    ) -> tuple[Tokens, Marks]:
        numbers = {word: number for number, word in enumerate(tokens.words)}
        ids = tokens.ids.copy()
        ids[list(names)] = [numbers.setdefault(name, len(numbers)) for name in names.values()]
        kept = ~_continues(table[:, _ENTITY], tokens.documents)
        lines = "".join(f"{word}\n" for word in numbers)
        counts = np.bincount(ids[kept], minlength=len(numbers))
        merged = Tokens(ids[kept], tokens.gaps[kept], offsets_of(kept)[tokens.offsets], lines, counts)
        table = table[kept]
        joined = _continues(table[:, _PHRASE], merged.documents) & (merged.gaps != GAP_BREAK)
        roles = table[:, _ROLE].astype(np.int8) if self.noun_phrases else None
        return merged, Marks(table[:, _WANTED] > 0, roles, joined, table[:, _SENTENCE], facts)


def lone_tokens(words: Sequence[str]) -> Tokens:
    """Each word, spaces and all, as a document of one token."""
    numbered = number_lines("".join(f"{word}\n" for word in words).encode())
    gaps, offsets = np.full(len(words), GAP_BREAK, np.uint8), np.arange(len(words) + 1)
    return Tokens(numbered.ids, gaps, offsets, numbered.lines.decode(), numbered.counts)


def _find(words: list[str], text: str) -> list[int]:
    """Where each word starts. They are slices of the text, in order."""
    starts, end = [], 0
    for word in words:
        start = text.find(word, end)
        starts.append(end if start < 0 else start)
        end = end if start < 0 else start + len(word)
    return starts


def _continues(spans: Ints, documents: Ints) -> Flags:
    """Whether each token lies in the same span as the one before it."""
    same = (spans[1:] >= 0) & (spans[1:] == spans[:-1]) & (documents[1:] == documents[:-1])
    return np.append(False, same)[: len(spans)]


def _names(table: Ints, words: list[str], text: str) -> dict[int, str]:
    """The entities of several words, as they are written, by their first word."""
    opens = np.flatnonzero(~_continues(table[:, _ENTITY], np.zeros(len(words), int))).tolist()
    return {
        first: " ".join(text[table[first, _START] : table[end - 1, _START] + len(words[end - 1])].split())
        for first, end in pairwise([*opens, len(words)])
        if end - first > 1
    }


def _noun_phrases(sentence: Sentence) -> tuple[dict[int, int], dict[int, int]]:
    """For each word in a noun phrase, that phrase's first word and the word's role.

    The model's phrases do not nest, so "proof" and "identity" are joined again across their "of".
    """
    words, phrases, roles = sentence.words, dict[int, int](), {}
    for first, end, _ in sentence.noun_phrases:
        opener = first
        if first - 2 in phrases and words[first - 1].lemma == "of" and words[first - 1].head == first - 2:
            opener = phrases[first - 1] = phrases[first - 2]
            roles[first - 1] = MODIFIER
        for at in range(first, end):
            # In French and Spanish, a phrase may end in its adjective.
            ends = words[at].pos in NOUNS or (at == end - 1 > first and words[at].pos == "ADJ")
            phrases[at], roles[at] = opener, NOUN if ends else MODIFIER
    return phrases, roles
