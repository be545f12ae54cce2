"""The phrases that could name each group: runs of its top terms, as its documents write them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Ints, members_of, offsets_of
from gemsift.compute.hashing import scramble
from gemsift.describe.terms import TopTerms
from gemsift.describe.words import BLOCKED, LINK, NEGATION, PARTICLE, Words
from gemsift.language.scanner import GAP_BREAK, GAP_NONE

# Documents read for each group, and words read from each: a subject shows early.
_DOCUMENTS, _OPENING = 250, 150
_LONGEST = 4
# Function words that may lie between two words of a phrase: "payment has been declined".
_MOST_BETWEEN = 2
# A phrase that continues in the same way this often is only part of one: "prime".
_FRAGMENT_SHARE = 0.7
_LEAST_SHARE = 0.03
_CANDIDATES = 40
#: Stands for any negation among a phrase's stems.
NOT = -1


@dataclass(frozen=True, eq=False)
class Phrases:
    """A group's candidate phrases.

    Attributes:
        stems: Each phrase's terms, in order.
        holders: (phrases, documents read) which documents use each phrase.
        uses: For each phrase, (uses, terms) the tokens of its terms wherever it is used.
    """

    stems: list[tuple[int, ...]]
    holders: Flags
    uses: list[Ints]


@dataclass(frozen=True, eq=False)
class _Units:
    """The content words and negations of the documents read, group after group."""

    tokens: Ints
    stems: Ints
    groups: Ints
    documents: Ints
    joined: Flags  # Whether the next unit continues the same phrase.


def find_phrases(words: Words, labels: Ints, tops: list[TopTerms]) -> list[Phrases]:
    read = [rows[:_DOCUMENTS] for rows in members_of(labels, len(tops))]
    sizes = np.array([len(rows) for rows in read])
    units = _units(words, np.concatenate(read), np.repeat(np.arange(len(read)), sizes), tops)
    runs = _runs(units, np.maximum(_LEAST_SHARE * sizes, 2))
    by_group = members_of(np.array([units.groups[starts[0]] for _, starts in runs], np.int64), len(tops))
    found = []
    for places, size, first, top in zip(by_group, sizes, offsets_of(sizes), tops, strict=False):
        telling = set(top.distinguishing.tolist())
        own = [
            (tuple(units.stems[starts[0] : starts[0] + length].tolist()), starts)
            for length, starts in map(runs.__getitem__, places)
        ]
        own = [
            (stems, starts)
            for stems, starts in own
            if stems[-1] != NOT and len(set(stems)) == len(stems) and telling.intersection(stems)
        ]
        own = sorted(own, key=lambda phrase: (-len(phrase[1]) * len(phrase[0]) ** 2, phrase[0]))[:_CANDIDATES]
        holders = np.zeros((len(own), size), bool)
        for row, (_, starts) in enumerate(own):
            holders[row, units.documents[starts] - first] = True
        uses = [units.tokens[starts[:, None] + np.arange(len(stems))] for stems, starts in own]
        found.append(Phrases([stems for stems, _ in own], holders, uses))
    return found


def write_phrase(words: Words, uses: Ints) -> str:
    """The commonest wording of a phrase, the shorter on a tie."""
    wordings = Counter(_wording(words, use) for use in uses[:20].tolist())
    return min(wordings, key=lambda wording: (-wordings[wording], len(wording), wording))


def _wording(words: Words, use: list[int]) -> str:
    """Words between two terms stay if one of them links the terms, or if the script has no spaces."""
    forms, tokens = words.terms.form_ids, words.terms.tokens
    kept = []
    for token, following in zip(use, [*use[1:], use[-1] + 1], strict=True):
        between = range(token + 1, following)
        if any(words.kinds[forms[at]] == LINK or tokens.gaps[at] == GAP_NONE for at in between):
            kept += [token, *between]
        elif token + 1 < len(forms) and words.kinds[forms[token + 1]] == PARTICLE and tokens.gaps[token + 1]:
            kept += [token, token + 1]
        else:
            kept.append(token)
    return words.spell(forms[kept[0]]) + "".join(
        tokens.separator(at) + words.spell(forms[at]) for at in kept[1:]
    )


def _units(words: Words, rows: Ints, groups: Ints, tops: list[TopTerms]) -> _Units:
    terms, offsets = words.terms, words.terms.tokens.offsets
    lengths = np.minimum(offsets[rows + 1] - offsets[rows], _OPENING)
    documents = np.repeat(np.arange(len(rows)), lengths)
    tokens = np.arange(len(documents)) + (offsets[rows] - offsets_of(lengths)[:-1])[documents]
    forms = terms.form_ids[tokens]
    kinds = words.kinds[forms]
    stems = np.where(kinds == NEGATION, NOT, terms.form_terms[forms])
    allowed = np.zeros((len(tops), len(terms.stems) + 1), bool)
    for group, top in enumerate(tops):
        allowed[group, [*top.distinguishing, *top.frequent, NOT]] = True
    chosen = (kinds <= NEGATION) & allowed[groups[documents], stems]
    # Any other content word, like punctuation or a new document, ends the phrase.
    ends = np.cumsum(
        (terms.tokens.gaps[tokens] == GAP_BREAK) | (kinds == BLOCKED) | ((kinds <= NEGATION) & ~chosen)
    )
    places = np.cumsum(kinds != PARTICLE)[chosen]
    joined = np.zeros(chosen.sum(), bool)
    joined[:-1] = (np.diff(ends[chosen]) == 0) & (np.diff(places) <= _MOST_BETWEEN + 1)
    return _Units(tokens[chosen], stems[chosen], groups[documents[chosen]], documents[chosen], joined)


def _runs(units: _Units, least: Ints) -> list[tuple[int, Ints]]:
    """The length and the starts of each whole run of units that a group uses at least `least` times."""
    starts, keys = np.arange(len(units.stems)), scramble(units.groups.astype(np.uint64))
    levels = []
    for length in range(1, _LONGEST + 1):
        keys = scramble(keys + (units.stems[starts + length - 1] + 1).astype(np.uint64))
        _, first, ids, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        common = counts >= (least[units.groups[starts[first]]] if length > 1 else 1)
        levels.append((starts, ids, counts, common))
        longer = common[ids] & units.joined[starts + length - 1]
        starts, keys = starts[longer], keys[longer]
    runs = []
    for length, (starts, ids, counts, common) in enumerate(levels, 1):
        if length < _LONGEST:
            longer, longer_ids, longer_counts, longer_common = levels[length]
            continued = np.zeros(len(units.stems) + 1)
            for shift in 0, 1:
                continued[longer + shift] = np.maximum(
                    continued[longer + shift], (longer_counts * longer_common)[longer_ids]
                )
            common = common & (
                np.bincount(ids, continued[starts] >= _FRAGMENT_SHARE * counts[ids], len(counts)) == 0
            )
        order, bounds = starts[np.argsort(ids, kind="stable")], offsets_of(counts).tolist()
        runs += [(length, order[bounds[run] : bounds[run + 1]]) for run in np.flatnonzero(common).tolist()]
    return runs
