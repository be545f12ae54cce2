"""What a document's sentences name, and how they relate those things."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from gemsift.language.relations import Argument, find_triples
from gemsift.language.syntax import Sentence, Span

TRIPLE, CO_OCCURRENCE = "triple", "co-occurrence"
#: The labels of a subject or an object that is no entity.
PHRASE, PRONOUN = "phrase", "pronoun"
_PEOPLE = ("PERSON", "PER")
# A sentence with more names is a list, whose pairs are many and mean little.
_MOST_NAMES = 10
# What two spellings of a folded name may differ in: "u.s." and "us", "acme corp." and "acme".
_TRIMMINGS = re.compile(r"\.|,? (?:inc|corp|corporation|co|ltd|plc|llc|gmbh|ag)\.?$")


class Mention(NamedTuple):
    name: str
    label: str

    @property
    def key(self) -> tuple[str, bool]:
        """The same for two mentions of one thing. The fruit "apple" is not the firm."""
        return _TRIMMINGS.sub("", self.name.casefold()), self.label == PHRASE and self.name.islower()


class Link(NamedTuple):
    """A TRIPLE, or a CO_OCCURRENCE, which has no verb and whose ends are in alphabetical order."""

    kind: str
    subject: Mention
    verb: str
    object: Mention
    negated: bool = False


class Facts(NamedTuple):
    """A sentence, on one line, with its distinct named entities and its relations."""

    sentence: str
    names: list[Mention]
    links: list[Link]


def read_facts(sentences: Sequence[Sentence]) -> list[Facts]:
    """The facts of each sentence of one document."""
    people = _full_names(sentences)
    return [_facts(sentence, people) for sentence in sentences]


def _full_names(sentences: Sequence[Sentence]) -> dict[str, Mention]:
    """The person that a lone surname stands for, if the document has only one of that surname."""
    bearers: dict[str, set[Mention]] = {}
    for sentence in sentences:
        for span in sentence.names():
            if span.label in _PEOPLE and " " in (name := sentence.write(span)):
                bearers.setdefault(name.rpartition(" ")[2], set()).add(Mention(name, span.label))
    return {surname: min(people) for surname, people in bearers.items() if len(people) == 1}


def _facts(sentence: Sentence, people: dict[str, Mention]) -> Facts:
    def named(span: Span) -> Mention:
        name = sentence.write(span)
        return people.get(name, Mention(name, span.label))

    def mention(argument: Argument) -> Mention:
        if argument.span.label:
            return named(argument.span)
        name, pos = sentence.write(argument.span), sentence.words[argument.head].pos
        if pos in ("PRON", "DET"):
            return Mention(name, PRONOUN)
        # A common noun has a capital only because it opens the sentence.
        plain = pos == "NOUN" and not argument.span.first and name == name.capitalize()
        return people.get(name, Mention(name.lower() if plain else name, PHRASE))

    links = [
        Link(TRIPLE, mention(triple.subject), triple.predicate, mention(triple.object), triple.negated)
        for triple in find_triples(sentence)
    ]
    distinct = {name.key: name for name in map(named, sentence.names())}
    names = [distinct[key] for key in sorted(distinct)]
    if len(names) <= _MOST_NAMES:
        links += [Link(CO_OCCURRENCE, first, "", second) for first, second in combinations(names, 2)]
    return Facts(sentence.write() if links else "", names, list(dict.fromkeys(links)))
