"""The choice of stemmer."""

import json

import pytest
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from gemsift import InputError, Vectorizer
from gemsift.language.lexicons import language_codes
from gemsift.language.terms import Analyzer


def stems(text, stemmer, language="en"):
    return Vectorizer(language=language, stop_words=None, stemmer=stemmer).fit([text]).stems_


@pytest.mark.parametrize(
    ("stemmer", "expected"),
    [
        ("snowball", ["generous", "mice", "was"]),
        ("porter", ["gener", "mice", "wa"]),
        ("lemma", ["be", "generously", "mouse"]),
        ("none", ["generously", "mice", "was"]),
        (None, ["generously", "mice", "was"]),
    ],
)
def test_each_stemmer_gives_its_own_terms(stemmer, expected):
    assert stems("Was mice generously", stemmer) == expected


def test_lemmas_keep_negations_and_ignore_case_and_hyphens():
    assert stems("don't do did", "lemma") == ["do", "dont"]
    assert stems("Wi-Fi wifi WIFI", "lemma") == ["wifi"]
    assert stems("Straße Straßen Häuser Haus ging", "lemma", "de") == ["gehen", "haus", "strasse"]


@pytest.mark.parametrize(("stemmer", "language"), [("porter", "de"), ("lemma", "ja"), ("lemma", "und")])
def test_a_language_that_the_stemmer_lacks_is_refused(stemmer, language):
    with pytest.raises(InputError, match=r"cannot read text in .* --stemmer snowball"):
        stems("word", stemmer, language)


def test_lemmas_are_offered_wherever_there_is_a_dictionary():
    def offered(code):
        try:
            return bool(Analyzer((code,), None, "lemma"))
        except InputError:
            return False

    expected = {*SUPPORTED_LANGUAGES, "no"} & set(language_codes())
    assert set(filter(offered, language_codes())) == expected


def test_an_analyzer_survives_json():
    analyzer = Analyzer(("en", "de"), frozenset({"b", "a"}), "lemma")
    assert Analyzer.from_json(json.loads(json.dumps(analyzer.as_json()))) == analyzer


@pytest.mark.parametrize(
    "change",
    [{"languages": []}, {"languages": "en"}, {"languages": ["xx"]}, {"stop_words": [1]}, {"stemmer": "x"}],
)
def test_a_damaged_analyzer_is_refused(change):
    with pytest.raises(ValueError, match=r"language|stemmer"):
        Analyzer.from_json(Analyzer(("en",)).as_json() | change)
