"""The kernels that add up a document's opinions: phrases first, then negation, degree, contrast and mood."""

import numpy as np

from gemsift.compute.arrays import Bytes, Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.language.scanner import GAP_BREAK
from gemsift.language.tokens import Tokens
from gemsift.language.valence import ROLES, Valences

(
    PLAIN, OPINION, HINT, SYMBOL, NEGATION, DEGREE, EMPHASIS, EXCESS,
    CONTRAST, CONCESSION, CONDITION, WISH, FILLER, BOUNDARY, STOP,
) = range(len(ROLES))  # fmt: skip
# Words, not counting fillers, that a negation reaches over: "not sure I would recommend".
_SCOPE = 5
# Once it has met an opinion, it reaches only a second one close by: "not clean or quiet".
_FURTHER_SCOPE = 3
# "Not good" is nearly as bad as "bad", but "not awful" is faint praise.
_NEGATED_PRAISE, _NEGATED_BLAME = -0.8, -0.45
# What follows "but" is the writer's verdict.
_BEFORE_CONTRAST, _AFTER_CONTRAST = 0.4, 1.3
# Praise for what is only wished for is a mild complaint.
_WISHED_PRAISE = -0.2
# Writers soften complaints and pad them with courtesies, so blame counts for more than praise.
_BLAME = 1.2
# As strong as "very".
_EMPHASIS = 1.3
# "Very very very" adds no more after this.
_MOST_DEGREE = 2.0
# Fillers and words of degree that may stand between two words of a phrase.
_SKIPS = 2


def add_opinions(tokens: Tokens, entries: Ints, lists: Valences) -> tuple[Floats, Floats]:
    """Each document's sum of valences, and the sum of their sizes, given each token's entry."""
    entries, table = entries.copy(), lists.phrases
    _join_phrases(
        entries, tokens.gaps, lists.roles, table.starts, table.opened, table.slots, table.choices,
        table.accepted, table.reaches,
    )  # fmt: skip
    sums, sizes = np.zeros(len(tokens)), np.zeros(len(tokens))
    _add(entries, tokens.gaps, tokens.offsets, lists.roles, lists.values, sums, sizes)
    return sums, sizes


@kernel
def _join_phrases(
    entries: Ints, gaps: Bytes, roles: Bytes, starts: Ints, opened: Ints, slots: Ints, choices: Ints,
    accepted: Ints, reaches: Ints,
) -> None:  # fmt: skip
    """Give the first token of each phrase the phrase's entry, and its other tokens -1.

    A phrase stays within a clause, and so within a document, whose first gap is a break.
    """
    token = 0
    while token < len(entries):
        best, best_end, most = -1, token + 1, 0
        for place in range(starts[entries[token]], starts[entries[token] + 1]):
            phrase = opened[place]
            at, slot, passed = token + 1, slots[phrase] + 1, 0
            while slot < slots[phrase + 1]:
                ended = at == len(entries) or gaps[at] == GAP_BREAK or roles[entries[at]] == STOP
                if ended:
                    slot += choices[slot] == choices[slot + 1]
                    break
                found = False
                for choice in range(choices[slot], choices[slot + 1]):
                    found |= accepted[choice] == entries[at]
                role = roles[entries[at]]
                allowed = reaches[slot] + (_SKIPS if role in (FILLER, DEGREE, EMPHASIS) else 0)
                if found:
                    slot, passed = slot + 1, 0
                elif passed < allowed and role not in (CONTRAST, NEGATION):
                    passed += 1
                else:
                    break
                at += 1
            if slot == slots[phrase + 1] and slot - slots[phrase] > most:
                best, best_end, most = phrase, at, slot - slots[phrase]
        if best >= 0:
            entries[token] = len(starts) - 1 + best
            for inner in range(token + 1, best_end):
                entries[inner] = -1
        token = best_end


@kernel
def _add(
    entries: Ints, gaps: Bytes, offsets: Ints, roles: Bytes, values: Floats, sums: Floats, sizes: Floats
) -> None:
    """Add each sentence's valences to its document's sum, and their sizes likewise.

    A negation counts for its own value until it meets an opinion, which it then turns round instead.
    """
    for document in range(len(sums)):
        total, size, stress = 0.0, 0.0, 1.0
        scope, owed, degree, mood, wished = 0, 0.0, 1.0, 1.0, False
        end = offsets[document + 1]
        for token in range(offsets[document], end):
            if entries[token] < 0:
                continue
            role, value, worth = roles[entries[token]], values[entries[token]], 0.0
            if gaps[token] == GAP_BREAK or role in (STOP, CONTRAST, SYMBOL):
                scope, degree, mood, wished = 0, 1.0, 1.0, False
            after = token + 1
            while after < end and entries[after] < 0:
                after += 1
            last = after == end or gaps[after] == GAP_BREAK
            following = STOP if last else roles[entries[after]]
            if role == EMPHASIS:
                role, value = (DEGREE, _EMPHASIS) if following == OPINION else (OPINION, value)
            if role == EXCESS:
                if scope == 0 and following not in (STOP, SYMBOL, BOUNDARY, CONTRAST, FILLER):
                    worth, wished = value, True
            elif role in (OPINION, SYMBOL) and value != 0:
                worth = value * degree
                if scope > 0:
                    worth = value * (_NEGATED_PRAISE if value > 0 else _NEGATED_BLAME)
                    total, size, owed = total - owed, size - abs(owed), 0.0
                    scope = min(scope, _FURTHER_SCOPE)
                elif wished and value > 0:
                    worth = value * _WISHED_PRAISE
            elif role == HINT and scope == 0 and not wished:
                worth = value * degree
            elif role == WISH or (role == NEGATION and not last):
                worth = value
            worth *= stress * mood * (_BLAME if worth < 0 else 1.0)
            total, size = total + worth, size + abs(worth)

            if role == NEGATION:
                scope, owed = _SCOPE, worth
            elif role == DEGREE:
                degree *= value if degree < _MOST_DEGREE else 1.0
            elif role != FILLER:
                scope, degree = (0 if role == BOUNDARY else max(scope - 1, 0)), 1.0
            if role in (CONDITION, CONCESSION):
                mood, scope = value, 0
            elif role == WISH:
                wished = True
            elif role == BOUNDARY:
                wished = False
            elif role == CONTRAST:
                total, size, stress = total * _BEFORE_CONTRAST, size * _BEFORE_CONTRAST, _AFTER_CONTRAST
            elif role == STOP:
                sums[document] += total * value
                sizes[document] += size * value
                total, size, stress = 0.0, 0.0, 1.0
        sums[document] += total
        sizes[document] += size
