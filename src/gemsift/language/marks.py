"""What a model said of each of some documents' tokens."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.compute.arrays import Flags, Ints
from gemsift.language.facts import Facts
from gemsift.language.tokens import Tokens

#: The Universal Dependencies tags that a word can have.
PARTS_OF_SPEECH = (
    *("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "INTJ", "SYM", "X"),
    *("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"),
)
#: A token's role in a noun phrase. Only a NOUN may end one.
OUTSIDE, MODIFIER, NOUN = range(3)


@dataclass(frozen=True, eq=False)
class Marks:
    """Arrays are (tokens,).

    Attributes:
        wanted: Whether it is of a chosen part of speech.
        roles: OUTSIDE, MODIFIER or NOUN; None unless groups are to be named by noun phrases.
        joined: Whether it continues the noun phrase of the token before it.
        sentences: Its sentence's place in its document.
        facts: For each document, those of its sentences; none unless entities were asked for.
    """

    wanted: Flags
    roles: Ints | None
    joined: Flags
    sentences: Ints
    facts: list[list[Facts]]

    def keep(self, kept: Flags) -> Marks:
        roles = None if self.roles is None else self.roles[kept]
        return Marks(self.wanted[kept], roles, self.joined[kept], self.sentences[kept], self.facts)

    def without_lost_facts(self, tokens: Tokens, kept: Flags) -> Marks:
        """Without the facts of the sentences that keep under half of their tokens, such as a signature."""
        facts = list(self.facts)
        for row in np.unique(tokens.documents[~kept]).tolist():
            span = slice(*tokens.offsets[row : row + 2])
            votes = np.bincount(self.sentences[span] + 1, kept[span] - 0.5, len(facts[row]) + 1)[1:]
            facts[row] = [own for own, vote in zip(facts[row], votes, strict=False) if vote >= 0]
        return replace(self, facts=facts)
