import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.language import tokens as module
from gemsift.language.numbering import number_lines, rank_lines
from gemsift.language.tokens import tokenize


def split(*texts):
    tokens = tokenize(texts)
    return [[tokens.words[word] for word in own] for own in np.split(tokens.ids, tokens.offsets[1:-1])]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++, C# and F#.", "C++ C# and F#"),
        ("Wi-Fi e-mail COVID-19 USB-C", "Wi-Fi e-mail COVID-19 USB-C"),
        ("state-of-the-art top-up", "state of the art top up"),
        ("don't don’t 'quoted' dogs'", "don't don’t quoted dogs"),
        ("the U.S. paid 3.5 or 1,200 to R&D.Then left", "the U.S paid 3.5 or 1,200 to R&D Then left"),
        ("see https://a.example/b?c=d or www.a.example now", "see or now"),
        ("bit.ly/3xY shop.example.com/a?b=c on node.js/ASP.NET/Amazon.com", "on node js ASP NET Amazon com"),
        ("@help_desk mail jo.doe@mail.example please, 5 @ 3", "mail please 5 3"),
        ("one<br />two &amp; three&#33; List<String>", "one two three List String"),
        ("no\xa0break\u3000space \x1b[31mred\x1b[0m", "no break space red"),
        ("आधुनिक मानक हिन्दी", "आधुनिक मानक हिन्दी"),
        ("اللُّغَة العربية، שָׁלוֹם", "اللُّغَة العربية שָׁלוֹם"),
        ("今天天气很好", "今天 天气 很好"),
        ("新しいiPhoneを買う", "新しい iPhone を 買う"),
        ("อากาศดีมาก", "อากาศ ดี มาก"),
        ("👍️ 🇩🇪 — …", ""),
        ("a\ud800b\x00c", "a b c"),
        ("short " + "x" * 500, "short"),
    ],
)
def test_words(text, words):
    assert split(text) == [words.split()]


@given(st.lists(st.text("abcXYZ019éжλ ;!()\n", max_size=60), min_size=1, max_size=8))
def test_plain_text_splits_as_a_regular_expression_does(texts):
    assert split(*texts) == [re.findall(r"\w+", text) for text in texts]


@given(
    st.lists(st.text(max_size=30) | st.text("aw1+#-.'&@:/_ \n中文ก\xad", max_size=30), min_size=1, max_size=8)
)
def test_a_document_splits_the_same_alone_as_among_others(texts):
    assert split(*texts) == [split(text)[0] for text in texts]


def test_blocks_do_not_change_the_result(monkeypatch, documents):
    texts = documents(50)[0]
    whole = split(*texts)
    monkeypatch.setattr(module, "_BLOCK", 100)
    assert split(*texts) == whole


@given(st.lists(st.text("ab\x01é", max_size=30) | st.text("ab", max_size=2).map(lambda end: "x" * 15 + end)))
def test_lines_are_numbered_as_a_dict_would_and_ranked_as_sorted_would(words):
    lines = "".join(f"{word}\n" for word in words).encode()
    for number, distinct in (number_lines, list(dict.fromkeys(words))), (rank_lines, sorted(set(words))):
        found = number(lines)
        assert found.counts.tolist() == [words.count(word) for word in distinct]
        assert found.lines.decode().split("\n")[:-1] == distinct
        assert found.ids.tolist() == [distinct.index(word) for word in words]


def test_text_is_written_back_with_its_joins_and_breaks():
    assert tokenize(["ASP.NET top-up,  now 天气很好"]).text(0) == "ASP.NET top-up. now 天气很好"


def test_time_is_linear_in_a_hostile_text():
    assert split("<b " * 50_000 + "a@" * 50_000 + "&a" * 50_000 + " end")[0][-1] == "end"
