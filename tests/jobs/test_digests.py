import json
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from markupsafe import escape

import gemsift
from gemsift.jobs import digests
from gemsift.language.sentiment import NEUTRAL, score_sentiment

GERMAN = {
    "geld": "Rechnung Zahlung Preis Konto Steuer Rabatt Kredit Bank Gebühr",
    "garten": "Tomate Erde Samen Blume Rasen Hecke Rose Ernte Schaufel",
}


def test_a_summary_traces_to_its_group_and_repeats_no_example(saved, example):
    result, folder = saved
    texts, page = pl.read_csv(example)["text"], (folder / "report.html").read_text(encoding="utf-8")
    written = json.loads((folder / "groups.json").read_text(encoding="utf-8"))["groups"]
    for group, fields in zip(result.groups, written, strict=True):
        assert 1 <= len(group.summary) <= 3
        assert fields["summary"] == [asdict(sentence) for sentence in group.summary]
        assert fields["sentiment"] == asdict(group.sentiment)
        for sentence in group.summary:
            assert result.labels[sentence.row - 1] == group.group
            assert sentence.row not in group.examples
            assert sentence.text in " ".join(texts[sentence.row - 1].split())
            assert escape(sentence.text) in page


def test_a_small_group_s_sentiment_is_that_of_all_its_records(saved, example):
    scores = score_sentiment(pl.read_csv(example)["text"].fill_null("").to_list(), "en")
    for group in saved[0].groups:
        own, found = scores[saved[0].labels == group.group], group.sentiment
        assert found.records == group.size
        expected = own.mean(), (own <= -NEUTRAL).mean(), (own >= NEUTRAL).mean()
        assert (found.mean, found.negative, found.positive) == pytest.approx(expected, abs=1e-3)


def test_a_sample_counts_copies_as_records(documents, monkeypatch):
    monkeypatch.setattr(digests, "_SCORED", 50)
    texts = [*documents(25)[0], *["The refund was a wonderful, excellent surprise."] * 900]
    (group,) = gemsift.cluster(texts, k=1, encoder="none").groups
    assert group.sentiment.records == 50
    assert group.sentiment.positive >= 0.88


def test_row_order_changes_only_the_rows(saved, example):
    table = pl.read_csv(example)
    shuffled = gemsift.cluster(table[np.random.default_rng(0).permutation(table.height)])
    for first, second in zip(saved[0].groups, shuffled.groups, strict=True):
        assert [own.text for own in first.summary] == [own.text for own in second.summary]
        assert first.sentiment == second.sentiment


def test_another_language_gets_a_note_and_no_score(documents, tmp_path):
    result = gemsift.cluster(
        documents(20, subjects=GERMAN)[0], language="de", encoder="none", output=tmp_path
    )
    assert all(group.sentiment is None and group.summary for group in result.groups)
    assert any("English only" in note for note in result.notes)
    assert 'class="sentiment"' not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_few_long_documents_are_summarised_past_their_quotes(documents):
    sentences = documents(60)[0]
    texts = [" ".join(sentences[start : start + 30]) for start in range(0, 240, 30)]
    for group in gemsift.cluster(texts, k=4, encoder="none").groups:
        assert len(group.summary) >= 1
        assert all(texts[own.row - 1].index(own.text) > 420 for own in group.summary)
