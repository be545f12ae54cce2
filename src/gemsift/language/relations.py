"""Subject-verb-object triples, read off a sentence's dependency tree.

The labels are those of spaCy's English models, of Universal Dependencies, and of the German TIGER scheme.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gemsift.language.syntax import NOUNS, Sentence, Span

_SUBJECT = {"nsubj", "sb"}
_PASSIVE_SUBJECT = {"nsubjpass", "nsubj:pass"}
_PASSIVE_MARK = {"auxpass", "aux:pass", "agent", "obl:agent", "sbp"}
_OBJECT = {"dobj", "obj", "oa"}
_CONJUNCT = {"conj", "cj"}
_RELATIVE = {"relcl", "acl:relcl", "rc"}
_PARTICLE = {"prt", "compound:prt", "svp"}
_NEGATION = {"neg", "ng"}
# What belongs to the short name of a thing: "the [new credit card] that came".
_MODIFIER = {"compound", "amod", "nummod", "nmod", "poss", "flat", "flat:name", "pnc", "nk"}
_RELATIVE_TAGS = {"WDT", "WP", "PRELS"}
_RELATIVE_WORDS = {"that", "which", "who", "whom"}
_DENIALS = {"no", "neither", "not"}
# "I promised her to come": the one who promises comes, whereas "I asked her to come" means her.
_SUBJECT_CONTROL = {"promise", "use", "spend", "make", "take", "have"}


class Argument(NamedTuple):
    """A subject or an object: its head word, and the name or short phrase around that."""

    head: int
    span: Span


class Triple(NamedTuple):
    """Who did what to whom, in the active voice.

    Attributes:
        verb: The verb's place in the sentence, and `predicate` its lemma with any particle or preposition.
        oblique: Whether a preposition leads to the object, as in "works for". Both ends are then names.
    """

    subject: Argument
    verb: int
    predicate: str
    object: Argument
    negated: bool
    oblique: bool


def find_triples(sentence: Sentence) -> list[Triple]:
    tree = _Tree(sentence)
    verbs = filter(tree.is_verb, range(len(sentence.words)))
    triples = dict.fromkeys(triple for verb in verbs for triple in tree.triples(verb))
    # A title can hold a whole clause.
    return [triple for triple in triples if triple.subject.span != triple.object.span]


class _Tree:
    def __init__(self, sentence: Sentence) -> None:
        self.words = sentence.words
        self.children: list[list[int]] = [[] for _ in self.words]
        for at, word in enumerate(self.words):
            if word.head >= 0:
                self.children[word.head].append(at)
        self.names = {at: name for name in sentence.names() for at in range(name.first, name.end)}

    def under(self, head: int, labels: set[str]) -> list[int]:
        return [child for child in self.children[head] if self.words[child].dep in labels]

    def is_verb(self, at: int) -> bool:
        word = self.words[at]
        acts = word.pos == "VERB" or (word.pos == "AUX" and word.lemma in ("have", "do", "get"))
        return acts and word.dep not in ("aux", "auxpass", "compound", "amod")

    def triples(self, verb: int) -> Iterator[Triple]:
        subjects = self.subjects(verb)
        if self.is_passive(verb):
            pairs = [(agent, patient) for agent in self.agents(verb) for patient in subjects]
        else:
            pairs = [(subject, thing) for subject in subjects for thing in self.objects(verb)]
        for subject, thing in pairs:
            yield self.triple(subject, verb, thing)
        for preposition, thing in self.obliques(verb):
            for subject in subjects:
                triple = self.triple(subject, verb, thing, preposition)
                if triple.subject.span.label and triple.object.span.label:
                    yield triple

    def triple(self, subject: int, verb: int, thing: int, preposition: str = "") -> Triple:
        word = self.words[verb]
        # "Acme is based in Oslo" has no active voice, so it keeps its participle.
        stated = word.text if preposition and self.is_passive(verb) else word.lemma or word.text
        particles = [self.words[at].text for at in self.under(verb, _PARTICLE)]
        predicate = " ".join([stated, *particles, preposition]).strip().lower()
        negated = self.is_negated(verb) or self.is_denied(subject) or self.is_denied(thing)
        return Triple(
            self.argument(subject), verb, predicate, self.argument(thing), negated, bool(preposition)
        )

    def is_passive(self, verb: int) -> bool:
        return bool(self.under(verb, _PASSIVE_MARK | _PASSIVE_SUBJECT))

    def subjects(self, verb: int) -> list[int]:
        """A verb that has none of its own takes those of the verb, or is that of the noun, above it."""
        while not (own := self.under(verb, _SUBJECT | _PASSIVE_SUBJECT)):
            word = self.words[verb]
            if word.dep in ("acl", *_RELATIVE) and self.modifies_its_subject(verb):
                return [word.head]
            if word.dep == "xcomp" and self.words[word.head].lemma not in _SUBJECT_CONTROL:
                if controllers := self.under(word.head, _OBJECT):
                    return self.resolved(controllers, word.head)
            elif word.dep not in ("xcomp", "oc", "acomp", *_CONJUNCT):
                return []
            verb = word.head
        return self.resolved(own, verb)

    def modifies_its_subject(self, verb: int) -> bool:
        """As in "a firm selling cars" and "a firm owned by Acme", but not in "a way to sell cars"."""
        return not self.under(verb, {"aux", "mark"})

    def objects(self, verb: int) -> list[int]:
        if own := self.under(verb, _OBJECT):
            return self.resolved(own, verb)
        word = self.words[verb]
        # "the card [that] I lost"
        if word.dep in _RELATIVE and self.has_gap(verb):
            return [word.head]
        # "buys and sells cars"
        following = [at for at in self.under(verb, _CONJUNCT) if at == verb + 2]
        return self.resolved(self.under(following[0], _OBJECT), verb) if following else []

    def has_gap(self, verb: int) -> bool:
        """Whether a relative clause lacks the object that the noun before it supplies."""
        subjects = self.under(verb, _SUBJECT)
        if not subjects or self.under(verb, {"xcomp", "ccomp", "acomp", "oprd"}):
            return False
        opened = any(at < subjects[0] and self.words[at].dep != "punct" for at in self.children[verb])
        stranded = any(not self.children[at] for at in self.under(verb, {"prep"}))
        circumstance = self.words[self.words[verb].head].lemma in ("time", "way", "day", "reason", "place")
        return not (opened or stranded or circumstance or self.is_relative(subjects[0]))

    def agents(self, verb: int) -> list[int]:
        agents = [at for by in self.under(verb, {"agent", "sbp"}) for at in self.under(by, {"pobj", "nk"})]
        return self.resolved(agents + self.under(verb, {"obl:agent"}), verb)

    def obliques(self, verb: int) -> list[tuple[str, int]]:
        """Each preposition of a verb, with its object."""
        pairs = [(at, thing) for at in self.under(verb, {"prep"}) for thing in self.under(at, {"pobj"})]
        pairs += [(at, thing) for thing in self.under(verb, {"obl"}) for at in self.under(thing, {"case"})]
        return [(self.words[at].text, each) for at, thing in pairs for each in self.resolved([thing], verb)]

    def resolved(self, heads: list[int], verb: int) -> list[int]:
        """The words with all their conjuncts, and the noun itself in place of a relative pronoun."""
        while self.words[verb].dep in ("xcomp", *_CONJUNCT):
            verb = self.words[verb].head
        clause = self.words[verb]
        found = [clause.head if clause.dep in _RELATIVE and self.is_relative(at) else at for at in heads]
        waiting = list(heads)
        while waiting:
            head = waiting.pop()
            conjuncts = [at for at in self.under(head, _CONJUNCT) if not self.is_verb(at)]
            found += conjuncts
            waiting += conjuncts + self.under(head, {"cd"})
        return sorted(found)

    def is_relative(self, at: int) -> bool:
        word = self.words[at]
        return word.text.lower() in _RELATIVE_WORDS or word.tag in _RELATIVE_TAGS or "=Rel" in word.features

    def is_negated(self, verb: int) -> bool:
        """Negation reaches a verb that shares the negated one's subject and auxiliary."""
        while not any(self.negates(at) for at in self.children[verb]):
            word = self.words[verb]
            shares = word.dep == "xcomp" or (word.dep in _CONJUNCT and word.tag == "VB")
            contrast = any(self.words[at].lemma == "but" for at in self.under(word.head, {"cc"}))
            if not shares or contrast or self.under(verb, _SUBJECT | _PASSIVE_SUBJECT):
                return False
            verb = word.head
        return True

    def negates(self, at: int) -> bool:
        """The "not" of "if not" and of "not only" denies nothing."""
        word = self.words[at]
        before, after = (self.words[(at + step) % len(self.words)].text.lower() for step in (-1, 1))
        plain = word.dep in _NEGATION or "Polarity=Neg" in word.features
        no_longer = word.dep == "advmod" and self.under(at, _NEGATION)
        return bool(plain or no_longer) and before != "if" and after != "only"

    def is_denied(self, head: int) -> bool:
        """As in "no refund", whose short phrase loses the "no"."""
        own = self.under(head, {"det", "preconj", "neg"})
        return any(self.words[at].text.lower() in _DENIALS for at in own)

    def argument(self, head: int) -> Argument:
        """The name that holds the head or stands beside it ("its maker, Acme"), or else a short phrase."""
        beside = [self.names[at] for at in self.under(head, {"appos", "app"}) if at in self.names]
        # In brackets, a name is more often a source or a place.
        beside = [name for name in beside if self.words[name.first - 1].text != "("]
        if name := self.names.get(head) or next(iter(beside), None):
            return Argument(head, name)
        first = end = head
        waiting = [head]
        while waiting:
            at = waiting.pop()
            first, end = min(first, at), max(end, at)
            waiting += [child for child in self.under(at, _MODIFIER) if self.is_part(child, at)]
        return Argument(head, Span(first, end + 1))

    def is_part(self, child: int, head: int) -> bool:
        word = self.words[child]
        is_content = word.pos in NOUNS or word.pos in ("ADJ", "NUM", "VERB")
        return is_content and (child < head or word.dep != "nmod")
