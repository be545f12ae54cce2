"""Taxonomies and co-clusters, from the fit to the files."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

import gemsift
from gemsift.clustering.centroids import centres
from gemsift.compute.sparse import indicator
from gemsift.jobs import documents as job


def structured(data, **options):
    """The default method's groups, with a tree over their centres and each word where it weighs most."""
    plain = job.fit

    def fit(*arguments):
        found = plain(*arguments)
        own, count = found.partition, len(found.partition.stability)
        points = centres(own.vectors, own.labels, count)
        weights = found.sorter.space.vocabulary.weights(found.sample.terms)[found.learned]
        return replace(
            found,
            partition=replace(
                own,
                tree=linkage(points, "ward") if count > 1 else np.zeros((0, 4)),
                word_labels=(indicator(own.labels, count) @ weights).toarray().argmax(axis=0),
            ),
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job, "fit", fit)
        return gemsift.cluster(data, **options)


def nodes(node):
    return [node, *(below for child in node.children for below in nodes(child))]


@pytest.fixture(scope="module")
def many(example):
    return structured(example, k=30)


def test_the_leaves_are_the_groups_and_the_branches_add_up(many):
    found = nodes(many.taxonomy)
    leaves = sorted((node.groups, node.name, node.size, node.terms) for node in found if not node.children)
    assert leaves == [((group.group,), group.name, group.size, group.terms) for group in many.groups]
    assert len({node.name.casefold() for node in found}) == len(found) > 31
    for node in found:
        assert node.size == np.isin(many.labels, node.groups).sum()
        sizes = [child.size for child in node.children]
        assert sizes == sorted(sizes, reverse=True)
        assert not sizes or sum(sizes) == node.size


def test_families_are_a_cut_of_the_tree(many):
    assert 2 <= len(many.families) <= 20
    found = {(node.name, node.size, node.groups) for node in nodes(many.taxonomy)}
    assert {(family.name, family.size, family.groups) for family in many.families} <= found
    assert all(group.group in many.families[group.family - 1].groups for group in many.groups)
    assert many.grouping.matrix.groups == tuple(group for own in many.families for group in own.groups)


def test_a_branch_is_named_from_its_own_documents(documents):
    texts, _ = documents(40)
    result = structured(texts, k=8)
    branches = [node for node in nodes(result.taxonomy)[1:] if node.children]
    assert branches
    for node in branches:
        own = " ".join(np.array(texts)[np.isin(result.labels, node.groups)])
        assert all(word in own for word in (*node.terms, *node.name.replace(",", "").split()))


def test_words_are_spelled_out_and_commonest_first():
    fruit = ["apples", "apples cherries", "apples cherries Brazil", "apples cherries Brazil peaches 2024"]
    cars = ["engines", "engines batteries", "engines batteries tyres", "engines batteries tyres brakes 2024"]
    result = structured(fruit + cars, k=2, language="en")
    assert {group.words for group in result.groups} == {
        ("apples", "cherries", "Brazil"),
        ("engines", "batteries", "tyres"),
    }


@pytest.mark.parametrize("texts", [["red fox"], ["red fox", "blue whale"], ["x y", "q z", "x q", "w v z"]])
def test_tiny_input(texts, tmp_path):
    result = structured(texts, k=len(texts), output=tmp_path)
    assert {node.name for node in nodes(result.taxonomy) if not node.children} == set(
        result.model.names.values()
    )
    assert result.taxonomy.size == len(texts)


def test_the_files_hold_them_only_when_there_are_any(many, saved, tmp_path):
    assert many.save(tmp_path) == ()
    written = json.loads((tmp_path / "groups.json").read_bytes())
    assert written["taxonomy"] == json.loads((tmp_path / "taxonomy.json").read_bytes())
    assert written["taxonomy"] == json.loads(json.dumps(asdict(many.taxonomy)))
    assert [tuple(group["words"]) for group in written["groups"]] == [group.words for group in many.groups]

    assert saved[0].taxonomy is None
    assert saved[0].save(tmp_path) == ()
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in saved[1].iterdir()}
    written = json.loads((tmp_path / "groups.json").read_bytes())
    assert "taxonomy" not in written
    assert "words" not in written["groups"][0]


def test_an_edited_taxonomy_is_never_lost(many, saved, tmp_path):
    many.save(tmp_path)
    (tmp_path / "taxonomy.json").write_text("mine")
    assert "taxonomy.json is untouched" in saved[0].save(tmp_path)[0]
    assert (tmp_path / "taxonomy.json").read_text() == "mine"
    assert many.save(tmp_path) == ("The earlier taxonomy.json is kept as taxonomy.kept-1.json.",)
    assert (tmp_path / "taxonomy.kept-1.json").read_text() == "mine"


def test_an_input_called_taxonomy_is_not_overwritten(documents, tmp_path):
    source = tmp_path / "taxonomy.json"
    content = json.dumps([{"text": text} for text in documents(10)[0]])
    source.write_text(content)
    gemsift.cluster(source, text="text", output=tmp_path)
    with pytest.raises(gemsift.InputError, match="overwrite the input"):
        structured(source, text="text", output=tmp_path)
    assert source.read_text() == content


def test_a_failed_save_leaves_the_earlier_taxonomy(many, saved, tmp_path):
    many.save(tmp_path)
    (tmp_path / "report.html").unlink()
    (tmp_path / "report.html").mkdir()
    with pytest.raises(gemsift.OutputError):
        saved[0].save(tmp_path)
    assert (tmp_path / "taxonomy.json").is_file()
