"""The phrases that could name each group: runs of its top terms, as its documents write them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints, members_of, offsets_of, ranges
from gemsift.compute.hashing import scramble
from gemsift.describe.terms import TopTerms
from gemsift.describe.words import BLOCKED, FUNCTION, LINK, NEGATION, PARTICLE, SKIPPED, Words
from gemsift.language.marks import NOUN, OUTSIDE
from gemsift.language.scanner import GAP_BREAK, GAP_NONE

# Documents read for each group, and words read from each: a subject shows early.
_DOCUMENTS, _OPENING = 250, 150
_LONGEST = 4
# Function words that may lie between two words of a phrase: "payment has been declined".
_MOST_BETWEEN = 2
# A phrase that continues in the same way this often is only part of one: "prime".
_FRAGMENT_SHARE = 0.7
# A phrase must be used by this share of a group. The commonest are tried, in their commonest wording.
_LEAST_SHARE, _CANDIDATES, _WORDINGS = 0.03, 40, 15
# A document of a sentence's length that has a phrase's terms in another order nearly uses the phrase.
_SENTENCE, _SCATTERED = 10, 0.7
#: Stands for any negation among a phrase's stems.
NOT = -1

type Run = tuple[tuple[int, ...], Ints]


@dataclass(frozen=True, eq=False)
class Phrases:
    """A group's candidate phrases.

    Attributes:
        stems: Each phrase's terms, in order.
        terms: The group's top terms, rising from NOT.
        spelling: (phrases, terms) ones where a phrase holds a term.
        usage: (phrases, documents read) 1 where a document holds a phrase, less where only its terms.
        starts: For each phrase, the places in `tokens` where its uses start.
    """

    stems: list[tuple[int, ...]]
    terms: Ints
    spelling: Floats
    usage: Floats
    starts: list[Ints]
    tokens: Ints

    def write(self, phrase: int, words: Words) -> str:
        """The commonest wording of a phrase, the shorter on a tie."""
        uses = self.tokens[self.starts[phrase][:_WORDINGS, None] + np.arange(len(self.stems[phrase]))]
        wordings = Counter(_wording(words, use) for use in uses.tolist())
        return min(wordings, key=lambda wording: (-wordings[wording], len(wording), wording))


@dataclass(frozen=True, eq=False)
class _Units:
    """The content words and negations of the documents read, group after group."""

    tokens: Ints
    stems: Ints
    groups: Ints
    documents: Ints
    joined: Flags  # Whether the next unit continues the same phrase.
    closes: Flags  # Whether a phrase may end here.


def find_phrases(words: Words, labels: Ints, tops: list[TopTerms]) -> list[Phrases]:
    """With `words.marks`, only noun phrases, except for a group that has none."""
    found = _phrases(words, labels, tops)
    if words.marks is None or all(own.stems for own in found):
        return found
    plain = _phrases(replace(words, marks=None), labels, tops)
    return [own if own.stems else other for own, other in zip(found, plain, strict=True)]


def _phrases(words: Words, labels: Ints, tops: list[TopTerms]) -> list[Phrases]:
    read = [rows[:_DOCUMENTS] for rows in members_of(labels, len(tops))]
    sizes, rows = np.array([len(own) for own in read]), np.concatenate(read)
    units = _units(words, rows, np.repeat(np.arange(len(read)), sizes), tops)
    runs: list[list[Run]] = [[] for _ in tops]
    for group, run in _runs(units, np.maximum(_LEAST_SHARE * sizes, 2)):
        runs[group].append(run)
    closeness = np.minimum(_SENTENCE / np.diff(words.terms.tokens.offsets)[rows].clip(1), _SCATTERED)
    spans = pairwise(offsets_of(sizes).tolist())
    return [
        _candidates(units, own, top, slice(*span), closeness)
        for own, top, span in zip(runs, tops, spans, strict=True)
    ]


def _candidates(
    units: _Units, runs: list[Run], top: TopTerms, documents: slice, closeness: Floats
) -> Phrases:
    """A group's commonest runs that hold a distinguishing term, and how far each document uses them."""
    telling = set(top.distinguishing.tolist())
    runs = [
        run
        for run in runs
        if run[0][-1] != NOT and len(set(run[0])) == len(run[0]) and not telling.isdisjoint(run[0])
    ]
    runs = sorted(runs, key=lambda run: (-len(run[1]) * len(run[0]) ** 2, run[0]))[:_CANDIDATES]
    terms = np.array(sorted([NOT, *top.precisions]))
    spelling = np.zeros((len(runs), len(terms)), np.float32)
    own = slice(*np.searchsorted(units.documents, [documents.start, documents.stop]))
    held = np.zeros((len(terms), documents.stop - documents.start), np.float32)
    held[np.searchsorted(terms, units.stems[own]), units.documents[own] - documents.start] = 1
    owners = np.repeat(np.arange(len(runs)), [len(stems) for stems, _ in runs])
    spelling[owners, np.searchsorted(terms, [stem for stems, _ in runs for stem in stems])] = 1
    usage = (spelling @ held == spelling.sum(axis=1, keepdims=True)) * closeness[documents]
    starts = [own for _, own in runs]
    if runs:
        users = units.documents[np.concatenate(starts)] - documents.start
        usage[np.repeat(np.arange(len(runs)), list(map(len, starts))), users] = 1
    return Phrases([stems for stems, _ in runs], terms, spelling, usage, starts, units.tokens)


def _wording(words: Words, use: list[int]) -> str:
    """Words between two terms stay if one of them links the terms, or if the script has no spaces."""
    forms, tokens = words.terms.form_ids, words.terms.tokens
    kept = []
    for token, following in zip(use, [*use[1:], use[-1] + 1], strict=True):
        between = range(token + 1, following)
        if any(words.kinds[forms[at]] == LINK or tokens.gaps[at] == GAP_NONE for at in between):
            kept += [token, *between]
        elif _takes_particle(words, token):
            kept += [token, token + 1]
        else:
            kept.append(token)
    return words.spelling.form(forms[kept[0]]) + "".join(
        tokens.separator(at) + words.spelling.form(forms[at]) for at in kept[1:]
    )


def _takes_particle(words: Words, token: int) -> bool:
    forms, after = words.terms.form_ids, token + 1
    if after == len(forms) or words.kinds[forms[after]] != PARTICLE:
        return False
    return bool(words.marks.joined[after] if words.marks else words.terms.tokens.gaps[after])


def _units(words: Words, rows: Ints, groups: Ints, tops: list[TopTerms]) -> _Units:
    terms, offsets = words.terms, words.terms.tokens.offsets
    lengths = np.minimum(offsets[rows + 1] - offsets[rows], _OPENING)
    documents = np.repeat(np.arange(len(rows)), lengths)
    tokens = ranges(offsets[rows], lengths)[0]
    forms = terms.form_ids[tokens]
    kinds = words.kinds[forms]
    stems = np.where(kinds == NEGATION, NOT, terms.form_terms[forms])
    allowed = np.zeros((len(tops), len(terms.stems) + 1), bool)
    for group, top in enumerate(tops):
        allowed[group, [*top.precisions, NOT]] = True
    chosen = (kinds <= NEGATION) & allowed[groups[documents], stems]
    # Any other content word, like punctuation or a new document, ends the phrase.
    stray = (
        (kinds == BLOCKED)
        | ((kinds <= NEGATION) & ~chosen)
        | ((kinds == FUNCTION) & (np.roll(kinds, 1) != LINK))
    )
    # In "which ATMs take my card", a new noun phrase starts after the verb that would be left out.
    stray |= words.determiners[forms] & (np.roll(kinds, 1) == SKIPPED)
    closes = np.ones(len(tokens), bool)
    if words.marks and (roles := words.marks.roles) is not None:
        chosen &= roles[tokens] != OUTSIDE
        stray |= ~words.marks.joined[tokens]
        closes = roles[tokens] == NOUN
    ends = np.cumsum((terms.tokens.gaps[tokens] == GAP_BREAK) | stray)
    places = np.cumsum(kinds != PARTICLE)[chosen]
    # A negation binds only the very next word: "didn't [make the] payment" is not "didn't payment".
    reach = np.where(stems[chosen] == NOT, 1, _MOST_BETWEEN + 1)
    joined = np.zeros(chosen.sum(), bool)
    joined[:-1] = (np.diff(ends[chosen]) == 0) & (np.diff(places) <= reach[:-1])
    return _Units(
        tokens[chosen], stems[chosen], groups[documents[chosen]], documents[chosen], joined, closes[chosen]
    )


@dataclass(frozen=True, eq=False)
class _Level:
    """The runs of one length.

    Attributes:
        starts: The unit at which each use starts, sorted by run, and `runs` the run used.
        firsts: Whether a use is its document's first of that run.
        counts: (runs,) uses, and `common` whether enough documents use the run.
    """

    starts: Ints
    runs: Ints
    firsts: Flags
    counts: Ints
    common: Flags


def _runs(units: _Units, least: Floats) -> Iterator[tuple[int, Run]]:
    """Each whole run that `least` of a group's documents use, with that group and its first start in each."""
    levels = _levels(units, least)
    for length, (level, longer) in enumerate(zip_longest(levels, levels[1:]), 1):
        kept = level.common.copy()
        for shift in (0, 1) if longer else ():
            continued = np.zeros(len(units.stems) + 1)
            continued[longer.starts + shift] = (longer.counts * longer.common)[longer.runs]
            kept[level.runs[continued[level.starts] >= _FRAGMENT_SHARE * level.counts[level.runs]]] = False
        closed = level.firsts & units.closes[level.starts + length - 1]
        uses, closings = (np.bincount(level.runs[own], minlength=len(kept)) for own in (level.firsts, closed))
        kept &= 2 * closings > uses
        starts, bounds = level.starts[closed & kept[level.runs]], offsets_of(closings[kept])
        firsts = starts[bounds[:-1]]
        stems = map(tuple, units.stems[firsts[:, None] + np.arange(length)].tolist())
        parts = (starts[start:end] for start, end in pairwise(bounds.tolist()))
        yield from zip(units.groups[firsts].tolist(), zip(stems, parts, strict=True), strict=True)


def _levels(units: _Units, least: Floats) -> list[_Level]:
    """Only common runs are extended. Any single unit is common, so that every group has a candidate."""
    starts, keys = np.arange(len(units.stems)), scramble(units.groups.astype(np.uint64))
    levels = []
    for last in range(_LONGEST):
        keys = scramble(keys + (units.stems[starts + last] + 1).astype(np.uint64))
        order = np.argsort(keys, kind="stable")
        starts, keys = starts[order], keys[order]
        new = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
        runs, firsts = np.cumsum(new) - 1, new | (np.diff(units.documents[starts], prepend=-1) != 0)
        common = np.bincount(runs[firsts]) >= (least[units.groups[starts[new]]] if last else 1)
        levels.append(_Level(starts, runs, firsts, np.bincount(runs), common))
        longer = common[runs] & units.joined[starts + last]
        starts, keys = starts[longer], keys[longer]
    return levels
