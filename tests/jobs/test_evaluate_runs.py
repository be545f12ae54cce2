"""`evaluate` on searches and on predicted classes."""

import gzip
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from PIL import Image
from sklearn.metrics import f1_score, precision_recall_fscore_support

import gemsift
from gemsift import InputError
from gemsift.cli import app

RUN = "1 Q0 007 1 2.5 x\n1 Q0 7 2 1.5 x\n1 Q0 NA 3 0.5 x\n2 Q0 7 1 9 x\n2 Q0 8 2 -1e-3 x\n"
QRELS = "1 0 7 2\n1 0 NA 1\n1 0 007 0\n2 0 8 1\n2 0 9 1\n"
MAP = ((1 / 2 + 2 / 3) / 2 + 1 / 2 / 2) / 2
HITS = pl.DataFrame(
    [
        (query, doc, int(rank), float(score))
        for query, _, doc, rank, score, _ in map(str.split, RUN.splitlines())
    ],
    ["query_id", "doc_id", "rank", "score"],
    orient="row",
)
GRADES = {"1": {"7": 2, "NA": 1, "007": 0}, "2": {"8": 1, "9": 1}}


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder / name)


def parquet(table):
    table.write_parquet(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path, "run.txt", RUN), "--qrels", write(tmp_path, "qrels.txt", QRELS)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run", RUN),
        ("run.tsv", RUN.replace(" ", "\t").rstrip()),
        ("run.txt", "\n " + RUN.replace(" ", "  ").replace("\n", " \r\n\r\n")),
        ("run.txt", RUN.encode("utf-16")),
        ("run.gz", gzip.compress(RUN.encode(), mtime=0)),
        ("run.csv", HITS.write_csv()),
        ("run.txt", HITS.write_csv(separator="\t")),
        ("run.csv", HITS.write_csv(separator=";", decimal_comma=True)),
        ("run.csv", HITS.drop("score").reverse().write_csv()),
        ("run.csv", HITS.drop("score", "rank").write_csv()),
        ("run.jsonl", HITS.write_ndjson()),
        ("run.json", '{"1": {"007": 2.5, "7": 1.5, "NA": 0.5}, "2": {"7": 9, "8": -1}}'),
        ("run.jsonl", HITS.cast({"query_id": pl.Int64}).write_ndjson()),
        ("run.json", json.dumps(HITS.to_dict(as_series=False), indent=1)),
        ("run.parquet", parquet(HITS)),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_files_of_runs(name, content, tmp_path):
    assert gemsift.evaluate(write(tmp_path, name, content), qrels=GRADES)["MAP"] == pytest.approx(MAP)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("qrels.txt", QRELS),
        ("test.tsv", "query-id\tcorpus-id\tscore\n" + QRELS.replace(" 0 ", " ").replace(" ", "\t")),
        ("short.tsv", QRELS.replace(" 0 ", "\t")),
        ("flags.csv", "qid,docno,relevant\n1,7,TRUE\n1,NA,TRUE\n1,007,FALSE\n2,8,TRUE\n2,9,TRUE\n"),
        ("qrels.csv", "Query,Document\n1,7\n1,NA\n2,8\n2,9\n"),
    ],
)
def test_files_of_judgements(name, content, tmp_path):
    assert gemsift.evaluate(HITS, qrels=write(tmp_path, name, content))["MAP"] == pytest.approx(MAP)


@pytest.mark.parametrize(
    "run",
    [
        HITS.to_pandas().rename(columns={"query_id": "qid", "doc_id": "docno"}),
        HITS.to_dicts(),
        HITS.to_dict(as_series=False),
        HITS.with_columns(pl.col("query_id").cast(pl.Float64)),
        {1: ["007", 7, "NA"], 2: {7: np.float32(2), 8: 1}},
    ],
)
def test_runs_in_python(run):
    assert gemsift.evaluate(run, qrels=GRADES)["MAP"] == pytest.approx(MAP)


@pytest.mark.parametrize(
    ("run", "qrels", "message"),
    [
        (QRELS, RUN, "The run comes first"),
        (RUN + "\n2 Q0 my file 3 0.1 x\n", QRELS, "line 7: .* has 7 fields"),
        (RUN + "2 Q0 9 3 0.1\n", QRELS, "line 6: .* has 5 fields"),
        (RUN + "2 Q0 9 3 nan x\n", QRELS, "line 6: .* lacks a number"),
        (RUN, QRELS + "2 0 3 0.5\n", 'document "3" has the grade 0.5'),
        ("\n", QRELS, "is empty"),
        ("name,score\na,1\n", QRELS, 'It has "name", "score"'),
        ("query,doc,score\n1,7,1\n1,8,high\n", QRELS, 'row 2 is "high"'),
        ("query,doc,score\n1,7,1\n,8,2\n", QRELS, 'row 2 has no "query"'),
        ('{"query": 1, "id": 7, "score": 1}\n{"query": 1, "i', QRELS, "row 2 could not be read"),
        ("q1 Q0 7 1 1 x\n", QRELS, 'the run has "q1", and the judgements have "1", "2"'),
    ],
)
def test_mistakes_in_the_files(run, qrels, message, tmp_path):
    with pytest.raises(InputError, match=message):
        gemsift.evaluate(write(tmp_path, "run", run), qrels=write(tmp_path, "qrels", qrels))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"qrels": GRADES, "truth": "label"}, "--truth is for groups"),
        ({"qrels": GRADES, "cutoff": 0}, "--cutoff must be"),
        ({"qrels": GRADES, "curve": "curve.pdf"}, ".svg or .png"),
        ({"qrels": "absent.txt"}, "no file"),
        ({"qrels": {"1": "7"}}, "type str"),
        ({"curve": "curve.svg"}, "--qrels"),
        ({"match": "name"}, "--truth"),
    ],
)
def test_mistaken_options(options, message):
    with pytest.raises(InputError, match=message):
        gemsift.evaluate(HITS, **options)


def test_what_does_not_match_is_told():
    strangers = gemsift.evaluate({"1": ["d7"], "2": ["d8"]}, qrels=GRADES)
    assert strangers["MAP"] == 0
    assert 'the run has "d7", "d8", and the judgements have "7"' in strangers.notes[0]
    assert "number the queries" in gemsift.evaluate({"1": ["8"], "2": ["7"]}, qrels=GRADES).notes[0]
    assert gemsift.evaluate(
        {"1": ["7", "7"], "5": ["7"], "3": ["7"]}, qrels=GRADES | {"3": {"7": 0}}
    ).notes == (
        'Left out 1 query with no judgement: "5".',
        'Scored 0 for 1 query with no hit in the run: "2".',
        'Scored 0 for 1 query with no relevant document: "3".',
        "In the run, passed over 1 line whose query and document come again later.",
    )
    assert gemsift.evaluate({"1": [], "2": {}}, qrels=GRADES)["MAP"] == 0


def test_every_form_of_a_search_scores_alike(tmp_path):
    table = {
        "id": ["a 1", "b", "c", "d"],
        "text": ["red apple", "red red car", "green apple tree", "blue car"],
    }
    index = gemsift.index(
        table, text="text", id="id", encoder="none", language="en", output=tmp_path / "index"
    )
    found = gemsift.search(index, ["red apple", "blue car"], rank="bm25")
    runs = [found, found.table, write(tmp_path, "run", found.as_trec())]
    runs.append(write(tmp_path, "run.jsonl", found.as_jsonl()))
    for qrels in ({1: ["a 1"], 2: ["b"]}, write(tmp_path, "qrels", "1 0 a%201 1\n2 0 b 1\n")):
        assert [gemsift.evaluate(run, qrels=qrels)["MAP"] for run in runs] == [0.75] * 4


def test_the_command(files):
    done = CliRunner().invoke(app, ["evaluate", "-", *files[1:], "--cutoff", "2"], input=RUN)
    lines = dict(map(str.split, done.stdout.splitlines()))
    assert (lines["MAP"], lines["precision@2"], done.stderr) == (f"{MAP:.4f}", "0.5000", "")
    done = CliRunner().invoke(app, ["evaluate", *files, "--per-query"])
    table = pd.read_csv(io.StringIO(done.stdout), sep="\t")
    assert table["query"].tolist() == ["1", "2", "all"]
    assert table["MAP"].tolist() == pytest.approx([7 / 12, 1 / 4, MAP], abs=1e-4)
    assert CliRunner().invoke(app, ["evaluate", *files[::-1]]).exit_code == 2


def test_scoring_a_run_loads_neither_scikit_learn_nor_numba(files):
    code = "import gemsift as g, sys; g.evaluate(sys.argv[1], qrels=sys.argv[3]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, *files], text=True).split()
    assert {"polars", "sklearn", "numba"}.intersection(loaded) == {"polars"}


def test_the_curve_is_drawn_where_its_values_are(tmp_path):
    for name in ("curve.svg", "curve.PNG") * 2:
        points = gemsift.evaluate(HITS, qrels=GRADES, curve=tmp_path / name).curve.to_numpy()
    path = ElementTree.parse(tmp_path / "curve.svg").findall(".//{*}path")[-2].get("d")
    drawn = np.array(path.removeprefix("M").removesuffix("h.1").split(), float).reshape(-1, 2)
    np.testing.assert_allclose(drawn / 999, [0, 1] + points * [1, -1], atol=1e-3)
    with Image.open(tmp_path / "curve.PNG") as image:
        assert {image.getpixel((150 + int(x), 160 + int(y))) for x, y in drawn} == {(0x24, 0x56, 0x9C)}


def test_a_picture_of_the_users_is_not_replaced(tmp_path):
    logo = write(tmp_path, "logo.svg", "<svg/>")
    with pytest.raises(InputError, match="not a curve that gemsift drew"):
        gemsift.evaluate(HITS, qrels=GRADES, curve=logo)
    assert (tmp_path / "logo.svg").read_text() == "<svg/>"


def test_predicted_classes_equal_scikit_learn():
    generator = np.random.default_rng(0)
    truth = generator.choice(["cat", "dog", "eel"], 200, p=[0.6, 0.3, 0.1]).tolist()
    guesses = generator.choice(["cat", "dog", "fox", ""], 200, p=[0.2, 0.6, 0.1, 0.1]).tolist()
    table = {"label": truth, "guess": [own.upper() for own in guesses]}
    scores, names = gemsift.evaluate(table, truth="label", predicted="guess"), ["cat", "dog", "eel", "fox"]
    options = {"labels": names, "zero_division": 0}
    assert scores.classes["class"].str.to_lowercase().to_list() == names
    expected = precision_recall_fscore_support(truth, guesses, average=None, **options)
    np.testing.assert_allclose(
        scores.classes.select("precision", "recall", "F", "size").to_numpy().T, expected
    )
    assert scores["accuracy"] == pytest.approx(np.mean(np.array(truth) == guesses))
    assert scores["F"] == pytest.approx(f1_score(truth, guesses, average="weighted", **options))
    assert scores["macro F"] == pytest.approx(f1_score(truth, guesses, average="macro", **options))


def test_a_classifiers_assignments_are_scored_by_name(documents, tmp_path):
    (texts, labels), (new, truth) = documents(12), documents(5, seed=1)
    model = tmp_path / "model.gemsift"
    gemsift.train(
        {"text": texts, "label": labels}, label="label", method="naive-bayes", encoder="none", output=model
    )
    gemsift.assign(model, {"text": new, "label": ["garden", *truth[1:]]}, output=tmp_path / "new.csv")
    done = CliRunner().invoke(app, ["evaluate", str(tmp_path / "new.csv"), "--truth", "label"])
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["accuracy", "0.9500"] in lines
    assert ["money", "4", "5", "0.800", "1.000", "0.889"] in lines


def test_names_are_taken_from_assignments_and_numbers_are_groups():
    table = {"stars": [1, 1, 2, 2], "group": [2, 2, 1, 1], "group_name": ["1", "2", "2", "2"]}
    assert gemsift.evaluate(table, truth="stars")["accuracy"] == 0.75
    as_groups = gemsift.evaluate(table, truth="stars", predicted="group")
    assert as_groups["accuracy"] == gemsift.evaluate(table, truth="stars", match="best")["accuracy"] == 1
    assert "--match name" in as_groups.notes[0]
    assert gemsift.evaluate(table, truth="stars", predicted="group", match="name")["accuracy"] == 0
