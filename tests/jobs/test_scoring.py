"""`evaluate` and `compare`."""

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_mutual_info_score, silhouette_score

import gemsift
from gemsift import InputError
from gemsift.cli import app

TABLE = pl.DataFrame({"Label": ["a", "A ", "a", "b", "b", "None", " "], "group": [1, 1, 2, 2, 2, None, 1]})


def test_against_labels_as_people_type_them():
    scores = gemsift.evaluate(TABLE, truth="label")
    assert scores["AMI"] == pytest.approx(adjusted_mutual_info_score(list("aaabbn"), [1, 1, 2, 2, 2, 0]))
    assert scores["accuracy"] == pytest.approx(5 / 6)
    assert scores.classes.select("class", "size", "group").rows() == [
        ("a", 3, "1"),
        ("b", 2, "2"),
        ("None", 1, "(none)"),
    ]
    assert scores.notes == ('Left out 1 row with no "label".',)


def test_without_labels_the_text_is_measured(saved):
    scores = gemsift.evaluate(saved[1] / "assignments.csv")
    grouped = saved[0].assignments.drop_nulls("group")
    weights = gemsift.Vectorizer().fit_transform(grouped["text"].to_list())
    assert scores["silhouette"] == pytest.approx(
        silhouette_score(weights, grouped["group"], metric="cosine"), abs=1e-5
    )
    assert 0 < scores["coherence"] < 1


def test_without_labels_a_table_is_measured():
    labels = np.arange(90) % 3
    points = np.random.default_rng(0).standard_normal((90, 2)) + 5 * np.eye(3, 2)[labels]
    scores = gemsift.evaluate(
        pl.DataFrame(points, ["x", "y"]).with_columns(cluster=labels), predicted="cluster", use=["x", "y"]
    )
    assert dict(scores) == {
        "silhouette": pytest.approx(silhouette_score(points / points.std(axis=0), labels))
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [({"truth": "lable"}, 'Did you mean "Label"'), ({"predicted": "x"}, "--predicted")],
)
def test_mistaken_columns(options, message):
    with pytest.raises(InputError, match=message):
        gemsift.evaluate(TABLE, **options)


def test_compare_gives_the_groups_of_cluster_and_keeps_labels_from_the_fit(documents):
    texts, subjects = documents(30)
    table = pl.DataFrame({"text": [*texts, ""], "subject": [*subjects, None]})
    result = gemsift.compare(table, label="subject", method=["graph", "Spherical_KMeans", "hac"], k=6)
    assert result.table["AMI"].is_sorted(descending=True)
    for row in result.table.to_dicts():
        labels = gemsift.cluster(table.select("text"), method=row["method"], k=6).labels
        np.testing.assert_array_equal(result.labels[row["method"]], labels)
        assert row["AMI"] == pytest.approx(adjusted_mutual_info_score(subjects, labels[:-1]))
    assert gemsift.compare(texts, method="kmeans").table.select("method", "groups").rows() == [("kmeans", 4)]


def test_the_commands(documents, tmp_path):
    texts, subjects = documents(20)
    pl.DataFrame({"text": texts, "label": subjects, "group": subjects}).write_csv(path := tmp_path / "in.csv")
    done = CliRunner().invoke(app, ["evaluate", str(path), "--truth", "label"])
    assert ["ARI", "1.0000"] in [line.split() for line in done.stdout.splitlines()]
    done = CliRunner().invoke(app, ["compare", str(path), "--label", "label", "--method", "graph"])
    assert ["graph", *["1.000"] * 4] in [line.split()[:5] for line in done.stdout.splitlines()]
    assert CliRunner().invoke(app, ["compare", str(path), "--method", "magic"]).exit_code == 2
