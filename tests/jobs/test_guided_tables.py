"""Correcting the segments of a table."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import gemsift
from gemsift.errors import InputError


def blobs(each, seed):
    generator, truth = np.random.default_rng(seed), np.repeat(np.arange(4), each)
    points = np.array([[0, 0], [9, 0], [0, 9], [9, 9]])[truth] + generator.normal(size=(4 * each, 2))
    return pl.DataFrame({"x": points[:, 0], "y": points[:, 1], "region": np.array(list("NESW"))[truth]})


DATA, TRUTH = blobs(80, 0), np.repeat(np.arange(4), 80)


@pytest.fixture(scope="module")
def first():
    result = gemsift.cluster(DATA, use=["x", "y"])
    return result.rename({int(result.labels[80 * at]): name for at, name in enumerate("ABCD")})


def names(result):
    return result.assignments["group_name"].to_list()


def test_an_unedited_guide_keeps_the_old_rows_and_flags_strangers(first, tmp_path):
    first.save(tmp_path)
    far = pl.DataFrame({"x": [4.5], "y": [4.5], "region": ["N"]})
    larger = pl.concat([DATA, blobs(16, 1), far]).reverse()
    result = gemsift.cluster(larger, guide=tmp_path / "guide.toml")
    assert names(result)[::-1][:384] == [*np.repeat(list("ABCD"), 80), *np.repeat(list("ABCD"), 16)]
    assert result.assignments["note"][0] == "fits no known group"
    assert (result.changes.new_rows, result.changes.strays[0].row) == (65, 1)
    assert result.grouping.columns["region"] == "described"
    assert all(group.stability > 0.9 for group in result.groups)


def test_edits_hold_after_saving(first, tmp_path):
    result = first.merge("A", "B").discard("D").move(1, "C").pin(200).ban(first.groups[0].examples[0])
    expected = ["C", *["A"] * 159, *["C"] * 80, *[None] * 80]
    assert names(result) == expected
    assert result.groups[1].examples[0] == 200
    assert all(first.groups[0].examples[0] not in group.examples for group in result.groups)
    result.save(tmp_path)
    assert gemsift.assign(tmp_path, DATA).assignments.equals(result.assignments)
    assert names(gemsift.cluster(DATA.reverse(), guide=tmp_path)) == expected[::-1]
    assert result.assign(blobs(1, 3))["group_name"].to_list() == ["A", "A", "C", None]


@pytest.mark.parametrize(
    "seeds", [{"rows": [81, 82, 83]}, {"keywords": "x > 8 and y < 2"}, {"keywords": "e"}]
)
def test_a_segment_grows_from_examples_a_condition_or_a_value(first, seeds):
    assert names(first.merge("A", "B").create("B", **seeds)) == names(first)


def test_a_split_finds_the_parts_and_an_arbitrary_one_is_unstable(first):
    assert adjusted_rand_score(TRUTH, first.merge("A", "D").split("A").labels) == 1
    assert min(group.stability for group in first.split("A").groups) < 0.6


def test_a_guide_with_no_model_names_some_segments_and_the_rest_are_found(tmp_path):
    (tmp_path / "guide.toml").write_text('[[group]]\nname = "Mine"\nrows = [1, 2]')
    result = gemsift.cluster(DATA, use=["x", "y"], guide=tmp_path)
    assert adjusted_rand_score(TRUTH, result.labels) == 1
    assert names(result)[:80] == ["Mine"] * 80


def test_merged_values_of_a_used_column_reach_new_rows():
    result = gemsift.cluster(DATA).merge_values("region", ["N", "E"], "NE")
    assert result.assignments["region"][0] == "N"
    assert result.assign(blobs(5, 2))["note"].null_count() == 20


def test_where_picks_the_rows():
    result = gemsift.cluster(DATA, use=["x", "y"], where="region in (N, W)")
    assert [group.size for group in result.groups] == [80, 80]
    assert result.grouping.run.set_aside == {"left out by --where": 160}


def test_a_guide_for_a_table_is_refused_for_text(first, documents):
    with pytest.raises(InputError, match="groups by a table's columns"):
        gemsift.cluster({"text": documents(5)[0]}, text="text", guide=first)
