from hypothesis import given
from hypothesis import strategies as st

from gemsift.describe import passages
from gemsift.describe.key_phrases import key_phrases

TEXTS = [
    "The Bank of England raised the interest rate. This interest rate is rare, the Bank of England said.",
    "My battery life is poor. I was promised a long battery life, and the charging cable was missing.",
    "Ada Lovelace's notes describe the engine. Ada Lovelace's name is on a language.",
]


def test_whole_phrases_come_first_and_their_parts_not_at_all():
    bank, battery, ada = key_phrases(TEXTS)
    assert set(bank[:2]) == {"Bank of England", "interest rate"}
    assert not {"Bank", "England", "interest", "rate"} & set(bank)
    assert battery[:2] == ["battery life", "charging cable"]
    assert ada[0] == "Ada Lovelace"


def test_other_languages():
    german = "Die rote Karte war hart. Über die rote Karte wird noch gestritten, und der Trainer ist wütend."
    assert key_phrases([german], 1) == [["rote Karte"]]
    assert key_phrases(["人工智能是未来。我们的人工智能很好。"], 1, "zh") == [["人工智能"]]


def test_texts_with_nothing_to_say():
    assert key_phrases([]) == []
    assert key_phrases(["", "it is", "12 345"]) == [[], [], []]


def test_order_copies_and_blocks_change_nothing(monkeypatch):
    expected = key_phrases(TEXTS)
    monkeypatch.setattr(passages, "_BLOCK", 4)
    assert key_phrases([*TEXTS[::-1], TEXTS[0]]) == [*expected[::-1], expected[0]]


WORDS = st.sampled_from(["the", "of", "not", "up", "red", "Card", "e-mail", "cards", "7", "word,", "end."])


@given(st.lists(st.lists(WORDS, max_size=20).map(" ".join), max_size=4), st.integers(0, 4))
def test_phrases_are_distinct_and_as_written(texts, count):
    for text, phrases in zip(texts, key_phrases(texts, count), strict=True):
        assert len(set(phrases)) == len(phrases) <= count
        assert all(phrase in text for phrase in phrases)
