"""gemsift sentiment, from Python and as a command."""

import csv
import io

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import gemsift
from gemsift.cli import app

ROWS = """id,stars,text,sentiment,sentiment_input
007,10,"It is a great lamp, and I love it",=1+1,a
008,2,The lamp stopped working,x,b
009,2,,y,c
010,2,Die Lampe ist nicht gut und auch nicht neu,z,d
011,,The lamp is on the table,w,e
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return tmp_path / "rows.csv"


def invoke(*arguments):
    return CliRunner().invoke(app, ["sentiment", *map(str, arguments)], catch_exceptions=False)


def test_every_row_and_column_is_kept(source, tmp_path):
    done = invoke(source, "-o", tmp_path / "scored.csv")
    assert done.exit_code == 0
    assert "3 of 5 rows have a score" in done.stderr
    rows = list(csv.DictReader(io.StringIO((tmp_path / "scored.csv").read_text())))
    assert [row["id"] for row in rows] == ["007", "008", "009", "010", "011"]
    assert (rows[0]["sentiment_input_input"], rows[0]["sentiment_input"]) == ("'=1+1", "a")
    assert float(rows[0]["sentiment"]) > 0.5 > -0.5 > float(rows[1]["sentiment"])
    assert [(row["sentiment"], row["sentiment_note"]) for row in rows[2:4]] == [
        ("", "no words"),
        ("", "language not covered: German"),
    ]
    assert invoke(source).stdout_bytes == (tmp_path / "scored.csv").read_bytes()


def test_groups_are_summed_up_in_the_order_of_their_numbers(source):
    result = gemsift.sentiment(source, by="stars")
    assert result.summary.drop("stars", "mean").rows() == [(3, 1, 0, 0, 1), (1, 1, 1, 0, 0), (1, 1, 0, 1, 0)]
    np.testing.assert_allclose(result.summary["mean"], result.scores[[1, 0, 4]])
    printed = invoke(source, "--by", "stars").stdout.splitlines()
    assert [line.split()[0] for line in printed] == ["stars", "2", "10", "(empty)"]


def test_a_group_column_may_be_called_as_a_measure_is():
    table = pl.DataFrame({"text": ["good", "bad"], "mean": [False, True]})
    assert gemsift.sentiment(table, by="mean").summary.columns[:2] == ["mean_input", "rows"]


def test_order_and_threads_make_no_difference(example):
    table = pl.read_csv(example)
    first = gemsift.sentiment(table, by="rating", jobs=1)
    second = gemsift.sentiment(table.reverse(), by="rating", jobs=2)
    np.testing.assert_array_equal(first.scores, second.scores[::-1])
    assert first.summary.equals(second.summary)
    assert first.summary["mean"][0] < 0 < first.summary["mean"][-1]


def test_several_text_columns_are_read_as_one():
    table = pl.DataFrame({"title": ["Not", None], "body": ["Great lamp", None]})
    scores = gemsift.sentiment(table, text=["title", "body"]).scores
    assert scores[0] > 0
    assert np.isnan(scores[1])


def test_only_an_earlier_result_is_replaced(source, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    assert [invoke(source, "-o", tmp_path / "scored.csv").exit_code for _ in range(2)] == [0, 0]
    for name, message in {
        "rows.csv": "the input",
        "mine.csv": "is not a file of",
        "a.xlsx": "as CSV",
    }.items():
        done = invoke(source, "-o", tmp_path / name)
        assert (done.exit_code, message in done.stderr) == (2, True)
    assert (source.read_text(), (tmp_path / "mine.csv").read_text()) == (ROWS, "a,b\n1,2\n")


@pytest.mark.parametrize(
    "options", [("--by", "star"), ("--text", "body"), ("--language", "klingon"), ("--jobs", 0)]
)
def test_a_wrong_option_is_one_message(source, options):
    done = invoke(source, *options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert str(options[1]) in done.stderr
