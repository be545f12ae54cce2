"""Key phrases with no tagger: runs of words that are frequent, early, rare elsewhere and noun-like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.compute.hashing import scramble
from gemsift.describe.passages import Block, Passages, places_within
from gemsift.describe.words import CONTENT, LINK, NEGATION, PARTICLE, SKIPPED, Words
from gemsift.features.corpus import gather_corpus
from gemsift.language.lexicons import lexicon
from gemsift.language.scanner import GAP_BREAK, GAP_NONE
from gemsift.language.terms import Analyzer

_LONGEST = 4
# A phrase whose uses continue in the same way this often is only a part: "Time" of "Time Warner".
_FRAGMENT_SHARE = 0.6
# A use at a text's very start counts twice, and the extra has halved by this word.
_OPENING = 25
# Words that met only once may have met by chance, so their phrase gets this much of its score.
_UNREPEATED = 0.7
# Candidates looked at for each phrase wanted, since some repeat a better one.
_TRIED = 5
# English endings that few nouns have.
_NOT_NOUNS = ("ed", "ly")


@dataclass(frozen=True, eq=False)
class _Candidates:
    """Distinct phrases of each unit: where one use starts, their tokens, their score and their uses."""

    starts: Ints
    lengths: Ints
    scores: Floats
    uses: Ints


def key_phrases(texts: Sequence[str], count: int = 5, language: str | None = None) -> list[list[str]]:
    """Up to `count` phrases of each text, the best first, in its own words.

    The other texts show which words are rare and which are nouns. Their order makes no difference.

    Args:
        language: An ISO 639-1 code. Detected when left out.
    """
    if not len(texts):
        return []
    corpus = gather_corpus(texts, np.ones(len(texts), bool), None, 0)
    analyzer, size = Analyzer((lexicon(language).code,)) if language else None, len(corpus.texts)
    found = phrases_of(Passages.of(corpus.texts, np.arange(size), size, analyzer), count)
    return [list(found[place]) for place in corpus.places.tolist()]


def phrases_of(passages: Passages, count: int, offsets: Ints | None = None) -> list[list[str]]:
    """Each unit's key phrases.

    Args:
        offsets: (passages,) the words of its document that come before each passage.
    """
    found: list[list[str]] = [[] for _ in range(passages.count)]
    if not (count and passages.words.presence.nnz):
        return found
    nouns = _noun_likeness(passages)
    for block in passages.blocks():
        positions = places_within(block.holders)
        if offsets is not None:
            positions = positions + offsets[block.passages][block.holders]
        _choose(passages.words, block, _candidates(passages, block, positions, nouns), count, found)
    return found


def _noun_likeness(passages: Passages) -> Floats:
    """(words,) from 0 to 1, by the company that each form keeps in all the texts.

    A noun ends a phrase that a determiner or a link opens, or has a capital inside a sentence. A verb
    comes before a determiner, and a verb or an adjective after an auxiliary.
    """
    words, terms = passages.words, passages.words.terms
    forms, joined = terms.form_ids, terms.tokens.gaps != GAP_BREAK
    kinds, determiners = words.kinds[forms], words.determiners[forms]
    content = kinds == CONTENT
    opened = np.roll(determiners | (kinds == LINK), 1) & joined
    opened |= np.roll(opened & content, 1) & joined
    capitals = np.array([word[0].isupper() for word in terms.tokens.words])
    noun = (opened & ~np.roll(content & joined, -1)) | (capitals[terms.tokens.ids] & joined)
    verb = np.roll(determiners & joined, -1) | (np.roll((kinds == SKIPPED) & ~determiners, 1) & joined)
    uses, nouns, verbs = (
        np.bincount(forms[own], minlength=len(terms.forms)) for own in (content, noun, verb)
    )
    likeness = (nouns + 1) / (nouns + verbs + 0.2 * uses + 2)
    if "en" in passages.languages:
        likeness[
            [len(form) > 4 and form.endswith(_NOT_NOUNS) and form[-3] != "e" for form in terms.forms]
        ] *= 0.4
    return likeness[terms.word_forms]


def _candidates(passages: Passages, block: Block, positions: Ints, nouns: Floats) -> _Candidates:
    terms = passages.words.terms
    forms, gaps = terms.form_ids[block.tokens], terms.tokens.gaps[block.tokens]
    kinds, stems = passages.words.kinds[forms], terms.form_terms[forms]
    content, inner = kinds == CONTENT, np.isin(kinds, (CONTENT, LINK, PARTICLE, NEGATION))
    rarities = np.append(0, np.cumsum(np.where(content, passages.rarities[stems], 0)))
    others = offsets_of(~content)
    nouns, counted = nouns[terms.tokens.ids[block.tokens]], 1 + _OPENING / (_OPENING + positions)
    # Whether each token continues a phrase, and whether it is the later part of a compound: "e-mail".
    goes_on = np.append(inner & (gaps != GAP_BREAK), False)
    bound = np.append((gaps > GAP_NONE) & (gaps != ord(" ")), False)
    letters = np.append(0, np.cumsum(np.fromiter(map(len, terms.forms), int, len(terms.forms))[forms]))
    marks = np.where(content, stems, -1 - forms).astype(np.uint64)

    starts = np.flatnonzero(content)
    keys = scramble(block.owners[block.holders[starts]].astype(np.uint64))
    parts: list[tuple[Ints, Ints, Floats, Ints]] = []
    shorter: tuple[Ints, Ints] | None = None
    for length in range(1, _LONGEST + 1):
        keys = scramble(keys + marks[starts + length - 1])
        phrases, firsts, uses = _number(keys, gaps[starts] == GAP_BREAK)
        first, last = starts[firsts], starts[firsts] + length - 1
        plain = others[last + 1] == others[first]
        whole = (content[last] | (kinds[last] == PARTICLE)) & ~bound[first] & ~bound[last + 1]
        whole &= (uses > 1) | (plain & (length < _LONGEST))
        scores = np.bincount(phrases, counted[starts]) * (rarities[last + 1] - rarities[first]) / length**0.3
        scores *= nouns[last] * np.where(
            uses > 1, 1, _UNREPEATED * nouns[first] ** 0.5 if length > 1 else 0.7
        )
        scores *= whole * (letters[last + 1] - letters[first] > 1)
        if shorter is not None:
            _drop_fragments(parts[-1][2], *shorter, first, uses, whole)
        parts.append((first, np.full(len(first), length), scores, uses))
        phrase_at = np.full(len(content) + 1, -1)
        phrase_at[starts] = phrases
        shorter, longer = (phrase_at, uses), goes_on[starts + length]
        starts, keys = starts[longer], keys[longer]
    return _Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _number(keys: Ints, initial: Flags) -> tuple[Ints, Ints, Ints]:
    """Each use's phrase, each phrase's use to show, and its count. A sentence's capital is shown last."""
    order = np.argsort(initial, kind="stable")
    _, firsts, inverse, uses = np.unique(
        keys[order], return_index=True, return_inverse=True, return_counts=True
    )
    phrases = np.empty(len(keys), np.int64)
    phrases[order] = inverse
    return phrases, order[firsts], uses


def _drop_fragments(
    scores: Floats, phrase_at: Ints, own_uses: Ints, starts: Ints, uses: Ints, whole: Flags
) -> None:
    """Zero the scores of phrases that mostly lie inside a repeated one that is a word longer."""
    for shift in (0, 1):
        inside = phrase_at[starts + shift]
        kept = np.flatnonzero(whole & (uses > 1) & (inside >= 0))
        scores[inside[kept][uses[kept] >= _FRAGMENT_SHARE * own_uses[inside[kept]]]] = 0


def _choose(words: Words, block: Block, candidates: _Candidates, count: int, found: list[list[str]]) -> None:
    """Add each unit's best phrases to `found`. Only a repeated one may share terms with those before it."""
    kept = np.flatnonzero(candidates.scores > 0)
    units = block.owners[block.holders[candidates.starts[kept]]] + block.units.start
    order = np.lexsort((candidates.starts[kept], -candidates.scores[kept].astype(np.float32), units))
    order = order[places_within(units[order]) < _TRIED * count]
    kept, tokens = kept[order], words.terms.tokens
    starts, lengths = candidates.starts[kept], candidates.lengths[kept]
    shareable = np.where(candidates.uses[kept] > 1, lengths // 2, 0)
    stems = words.terms.form_terms[words.terms.form_ids[block.tokens]].tolist()
    ids, gaps, written = tokens.ids[block.tokens].tolist(), tokens.gaps[block.tokens].tolist(), tokens.words
    said: set[int] = set()
    columns = (column.tolist() for column in (units[order], starts, starts + lengths, shareable))
    for unit, start, end, most in zip(*columns, strict=True):
        phrases = found[unit]
        if not phrases:
            said.clear()
        shared = said.intersection(stems[start:end])
        if len(phrases) < count and len(shared) <= most and not shared.issuperset(stems[start:end]):
            said.update(stems[start:end])
            said.discard(-1)
            phrase = written[ids[start]]
            for at in range(start + 1, end):
                phrase += written[ids[at]] if gaps[at] == GAP_NONE else chr(gaps[at]) + written[ids[at]]
            phrases.append(phrase.removesuffix("'s").removesuffix("’s"))
