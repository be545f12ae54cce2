"""Which languages a collection is written in, judged by their function words and scripts."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.language.lexicons import UNDETERMINED, fold, language_codes, lexicon
from gemsift.language.tokens import Tokens

# Function words are a third or more of prose. Below this share they are accidents ("com", "de").
_LEAST_SHARE = 0.12
# A further language must lead the main one by two function words, in this share of the documents.
_LEAD, _LEAST_DOCUMENTS = 2, 0.01
# Function words are a language's commonest, so rarer words need not be looked up.
_WORDS_READ = 3000
# This many words settle the language of a document.
_OPENING = 60
# The language assumed for a script that several languages share, when no function word decides.
_USUAL = ("en", "zh", "ru", "ar", "hi")


def detect_languages(tokens: Tokens) -> tuple[str, ...]:
    """The codes of the collection's languages, the main one first."""
    codes = language_codes()
    counts = np.bincount(tokens.ids)
    floor = np.partition(counts, -_WORDS_READ)[-_WORDS_READ] if len(counts) > _WORDS_READ else 0
    common = np.flatnonzero(counts > floor)
    words = fold("\n".join([tokens.words[word] for word in common.tolist()]), UNDETERMINED).split("\n")
    masks = np.zeros(len(counts), np.int64)
    masks[common] = _masks(words, codes)[: len(common)]
    hits = _hits(tokens, masks, codes)
    totals, lengths = hits.sum(axis=0), np.minimum(np.diff(tokens.offsets), _OPENING)
    # Each document votes, so that words which two languages share do not decide. Ties go by the totals.
    order = np.argsort(-totals, kind="stable")
    votes = np.bincount(hits[:, order].argmax(axis=1), hits.any(axis=1), len(codes))
    main = int(order[votes.argmax()])
    if totals[main] < max(1, _LEAST_SHARE * lengths.sum()):
        return (_by_script(words, counts[common], totals),)
    leads = (hits.max(axis=1) >= hits[:, main] + _LEAD) & (hits.max(axis=1) >= _LEAST_SHARE * lengths)
    won = np.bincount(hits[leads].argmax(axis=1), minlength=len(codes))
    further = [at for at in np.argsort(-won, kind="stable") if won[at] > _LEAST_DOCUMENTS * len(tokens)]
    return tuple(codes[at] for at in [main, *further])


def document_languages(tokens: Tokens, codes: tuple[str, ...]) -> Ints:
    """Each document's place in `codes`: the language with most function words in it, or the first."""
    masks = _masks(fold(tokens.lines, UNDETERMINED).split("\n"), codes)
    return _hits(tokens, masks, codes).argmax(axis=1)


@cache
def _function_words(codes: tuple[str, ...]) -> dict[str, int]:
    """Each function word, with a bit set for each language that has it."""
    masks: dict[str, int] = {}
    for bit, code in enumerate(codes):
        for word in lexicon(code).function_words | lexicon(code).negations:
            masks[word] = masks.get(word, 0) | 1 << bit
    return masks


def _masks(words: Sequence[str], codes: tuple[str, ...]) -> Ints:
    known = _function_words(codes)
    return np.array([known.get(word, 0) for word in words], np.int64)


def _hits(tokens: Tokens, masks: Ints, codes: tuple[str, ...]) -> Ints:
    hits = np.zeros((len(tokens), len(codes)), np.int32)
    bits = (masks[masks > 0, None] >> np.arange(len(codes)) & 1).astype(np.int32)
    rows = np.cumsum(masks > 0) * (masks > 0)
    _add_rows(tokens.ids, tokens.offsets, rows, np.vstack([np.zeros((1, len(codes)), np.int32), bits]), hits)
    return hits


def _by_script(words: Sequence[str], counts: Ints, totals: Floats | Ints) -> str:
    """The likeliest language of the commonest script, for headlines and keywords."""
    scripts: Counter[str] = Counter()
    for word, count in zip(words, counts.tolist(), strict=False):
        if word[:1].isalpha():
            scripts[_script(word)] += count
    script = min(scripts, key=lambda name: (-scripts[name], name), default="LATIN")
    if script == "LATIN":
        return "en"
    ranks = {
        code: (totals[at], code in _USUAL)
        for at, code in enumerate(language_codes())
        if script in map(_script, lexicon(code).function_words)
    }
    return max(ranks, key=ranks.__getitem__, default=UNDETERMINED)


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


@kernel
def _add_rows(ids: Ints, offsets: Ints, rows: Ints, table: Ints, sums: Ints) -> None:
    """Add to each document's sums the table row of each of its opening words."""
    for document in range(len(offsets) - 1):
        for token in range(offsets[document], min(offsets[document + 1], offsets[document] + _OPENING)):
            row = rows[ids[token]]
            for column in range(table.shape[1]):
                sums[document, column] += table[row, column]
