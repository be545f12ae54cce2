"""Saved models: what they answer, and how they fail."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gemsift
from gemsift import storage


def test_the_training_file_gets_the_groups_of_the_fit(saved, example, tmp_path):
    result, folder = saved
    assigned = gemsift.assign(folder / "model.gemsift", example, output=tmp_path / "again.csv")
    assert assigned.assignments.equals(result.assignments)
    assert (tmp_path / "again.csv").read_bytes() == (folder / "assignments.csv").read_bytes()


def test_so_does_each_row_on_its_own(saved):
    model, table = gemsift.load(saved[1]), saved[0].assignments
    alone = pl.concat(model.assign([text or ""]).assignments for text in table["text"])
    assert alone.select("group", "subgroup", "note").equals(table.select("group", "subgroup", "note"))
    assert (alone["confidence"] - table["confidence"]).abs().max() <= 0.0011


def test_new_documents_go_where_they_belong(saved):
    assigned = saved[0].assign(
        ["my visa card gets declined at the checkout", "the app crashes when it opens", "zxqv wkpt", "n/a"]
    )
    assert "card" in assigned["group_name"][0]
    assert "crash" in assigned["group_name"][1]
    assert assigned["confidence"][2] < 0.6 < assigned["confidence"][0]
    assert assigned.labels[3] == 0


def test_a_list_of_nothing_usable_is_no_error(saved):
    assert saved[0].assign(["", None]).labels.tolist() == [0, 0]


def test_the_model_is_a_zip_of_json_and_arrays_that_holds_no_document(saved):
    with zipfile.ZipFile(saved[1] / "model.gemsift") as archive:
        assert json.loads(archive.read("manifest.json"))["format_version"] == 1
        assert all(name.endswith(".npy") for name in archive.namelist()[1:])
    assert saved[0].grouping.texts[0].encode() not in (saved[1] / "model.gemsift").read_bytes()


def rewritten(saved, tmp_path, manifest=(), **arrays):
    old = storage.unpack(saved[1] / "model.gemsift")
    arrays = {name: array for name, array in {**old.arrays, **arrays}.items() if array is not None}
    (tmp_path / "model.gemsift").write_bytes(
        storage.pack(storage.Contents(old.manifest | dict(manifest), arrays))
    )
    return tmp_path


def test_a_newer_model_says_to_upgrade(saved, tmp_path):
    with pytest.raises(gemsift.ModelFileError, match=r"newer gemsift.*Upgrade"):
        gemsift.load(rewritten(saved, tmp_path, {"format_version": 99}))


@pytest.mark.parametrize(
    "change",
    [
        {"manifest": {"format_version": "1"}},
        {"manifest": {"groups": []}},
        {"manifest": {"views": [3]}},
        {"manifest": {"languages": ["xx"]}},
        {"idf": None},
        {"term_axes": np.zeros((3, 3), np.float32)},
        {"means_1": np.full((1, 256), np.nan)},
        {"pinned_hashes": np.ones(1, np.uint64), "pinned_labels": np.array([500])},
        {"stems": np.array(["a"])},
    ],
)
def test_parts_that_do_not_fit_are_refused(saved, tmp_path, change):
    with pytest.raises(gemsift.ModelFileError, match="damaged"):
        gemsift.load(rewritten(saved, tmp_path, **change))


def test_a_pickle_in_a_model_is_never_run(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.gemsift", "w") as archive:
        archive.writestr("manifest.json", '{"format_version": 1}')
        with archive.open("idf.npy", "w") as entry:
            np.save(entry, np.array([print], object))
    with pytest.raises(gemsift.ModelFileError, match="allow_pickle=False"):
        gemsift.load(tmp_path)


@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_a_cut_or_corrupt_file_is_refused_or_unharmed(saved, tmp_path_factory, place, cut):
    content = bytearray((saved[1] / "model.gemsift").read_bytes())
    at = int(place * len(content))
    content[at:] = b"" if cut else bytes([content[at] ^ 0xFF]) + content[at + 1 :]
    path = tmp_path_factory.getbasetemp() / "corrupt.gemsift"
    path.write_bytes(content)
    try:
        outcome = gemsift.load(path).assign(["card declined"])["confidence"][0]
    except gemsift.ModelFileError as error:
        outcome = "damaged" in str(error) and "refused"
    assert outcome in ("refused", saved[0].assign(["card declined"])["confidence"][0])


def test_a_missing_model(tmp_path):
    with pytest.raises(gemsift.ModelFileError, match="There is no model"):
        gemsift.load(tmp_path)
