import json

import polars as pl
import pytest
from click.testing import CliRunner

import gemsift
from gemsift.cli import app

DOCUMENTS = """id,title,year,body
007,Night feeds,2020,Our baby wakes up twice in the night and wants to be fed.
a b,Winter tyres,2021,The car needs new tyres before the snow comes to the hills.
c,Engine trouble,2022,The car would not start in the cold \x1b]0;x\x07 [red]morning[/red] at all.
d,Tomatoes,2022,The tomatoes in the garden are ripe and we have far too many.
"""


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "200"})


def found(*arguments):
    return [
        json.loads(line) for line in invoke("search", *arguments, "--format", "jsonl").stdout.splitlines()
    ]


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs.csv").write_text(DOCUMENTS)
    done = invoke("index", "docs.csv", "-o", "docs.index")
    assert (done.exit_code, done.stdout) == (0, "")
    assert 'Searching "title", "body"' in done.stderr
    assert 'by the column "id"' in done.stderr
    return tmp_path / "docs.index"


def test_hits_have_ids_snippets_and_columns(index):
    hit = found(index, "newborn")[0]
    assert (hit["id"], hit["row"], hit["rank"], hit["columns"]["title"]) == ("007", 1, 1, "Night feeds")
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["baby"]
    assert found(index, "engine", "--rank", "bm25")[0]["id"] == "c"


def test_the_table_shows_text_as_text(index):
    shown = invoke("search", index, "cold", "engine").stdout
    assert "**Engine** trouble" in shown
    assert "[red]morning[/red]" in shown
    assert not set(shown) & set("\x1b\x07")


def test_nothing_found_is_no_error(index):
    done = invoke("search", index, "qzxwv")
    assert (done.exit_code, done.stdout) == (0, "")
    assert "Nothing was found" in done.stderr


def test_where_and_like(index):
    for year, id in ((2021, "a b"), (2022, "c")):
        assert [hit["id"] for hit in found(index, "car", "--top", 1, "--where", f"year = {year}")] == [id]
    assert found(index, "--like", "a b")[0]["id"] == "c"


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("q.csv", "id,text\nq1,snow\n02,ripe tomato\n", ["q1", "02"]),
        ("q.csv", "id,text\n5,snow\n", ["5"]),
        ("q.jsonl", '{"_id": "x", "text": "snow"}\n{"_id": "y", "text": "tomato"}\n', ["x", "y"]),
        ("q.tsv", "301\tsnow on the hills\n302\tripe tomato\n", ["301", "302"]),
        ("q.tsv", "1\tsnow\n2\ttomato\n", ["1", "2"]),
        ("q.txt", "7\tsnow\n\n8\tripe tomato\n", ["7", "8"]),
        ("q.txt", "snow, deep\nripe tomato\n", ["1", "2"]),
    ],
)
def test_a_batch_becomes_a_trec_run(index, name, content, ids):
    index.with_name(name).write_text(content)
    done = invoke("search", index, "--queries", name, "--format", "trec", "--rank", "bm25")
    lines = [line.split() for line in done.stdout.splitlines()]
    expected = [[query, "Q0", id, "1"] for query, id in zip(ids, ["a%20b", "d"], strict=False)]
    assert [line[:4] for line in lines] == expected
    assert {line[5] for line in lines} == {"gemsift-bm25"}
    assert "%20" in done.stderr


def test_adding_equals_a_fresh_build(index):
    more = "e,Bikes,2023,A bike is quicker than the car when the town is busy.\n"
    index.with_name("more.csv").write_text(f"ID,Title,year,body\n{more}")
    index.with_name("all.csv").write_text(DOCUMENTS + more)
    assert invoke("index", "more.csv", "-o", index, "--add").exit_code == 0
    invoke("index", "all.csv", "-o", "all.index")
    assert found(index, "car", "--where", "year > 2021") == found(
        "all.index", "car", "--where", "year > 2021"
    )
    assert found(index, "bike")[0]["id"] == "e"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("index docs.csv --id year -o new", 'repeats "2022"'),
        ("index docs.csv -o docs.index --add", 'already holds the ids "007"'),
        ("index docs.csv -o docs.index --add --stemmer none", "--stemmer differs"),
        ("index docs.csv -o new --add", "no index at"),
        ("index docs.csv -o docs.csv", "overwrite the input"),
        ("index docs.csv -o .", "is a folder"),
        ("index docs.csv --text bdy -o new", 'Did you mean "body"'),
        ("search docs.index", "Give one of"),
        ("search docs.index car --like c", "Give one of"),
        ("search docs.index --like z", 'no document has the id "z"'),
        ("search docs.index car --format xml", "table, jsonl, trec"),
        ("search docs.index car --top 0", "--top"),
        ("search docs.index car --where yeer=1", '"year"'),
        ("search docs.csv car", "not a gemsift index"),
    ],
)
def test_mistakes_exit_2_and_change_nothing(index, arguments, message):
    before = {path: path.read_bytes() for path in index.parent.iterdir()}
    done = invoke(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert {path: path.read_bytes() for path in index.parent.iterdir()} == before


def test_python_takes_texts_and_tables(tmp_path):
    built = gemsift.index(["the baby sleeps", "the car is red"], output=tmp_path / "index", plsi=True)
    assert "row numbers" in built.notes[-1]
    table = pl.DataFrame({"text": ["a red apple"], "score": [4]})
    assert gemsift.index(table, output=tmp_path / "index", add=True).has_plsi
    matches = gemsift.search(tmp_path / "index", ["apple", "car"], top=1)
    assert matches.table.select("query", "id", "score_input").rows() == [("1", "3", 4), ("2", "2", None)]
    assert gemsift.search(tmp_path / "index", like=2, rank="bm25").rows[0, :2].tolist() == [2, -1]
    grown = gemsift.Index.load(tmp_path / "index").add("a red rose")
    assert gemsift.search(grown, "red", where="score is empty", rank="bm25").hits["id"].to_list() == [
        "2",
        "4",
    ]


def test_a_column_of_repeated_ids_is_not_taken_unasked():
    built = gemsift.index({"id": [1, 1], "text": ["one apple", "two pears"]})
    assert built.catalogue.id is None
    assert '"id" has repeats' in built.notes[-1]
