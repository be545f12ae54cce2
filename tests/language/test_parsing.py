"""Running a spaCy model: against spaCy itself, and on awkward texts."""

import sys
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.compute.blocks import threads
from gemsift.errors import InputError, MissingExtraError
from gemsift.language import parsing
from gemsift.language.parsing import parse, split_pieces
from gemsift.language.pipelines import load_pipeline, model_for

MODEL = "en_core_web_sm"
TEXTS = [
    "Angela Merkel visited Paris on Monday. She didn't meet the press.",
    "The card that I ordered was sent by Royal Mail to New York.",
    "",
    "Why?",
]


@pytest.fixture(scope="module")
def pipeline():
    if find_spec(MODEL) is None:
        pytest.skip(f"needs spaCy's model: python -m spacy download {MODEL}")
    return load_pipeline(MODEL)


def test_the_words_and_entities_are_spacys(pipeline):
    import spacy

    for sentences, doc in zip(parse(TEXTS, pipeline), spacy.load(MODEL).pipe(TEXTS), strict=True):
        words = [
            (own.start + w.start, w.lemma, w.pos, w.tag, w.features, w.dep, own.words[w.head].text)
            for own in sentences
            for w in own.words
            if w.head >= 0
        ]
        assert words == [
            (w.idx, w.lemma_, w.pos_, w.tag_, str(w.morph), w.dep_, w.head.text) for w in doc if w.head != w
        ]
        entities = [(*own.bounds(span), span.label) for own in sentences for span in own.entities]
        assert entities == [(span.start_char, span.end_char, span.label_) for span in doc.ents]


@settings(max_examples=25)
@given(text=st.lists(st.sampled_from([*"\n\n \t\xa0\x1b\u2028.é_好👍", "Ada", "won't", "\r\n"])).map("".join))
def test_words_are_slices_of_the_text_and_only_blanks_are_lost(pipeline, text):
    [sentences] = parse([text], pipeline)
    words = [(own.start + word.start, word.text) for own in sentences for word in own.words]
    assert all(text.startswith(word, start) for start, word in words)
    assert all(text.startswith(own.text, own.start) for own in sentences)
    assert "".join(word for _, word in words) == "".join(text.replace("\x1b", "").split())


@pytest.mark.parametrize(
    "text", ["Dogs bark loudly. " * 2000, "x" * 12_000, "好" * 12_000, "one\n \ntwo " * 5, ""]
)
def test_pieces_are_short_and_make_up_the_text(text):
    pieces = list(split_pieces(text))
    assert "".join(piece for _, piece in pieces) == text
    assert all(len(piece) <= 5000 and text.startswith(piece, start) for start, piece in pieces)
    assert "." not in text or all(piece.endswith("loudly. ") for _, piece in pieces)


def test_a_text_longer_than_spacy_takes(pipeline):
    text = "Ada met Bob in Paris. " * 50_000
    [sentences] = parse([text], pipeline)
    assert len(text) > pipeline.nlp.max_length
    assert [own.start for own in sentences] == list(range(0, len(text), 22))


def test_processes_blocks_and_order_change_nothing(pipeline, monkeypatch):
    texts = [f"{text} It took {days} days." for days in range(6) for text in TEXTS]
    expected = list(parse(texts, pipeline))
    monkeypatch.setattr(parsing, "_BATCH", 100)
    monkeypatch.setattr(parsing, "_BLOCK", 900)
    with threads(2):
        assert list(parse(texts[::-1], pipeline))[::-1] == expected


def test_only_the_needed_components_run(pipeline):
    assert pipeline.unneeded(syntax=True, entities=False) == ["ner"]
    assert set(pipeline.nlp.pipe_names) - set(pipeline.unneeded(syntax=False, entities=True)) == {"ner"}


def test_a_missing_model_says_how_to_get_it(tmp_path):
    spacy = pytest.importorskip("spacy")
    with pytest.raises(MissingExtraError, match="python -m spacy download xx_absent_sm"):
        load_pipeline("xx_absent_sm")
    with pytest.raises(MissingExtraError, match="not installed"):
        load_pipeline("numpy")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(InputError, match="cannot find entities"):
        next(parse(TEXTS, load_pipeline(model_for("en", tmp_path))))


def test_without_spacy_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(MissingExtraError, match=r"gemsift\[nlp\].*spacy download de_core_news_sm"):
        load_pipeline.__wrapped__(model_for("de", None))


def test_a_language_without_a_model():
    with pytest.raises(InputError, match="no model for text in Thai"):
        model_for("th", None)
