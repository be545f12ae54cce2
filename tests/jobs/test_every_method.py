"""What every method must do, through `cluster`."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import gemsift
from gemsift.cli.cluster import cluster as command
from gemsift.clustering.methods import METHODS

TREES = {"hac", "divisive", "mst", "genetic"}
pytestmark = pytest.mark.parametrize("method", METHODS)


def test_subjects_files_and_assign(method, documents, tmp_path):
    texts, subjects = documents(30)
    result = gemsift.cluster(texts, method=method, output=tmp_path)
    assert ari(subjects, result.labels) > 0.9
    assert len({group.name for group in result.groups}) == 4
    assert all(0.5 < group.stability <= 1 for group in result.groups)
    assert json.loads((tmp_path / "groups.json").read_text())["run"]["method"] == method
    assert (tmp_path / "taxonomy.json").exists() == (method in TREES)
    model = gemsift.load(tmp_path)
    np.testing.assert_array_equal(model.assign(texts).labels, result.labels)
    assert model.assign(["a refund of the invoice fee"]).labels[0] == result.labels[0]


def test_exactly_k_whatever_the_order_threads_or_run(method, example):
    texts = [line.partition(",")[2] for line in example.read_text().splitlines()[1:200]]
    order = np.random.default_rng(0).permutation(len(texts))
    first = gemsift.cluster(texts, method=method, k=7, jobs=1)
    second = gemsift.cluster([texts[at] for at in order], method=method, k=7, jobs=2)
    assert set(first.labels) - {0} == set(range(1, 8))
    np.testing.assert_array_equal(second.labels, first.labels[order])
    assert [group.name for group in first.groups] == [group.name for group in second.groups]
    np.testing.assert_array_equal(first.assign(texts).labels, first.labels)


def test_empty_rows_and_duplicates(method, documents):
    texts = documents(10)[0]
    plain = gemsift.cluster(texts, method=method, k=4).labels
    labels = gemsift.cluster([*texts, "", "the", "👍", *[texts[0]] * 60], method=method, k=4).labels
    assert ari(plain, labels[:40]) == 1
    assert labels[40:].tolist() == [0] * 3 + [labels[0]] * 60


@pytest.mark.parametrize(("count", "k"), [(1, None), (2, None), (2, 2), (5, None), (5, 5), (5, 1)])
def test_tiny_input(method, documents, count, k, tmp_path):
    result = gemsift.cluster(documents(2)[0][:count], method=method, k=k, output=tmp_path)
    assert set(result.labels) == set(range(1, (k or len(result.groups)) + 1))
    assert all(group.name for group in result.groups)


def test_documents_that_share_no_word(method):
    texts = ["apple", "bridge", "violin", "thunder", "apple pie", "zebra"]
    assert set(gemsift.cluster(texts, method=method, k=3, encoder="none").labels) == {1, 2, 3}


def test_it_is_in_the_help_and_the_manual(method):
    assert method in next(option.help for option in command.params if option.name == "method")
    assert f"`{method}`" in (Path(__file__).parents[2] / "docs" / "choosing.md").read_text()
