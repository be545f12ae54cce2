import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.language import sentences
from gemsift.language.sentences import LONGEST, split_sentences

# A bar marks each boundary.
CASES = [
    "It works.| it is loud.| Buy it!| why not?",
    "Dr. Smith met Mrs. J. K. Jones at 5 p.m. on Friday.| They left.",
    "He lives in the U.S.| She does not.",
    "The U.S. Senate sat, e.g. on Jan. 5.| See fig. 3 and No. 7.",
    "I said no.| It is so.",
    "Lights, plugs, etc. all work.| Music, news, etc.| Alexa too.",
    "It cost $3.50 for v2.1.| 20 more came.",
    "Write to a.b@example.com or see www.Example.Com/a?b=C.| Thanks",
    "Works well.|Sounds good!|really?|I think so.",
    "well... maybe not...| But it works",
    '"Why?" he asked.| "Because."| She left (at last.)| Good.',
    "Great!! :)| Love it. 😀",
    "Steps:|\n1. Open the box|\n2. Plug it in|\n- done|\n• really",
    "A title|\n\nthe body of the text",
    "Great product|\r\nFast shipping|\r\nok",
    "This paragraph was wrapped by a program at the width of\nLondon's phone book, and goes on\nhere.",
    "One.|<br /><br />two|<br>three",
    "Er kam am 3. Mai zur 2. Runde, z.B. mit Dr. Kern.| Es war 2015.| Dann ging er.",
    "Il a dit : « Non. »| Puis il est parti.",
    "今天很好。|你呢？|他说：“好！”|真的!|是的",
    "「行く。」と言った。|はい。",
    "यह अच्छा है।| वह नहीं।",
    "كيف حالك؟| بخير.",
]


@pytest.mark.parametrize("case", CASES)
def test_boundaries(case):
    expected = [part.replace("<br />", "").replace("<br>", "").strip() for part in case.split("|")]
    assert split_sentences([case.replace("|", "")]).texts == expected


def test_blank_texts_have_no_sentences_and_blocks_change_nothing(monkeypatch):
    monkeypatch.setattr(sentences, "_BLOCK", 2)
    found = split_sentences(["", "One. Two.", " \n", "!!!", "Three"])
    assert found.texts == ["One.", "Two.", "!!!", "Three"]
    assert found.owners.tolist() == [1, 1, 3, 4]
    assert len(split_sentences([])) == 0


@pytest.mark.parametrize("piece", ["word ", "a few words, ", "字", "x" + " " * 700, ".", ". ", "!)"])
def test_a_run_on_is_cut(piece):
    found = split_sentences([piece * 2000]).texts
    assert all(0 < len(text) <= LONGEST for text in found)
    assert "".join("".join(found).split()) == "".join(piece.split()) * 2000


PIECES = [*'. ! ? … 。 " ) ( » , - 1 a B Dr The 字 😀 :) word'.split(), " ", " ", "\n", "\r", "\xa0"]  # noqa: SIM905


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=4))
def test_sentences_are_slices_that_lose_nothing_and_ignore_their_neighbours(texts):
    found = split_sentences(texts)
    for text, owner, start, end in zip(found.texts, found.owners, found.starts, found.ends, strict=True):
        assert text == texts[owner][start:end] == text.strip() != ""
    for at, text in enumerate(texts):
        own = [sentence for sentence, owner in zip(found.texts, found.owners, strict=True) if owner == at]
        assert "".join("".join(own).split()) == "".join(text.split())
        assert own == split_sentences([text]).texts
