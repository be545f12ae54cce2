"""Files that a release wrote open in every later one, and give the answers that they gave then.

Each folder in `stored` is frozen. After raising the format's version, run this file to add the new one.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import gemsift
from gemsift.storage import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"
FOLDERS = sorted(STORED.glob("format-*"))
CLUSTERINGS = {"text": "feedback", "sentences": "feedback", "both": "feedback", "table": "customers"}
CLUSTERINGS |= {"bands": "usage"}
CLASSIFIERS = {"text-classifier": "feedback", "table-classifier": "customers"}
RANKS = ("hybrid", "bm25", "cosine", "lsi", "plsi")
QUERIES = ["late delivery", "my card was declined", "mouldy fruit"]
# Rows that the files were made from, and as many again that they never saw.
KNOWN = {"feedback": 70, "customers": 200, "usage": 100}
EDITS = '\n[[group]]\nname = "Moved by hand"\nmove = [1, 2]\n'


def rows(folder, source, known=False):
    table = pl.read_csv(folder / f"{source}.csv")
    return table.head(KNOWN[source]) if known else table


def assigned(folder, name):
    source = (CLUSTERINGS | CLASSIFIERS)[name]
    table = gemsift.assign(folder / f"{name}.gemsift", rows(folder, source)).assignments
    return table.select("group", "group_name", "subgroup", "note", "confidence").to_dict(as_series=False)


def found(folder, rank):
    matches = gemsift.search(folder / "feedback.index", QUERIES, rank=rank, top=3, where="rating <= 4")
    return matches.hits.select("id", "score").to_dict(as_series=False)


def test_the_present_format_is_stored():
    assert [folder.name for folder in FOLDERS] == [f"format-{own}" for own in range(1, FORMAT_VERSION + 1)]


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def release(request, tmp_path):
    """A copy of the files, and their answers."""
    folder = shutil.copytree(request.param, tmp_path / "stored")
    return folder, json.loads((folder / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CLUSTERINGS | CLASSIFIERS)
def test_a_model_assigns_as_it_did(release, name):
    folder, answers = release
    expected = answers[name]
    assert len(set(expected["group"])) > 1
    assert assigned(folder, name) == expected | {
        "confidence": pytest.approx(expected["confidence"], abs=2e-3)
    }


@pytest.mark.parametrize("name", CLUSTERINGS)
def test_an_edited_guide_finds_its_rows_in_a_new_order(release, name):
    folder, answers = release
    known = rows(folder, CLUSTERINGS[name], known=True)
    result = gemsift.cluster(known.reverse(), guide=folder / f"{name}.toml")
    expected = ["Moved by hand"] * 2 + answers[name]["group_name"][2 : len(known)]
    assert result.assignments["group_name"].reverse().to_list() == expected


@pytest.mark.parametrize("rank", RANKS)
def test_an_index_ranks_as_it_did(release, rank):
    folder, answers = release
    expected = answers[rank]
    assert len(expected["id"]) >= 2 * len(QUERIES)
    assert found(folder, rank) == expected | {"score": pytest.approx(expected["score"], abs=2e-3)}


def test_an_index_keeps_its_texts_and_takes_more(release):
    folder, _ = release
    table, path = rows(folder, "feedback"), folder / "feedback.index"
    gemsift.index(table.slice(KNOWN["feedback"]), output=path, add=True)
    index = gemsift.load(path)
    assert [index.text(row) for row in range(len(index))] == table["text"].fill_null("").to_list()


def store(folder):
    folder.mkdir(parents=True)
    for source in ("feedback", "customers"):
        example = Path(__file__).parents[1] / "examples" / f"{source}.csv"
        pl.read_csv(example).head(2 * KNOWN[source]).write_csv(folder / example.name)
    generator, shape = np.random.default_rng(0), (2 * KNOWN["usage"], 16)
    used = generator.random(shape) < np.where(np.indices(shape).sum(axis=0) % 2, 0.6, 0.1)
    pl.DataFrame(used * generator.integers(1, 500, shape)).write_csv(folder / "usage.csv")
    feedback, customers, usage = (rows(folder, source, known=True) for source in KNOWN)
    text = gemsift.cluster(feedback, k=4).create("Passwords", keywords=["password"]).move(5, 1).discard(3)
    results = {
        "text": text.merge_values("plan", ["Plus", "Family"], into="Paid"),
        "sentences": gemsift.cluster(feedback, unit="sentence", k=4, encoder="none"),
        "both": gemsift.cluster(feedback, text="text", use=["rating", "plan", "date"], k=3),
        "table": gemsift.cluster(customers, outcome="churned", k=3),
        "bands": gemsift.cluster(usage, k=2),
    }
    for name, result in results.items():
        with tempfile.TemporaryDirectory() as output:
            result.save(output)
            shutil.copy(Path(output, "model.gemsift"), folder / f"{name}.gemsift")
            guide = Path(output, "guide.toml").read_text(encoding="utf-8")
        guide = guide.replace('"model.gemsift"', f'"{name}.gemsift"')
        (folder / f"{name}.toml").write_text(guide + EDITS, encoding="utf-8")
    gemsift.train(
        feedback, text="text", use="rating", label="plan", output=folder / "text-classifier.gemsift"
    )
    gemsift.train(customers, label="churned", output=folder / "table-classifier.gemsift")
    gemsift.index(feedback, output=folder / "feedback.index", plsi=True)
    for page in folder.glob("*.html"):
        page.unlink()
    answers = {name: assigned(folder, name) for name in CLUSTERINGS | CLASSIFIERS}
    answers |= {rank: found(folder, rank) for rank in RANKS}
    (folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    store(STORED / f"format-{FORMAT_VERSION}")
