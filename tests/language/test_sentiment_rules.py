"""The built-in sentiment: its rules, lists and judgement of languages. The texts are model-written."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.errors import InputError
from gemsift.language import sentiment
from gemsift.language.sentiment import NEUTRAL, read_sentiment, score_sentiment
from gemsift.language.valence import forms, sections, valences

POSITIVE = [
    *("The staff were lovely.", "not bad", "No problems so far", "It never fails.", "I don’t hate it"),
    *("I can't recommend it enough", "Couldn't be happier", "I have never been so pleased", "5 stars"),
    *("The box was ugly but the lamp is great", "Although it is slow, it is good", "Not only cheap, great"),
    *("awfully good", "I like it too", "not too expensive", "I LOOOVE it", "well-made", "10/10", "A+"),
    *("👍", "❤️", "arrived today :)", "It did not rain. Great day.", "No, it is great", "a 5-star stay"),
]
NEGATIVE = [
    *("The staff were rude.", "not good", "It isnt very good", "I don't think it is a good idea", "1 star"),
    *("Never again", "It stopped working", "a waste of my money", "It doesn't even work", "far from perfect"),
    *("The lamp is pretty but it flickers", "It would be nice if it had a timer", "I wish it were better"),
    *(
        "too sweet",
        "It lacks charm",
        "neither funny nor clever",
        "I would not eat there again",
        "not awesome",
    ),
    *("👎", "arrived today :-(", "it's not good<br>at all", "I didn't like it", "awfully"),
]
FACTS = [
    *("The meeting is on Tuesday at three.", "Paris is the capital of France.", "She works at a bank."),
    *("Released on 10/10/2020.", "The train leaves at 10:30 (platform 3).", "See http://example.com/great"),
    *("We'll call, and he'll answer. I'll write.", "Set an alarm as well.", "if x<3: y", "No", "No comment"),
]


def score(text):
    return score_sentiment([text])[0]


@pytest.mark.parametrize(("texts", "sign"), [(POSITIVE, 1), (NEGATIVE, -1), (FACTS, 0)])
def test_each_text_falls_on_its_side(texts, sign):
    scores = score_sentiment(texts)
    sides = np.sign(scores) * (np.abs(scores) >= NEUTRAL)
    assert [text for text, side in zip(texts, sides, strict=True) if side != sign] == []


def test_strengths_are_in_order():
    texts = ["very bad", "bad", "slightly bad", "not bad", "good", "very good", "absolutely superb!"]
    assert (np.diff(score_sentiment(texts)) > 0).all()
    assert score("It is good.") > score("Is it good?") > score("If it is good.") > 0


def test_the_score_follows_the_documented_formula():
    lists = valences()
    good, bad = (lists.values[lists.entries[word]] for word in ("great", "rude"))
    assert score("great, rude, great") == pytest.approx(
        (2 * good + 1.2 * bad) / (2 * good - 1.2 * bad + 1.65)
    )


def test_long_texts_do_not_saturate():
    good, bad, plain = "The room was great. ", "The bed was awful. ", "We went to the town by bus. "
    glowing, mixed, sparse = score_sentiment([good * 500, (good * 3 + bad) * 125, (good + plain * 20) * 25])
    assert glowing > 0.8
    assert NEUTRAL < mixed < 0.5
    assert NEUTRAL < sparse < 0.5


def test_other_languages_and_empty_texts_get_no_score():
    others = {
        "de": "Das Essen war sehr gut und der Service auch, super.",
        "fr": "Le service est terrible et je ne reviendrai pas.",
        "es": "La comida estaba muy buena y el servicio también.",
        "ru": "Это очень хороший товар",
        "zh": "优质产品",
        "ja": "これはとても良い商品です",
        "und": "ძალიან კარგი",
        "": " ... ",
    }
    texts = [
        *others.values(),
        "",
        "The café was great",
        "Ten dollars",
        "Great product",
        "It is a lamp for the desk",
    ]
    assert read_sentiment(texts).languages.tolist()[: len(others)] == list(others)
    assert np.isnan(score_sentiment(texts)).tolist() == [True] * 9 + [False] * 4


def test_a_text_too_short_to_tell_follows_the_others():
    spanish = ["La comida estaba muy buena y el servicio también.", "No me gusta nada el color de la caja."]
    assert np.isnan(score_sentiment([*spanish, "Producto malo", "Great product", "👍"])).tolist() == [
        *(True, True, True, False, False)
    ]


def test_a_given_language_holds_for_every_text():
    assert np.isnan(score_sentiment(["great"], "de")).all()
    assert score_sentiment(["Das ist der great Hund"], "en-GB")[0] > 0
    with pytest.raises(InputError, match="klingon"):
        score_sentiment(["great"], "klingon")
    assert score_sentiment([]).shape == (0,)


PIECES = st.sampled_from(
    ["not", "good", "but", "waste", "of", "money", "too", ".", "!", ":)", "\0", "\ud800"]
)


@given(st.lists(st.lists(PIECES | st.text(max_size=4), max_size=8).map(" ".join), max_size=6))
def test_a_score_is_bounded_and_depends_on_its_text_alone(texts):
    together = score_sentiment(texts, "en")
    assert not (np.abs(together) >= 1).any()
    np.testing.assert_array_equal(together, [score_sentiment([text], "en")[0] for text in texts])


def test_blocks_make_no_difference(monkeypatch):
    texts = [*POSITIVE, "Das ist nicht gut und auch nicht neu", *NEGATIVE, "", *FACTS]
    whole = score_sentiment(texts)
    monkeypatch.setattr(sentiment, "_BLOCK", 7)
    np.testing.assert_array_equal(score_sentiment(texts), whole)


def test_regular_forms():
    assert forms("stop+") == ("stop", "stops", "stopped", "stopping")
    assert forms("worry+") == ("worry", "worries", "worried", "worrying")
    assert forms("hate+") == ("hate", "hates", "hated", "hating")


def test_no_word_or_phrase_is_listed_twice():
    words = [word for name in ("words", "fitted") for *_, text in sections(name) for word in text.split()]
    phrases = [line for *_, text in sections("phrases") for line in text.strip().split("\n")]
    assert [entry for entry, count in Counter(words + phrases).items() if count > 1] == []


def test_every_listed_symbol_is_found():
    listed = [(symbol, value) for _, value, text in sections("symbols") for symbol in text.split()]
    scores = score_sentiment([f"so {symbol}" for symbol, _ in listed])
    assert [
        symbol for (symbol, value), found in zip(listed, scores, strict=True) if not found * value > 0
    ] == []


def test_scoring_needs_no_heavy_library():
    code = (
        "import sys; from gemsift.language.sentiment import score_sentiment as s; s(['good']); "
        "print({'sklearn', 'tokenizers', 'onnxruntime', 'vaderSentiment'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
