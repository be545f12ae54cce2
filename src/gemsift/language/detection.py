"""Which languages a collection is written in, judged by their function words and scripts."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np

from gemsift.compute.arrays import Ints
from gemsift.compute.jit import kernel
from gemsift.language.lexicons import UNDETERMINED, fold, language_codes, lexicon
from gemsift.language.numbering import pick_lines
from gemsift.language.tokens import Tokens

# Function words are a third or more of prose. Below this share they are accidents ("com", "de").
_LEAST_SHARE = 0.12
# A further language must lead the main one by two function words, in this share of the documents.
LEAD, _LEAST_DOCUMENTS = 2, 0.01
# Function words are a language's commonest, so rarer words need not be looked up.
_WORDS_READ = 1000
# This many words settle the language of a document.
_OPENING = 60
# The language assumed for a script that several languages share, when no function word decides.
USUAL = ("en", "zh", "ru", "ar", "hi")


@dataclass(frozen=True, eq=False)
class _Hits:
    """The function words in each document's opening.

    Attributes:
        counts: (documents, languages)
        leaders: (documents, 3) the first language with the most, that number, and how many others tie.
    """

    counts: Ints
    leaders: Ints


def detect_languages(tokens: Tokens) -> tuple[str, ...]:
    """The codes of the collection's languages, the main one first."""
    codes, counts = language_codes(), tokens.counts
    floor = np.partition(counts, -_WORDS_READ)[-_WORDS_READ] if len(counts) > _WORDS_READ else 1
    common = np.flatnonzero(counts >= floor)
    words, listed, bits = look_up(tokens, common, codes)
    totals = counts[listed] @ bits
    # "Car" and "die" are English words too, so in plain letters one function word proves nothing.
    totals[1:] *= (bits[:, 1:].sum(axis=0) > 1) | (not "".join(words).isascii())
    if totals.max() < max(1, _LEAST_SHARE * len(tokens.ids)):
        return (_by_script(words, counts[common], totals),)
    hits = count_hits(tokens, listed, bits)
    leaders, most, ties = hits.leaders.T
    # Each document votes, so that words which two languages share do not decide.
    main = int(np.lexsort((-totals, -np.bincount(leaders[ties == 0], minlength=len(codes))))[0])
    enough = np.maximum(hits.counts[:, main] + LEAD, _LEAST_SHARE * np.diff(tokens.offsets).clip(0, _OPENING))
    won = np.bincount(leaders[most >= enough], minlength=len(codes))
    further = [
        at for at in np.argsort(-won, kind="stable").tolist() if won[at] > _LEAST_DOCUMENTS * len(tokens)
    ]
    return tuple(codes[at] for at in [main, *further])


def document_languages(tokens: Tokens, codes: tuple[str, ...]) -> Ints:
    """Each document's place in `codes`: the language with most function words in it, or the first."""
    _, listed, bits = look_up(tokens, np.arange(len(tokens.counts)), codes)
    return count_hits(tokens, listed, bits).leaders[:, 0].astype(np.int64)


@cache
def _function_words(codes: tuple[str, ...]) -> dict[str, int]:
    """Each function word, with a bit set for each language that has it."""
    masks: dict[str, int] = {}
    for bit, code in enumerate(codes):
        for word in lexicon(code).function_words | lexicon(code).negations:
            masks[word] = masks.get(word, 0) | 1 << bit
    return masks


def look_up(tokens: Tokens, ids: Ints, codes: tuple[str, ...]) -> tuple[list[str], Ints, Ints]:
    """Those words folded, the ones that are function words, and for each of these a 1 for its languages."""
    words = fold(pick_lines(tokens.lines.encode(), ids).decode(), UNDETERMINED).split("\n")[:-1]
    masks = np.fromiter(map(_function_words(codes).get, words, repeat(0)), np.int64, len(ids))
    return words, ids[masks > 0], (masks[masks > 0, None] >> np.arange(len(codes)) & 1).astype(np.int8)


def count_hits(tokens: Tokens, listed: Ints, bits: Ints) -> _Hits:
    hits = _Hits(np.zeros((len(tokens), bits.shape[1]), np.int8), np.zeros((len(tokens), 3), np.int8))
    rows = np.full(len(tokens.counts), -1, np.int32)
    rows[listed] = np.arange(len(listed))
    _count_hits(tokens.ids, tokens.offsets, rows, bits, hits.counts, hits.leaders)
    return hits


def _by_script(words: Sequence[str], counts: Ints, totals: Ints) -> str:
    """The likeliest language of the commonest script, for headlines and keywords."""
    if "".join(words).isascii():
        return "en"
    scripts: Counter[str] = Counter()
    for word, count in zip(words, counts.tolist(), strict=True):
        if word[:1].isalpha():
            scripts[script_of(word[0])] += count
    script = min(scripts, key=lambda name: (-scripts[name], name), default="LATIN")
    if script == "LATIN":
        return "en"
    ranks = {
        code: (totals[at], code in USUAL)
        for at, code in enumerate(language_codes())
        if script in {script_of(word[0]) for word in lexicon(code).function_words}
    }
    return max(ranks, key=ranks.__getitem__, default=UNDETERMINED)


@cache
def script_of(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


@kernel
def _count_hits(ids: Ints, offsets: Ints, rows: Ints, bits: Ints, counts: Ints, leaders: Ints) -> None:
    """Fill `_Hits`, given each word's row of `bits` or -1."""
    for document in range(len(offsets) - 1):
        own = counts[document]
        for token in range(offsets[document], min(offsets[document + 1], offsets[document] + _OPENING)):
            if rows[ids[token]] >= 0:
                word = bits[rows[ids[token]]]
                for language in range(len(own)):
                    own[language] += word[language]
        most, best, ties = own[0], 0, -1
        for language in range(len(own)):
            most = max(most, own[language])
        for language in range(len(own)):
            ties += own[language] == most
        while own[best] < most:
            best += 1
        leaders[document, 0], leaders[document, 1], leaders[document, 2] = best, most, ties
