import json

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import gemsift
from gemsift.cli import app
from gemsift.describe import abstracts, passages
from gemsift.errors import InputError
from gemsift.jobs import summarize as job

REVIEWS = [
    "The battery life is very short on this phone.",
    "Battery life on this phone is short.",
    "Such a short battery life for a phone!",
    "My aunt lives near a lighthouse in Wales.",
    "The screen is bright and sharp outdoors.",
    "I like how bright and sharp the screen is.",
]


def invoke(*arguments, **options):
    return CliRunner().invoke(app, ["summarize", *map(str, arguments)], catch_exceptions=False, **options)


def rows_of(summaries, at=0):
    return [sentence["row"] for sentence in summaries["sentences"][at]]


def test_each_common_point_is_made_once():
    first, second = rows_of(gemsift.summarize(REVIEWS, together=True, sentences=2))
    assert first in (1, 2, 3)
    assert second in (5, 6)
    assert len(rows_of(gemsift.summarize(REVIEWS, together=True, sentences=6))) == 3


def test_a_pasted_signature_does_not_win():
    texts = [f"{text} Sent from my shiny new tablet computer." for text in REVIEWS]
    assert "tablet" not in gemsift.summarize(texts, together=True, sentences=2)["summary"][0]


def test_prose_is_preferred_to_code_and_table_rows():
    texts = [
        "phone | battery life | short | screen | bright | sharp",
        "phone[battery_life] = {short}",
        *REVIEWS,
    ]
    assert min(rows_of(gemsift.summarize(texts, together=True, sentences=2))) > 2


def test_a_document_is_summarised_in_reading_order_and_copies_trace_to_themselves():
    text = " ".join(REVIEWS[::-1])
    texts = [text, "", f"  {text}", text]
    found = gemsift.summarize(texts, sentences=2)
    assert [rows_of(found, at) for at in range(4)] == [[1, 1], [], [3, 3], [4, 4]]
    assert "screen" in found["summary"][0].splitlines()[0]
    for sentence in found["sentences"].explode().drop_nulls():
        assert texts[sentence["row"] - 1][sentence["start"] : sentence["end"]] == sentence["text"]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*REVIEWS, "", "ok", "!!"]), max_size=8), st.integers(1, 30))
def test_the_budget_of_words_holds(texts, words):
    lines = gemsift.summarize([*texts, REVIEWS[0]], together=True, words=words)["summary"][0].splitlines()
    assert len(lines) == len(set(lines)) >= 1
    assert len(lines) == 1 or len(" ".join(lines).split()) <= words


@pytest.mark.parametrize("options", [{}, {"by": "subject"}, {"together": True}])
def test_row_order_threads_and_blocks_change_nothing(documents, options, monkeypatch):
    table = pl.DataFrame(dict(zip(("text", "subject"), documents(30), strict=True)))
    first = gemsift.summarize(table, jobs=1, **options)
    order = np.random.default_rng(0).permutation(table.height)
    monkeypatch.setattr(passages, "_BLOCK", 50)
    second = gemsift.summarize(table[order], jobs=2, **options)
    expected = first.table if options else first.table[order]
    assert expected.select("summary", "key_phrases").equals(second.table.select("summary", "key_phrases"))


def test_batches_and_samples_keep_each_sentence_with_its_group(documents, monkeypatch):
    texts, subjects = documents(30)
    monkeypatch.setattr(abstracts, "_BATCH", 700)
    monkeypatch.setattr(job, "_READ", 500)
    found = gemsift.summarize({"text": texts, "subject": subjects}, by="subject")
    assert found["records"].to_list() == [30] * 4
    assert "4 large groups" in found.notes[-1]
    for subject, sentences in found.table.select("subject", "sentences").rows():
        assert {subjects[own["row"] - 1] for own in sentences} == {subject}
        assert all(texts[own["row"] - 1] == own["text"] for own in sentences)


def test_where_keeps_row_numbers_and_rows_without_a_group_are_noted():
    table = {"text": REVIEWS, "stars": [1, 1, 1, 3, 5, 5], "summary": ["a", "a", "a", None, "b", " "]}
    assert gemsift.summarize(table, where="stars > 3")["row"].to_list() == [5, 6]
    found = gemsift.summarize(table, by="summary")
    assert found.table.select("summary_input", "records").rows() == [("a", 3), ("b", 1)]
    assert "Left out 2 rows" in found.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "text", "together": True}, "Leave out one"),
        ({"by": "txet"}, "no column"),
        ({"by": "blank"}, "is empty"),
        ({"text": "blank"}, "no text"),
        ({"where": "text == 'absent'"}, "no row meets"),
        ({"sentences": 0}, "--sentences"),
        ({"words": 2.5}, "--words"),
        ({"language": "klingon"}, "klingon"),
        ({"output": "summaries.xlsx"}, ".csv or .jsonl"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        gemsift.summarize({"text": REVIEWS, "blank": [""] * 6}, **options)


def test_the_command_summarises_the_groups_of_a_clustering(saved):
    result, folder = saved
    done = invoke(folder / "assignments.csv", "--by", "group_name")
    assert all(f"{group.name} ({group.size} records)" in done.stdout for group in result.groups)
    assert "Key phrases: " in done.stdout
    assert 'column "text"' in done.stderr


def test_files_are_replaced_only_if_they_hold_summaries(tmp_path):
    source = tmp_path / "in.csv"
    pl.DataFrame({"text": ["=SUM(A1) \x1b[31m breaks the sheet.", *REVIEWS]}).write_csv(source)
    for name in ("a.csv", "a.jsonl") * 2:
        assert invoke(source, "-o", tmp_path / name).exit_code == 0
    assert pl.read_csv(tmp_path / "a.csv")["summary"][0].startswith("'=SUM")
    written = (tmp_path / "a.jsonl").read_text(encoding="utf-8")
    assert written == invoke(source, "--json").stdout
    assert json.loads(written.splitlines()[1])["sentences"] == [
        {"row": 2, "start": 0, "end": len(REVIEWS[0]), "text": REVIEWS[0]}
    ]
    assert "\x1b" not in invoke(source, color=True).stdout
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    assert [invoke(source, "-o", path).exit_code for path in (source, tmp_path / "mine.csv")] == [2, 2]
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"
