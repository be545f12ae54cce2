"""Triples and facts from trees written out here, so that no model is needed."""

import pytest

from gemsift.language.facts import read_facts
from gemsift.language.syntax import Sentence, Span, Word

TAGS = {"N": "NOUN", "P": "PROPN", "V": "VERB", "R": "PRON", "-": "X"}


def tree(notation, *entities):
    """Each word is text/tag/head/label, with heads from 1, and optionally /lemma."""
    words, start = [], 0
    for text, tag, head, dep, *lemma in (item.split("/") for item in notation.split()):
        fine = "VB" if tag == "V" and not lemma else ""
        words.append(Word(text, start, (*lemma, text)[0], TAGS[tag], fine, "", int(head) - 1, dep))
        start += len(text) + 1
    return Sentence(" ".join(word.text for word in words), 0, words, [Span(*own) for own in entities], [])


def triples(*sentences):
    links = [link for facts in read_facts(sentences) for link in facts.links if link.verb]
    return [f"{own.subject.name} | {'not ' * own.negated}{own.verb} | {own.object.name}" for own in links]


CASES = {
    "active": ("Dogs/N/2/nsubj chase/V/0/ROOT toy/N/4/compound cars/N/2/dobj", ["dogs | chase | toy cars"]),
    "passive": (
        "cats/N/3/nsubjpass were/-/3/auxpass fed/V/0/ROOT/feed by/-/3/agent Al/P/4/pobj",
        ["Al | feed | cats"],
    ),
    "no agent": ("cats/N/3/nsubjpass were/-/3/auxpass fed/V/0/ROOT/feed fish/N/3/dobj", []),
    "conjoined nouns": (
        "Al/P/4/nsubj and/-/1/cc Bo/P/1/conj sell/V/0/ROOT tea/N/4/dobj or/-/5/cc jam/N/5/conj",
        ["Al | sell | tea", "Al | sell | jam", "Bo | sell | tea", "Bo | sell | jam"],
    ),
    "conjoined verbs": (
        "Al/P/2/nsubj buys/V/0/ROOT/buy and/-/2/cc sells/V/2/conj/sell tea/N/4/dobj",
        ["Al | buy | tea", "Al | sell | tea"],
    ),
    "relative subject": ("men/N/0/ROOT who/R/3/nsubj sell/V/1/relcl tea/N/3/dobj", ["men | sell | tea"]),
    "relative gap": ("tea/N/0/ROOT we/R/3/nsubj sell/V/1/relcl", ["we | sell | tea"]),
    "relative of time": ("day/N/0/ROOT we/R/3/nsubj met/V/1/relcl", []),
    "reduced passive": ("tea/N/0/ROOT sold/V/1/acl/sell by/-/2/agent Al/P/3/pobj", ["Al | sell | tea"]),
    "control": (
        "Al/P/2/nsubj wants/V/0/ROOT to/-/4/aux shut/V/2/xcomp down/-/4/prt mills/N/4/dobj",
        ["Al | shut down | mills"],
    ),
    "shared negation": (
        "we/R/3/nsubj never/-/3/neg buy/V/0/ROOT tea/N/3/dobj or/-/3/cc sell/V/3/conj jam/N/6/dobj",
        ["we | not buy | tea", "we | not sell | jam"],
    ),
    "contrast": (
        "we/R/3/nsubj never/-/3/neg buy/V/0/ROOT tea/N/3/dobj but/-/3/cc sell/V/3/conj jam/N/6/dobj",
        ["we | not buy | tea", "we | sell | jam"],
    ),
    "not only": ("we/R/4/nsubj not/-/4/neg only/-/4/advmod buy/V/0/ROOT tea/N/4/dobj", ["we | buy | tea"]),
    "denied object": ("we/R/2/nsubj got/V/0/ROOT/get no/-/4/det tea/N/2/dobj", ["we | not get | tea"]),
    "universal labels": (
        "thé/N/3/nsubj:pass est/-/3/aux:pass vendu/V/0/ROOT/vendre par/-/5/case Al/P/3/obl:agent",
        ["Al | vendre | thé"],
    ),
    "German labels": ("Al/P/2/sb kauft/V/0/ROOT/kaufen Tee/N/2/oa nicht/-/2/ng", ["Al | not kaufen | Tee"]),
}


@pytest.mark.parametrize("case", CASES)
def test_triples(case):
    notation, expected = CASES[case]
    assert triples(tree(notation)) == expected


def test_a_preposition_links_only_names():
    notation = "Al/P/2/nsubj works/V/0/ROOT/work for/-/2/prep Acme/P/3/pobj"
    assert triples(tree(notation, (0, 1, "PERSON"), (3, 4, "ORG"))) == ["Al | work for | Acme"]
    assert triples(tree(notation, (0, 1, "PERSON"))) == []


def test_a_surname_stands_for_the_one_person_who_has_it():
    ada, bob = (tree(f"{name}/P/2/compound Lee/P/0/ROOT", (0, 2, "PERSON")) for name in ("Ada", "Bob"))
    lone = tree("Lee/P/2/nsubj sells/V/0/ROOT/sell tea/N/2/dobj", (0, 1, "ORG"))
    assert triples(lone, ada) == ["Ada Lee | sell | tea"]
    assert triples(lone, ada, bob) == ["Lee | sell | tea"]


def test_names_co_occur_once_a_sentence_and_dates_and_long_lists_do_not():
    notation = "Bo/P/0/ROOT Al/P/1/conj AL/P/1/conj May/P/1/conj"
    [facts] = read_facts([tree(notation, (0, 1, "ORG"), (1, 2, "ORG"), (2, 3, "ORG"), (3, 4, "DATE"))])
    assert [(link.subject.key[0], link.object.key[0]) for link in facts.links] == [("al", "bo")]
    many = " ".join(f"N{at}/P/0/ROOT" for at in range(30))
    [facts] = read_facts([tree(many, *((at, at + 1, "ORG") for at in range(30)))])
    assert (len(facts.names), facts.links) == (30, [])
