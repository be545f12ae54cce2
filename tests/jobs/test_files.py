"""What is written, and what is never overwritten."""

import csv
import json
import os
import shutil
import tomllib

import pytest

import gemsift

FILES = {"report.html", "assignments.csv", "groups.json", "guide.toml", "model.gemsift"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved[1], tmp_path / "out")


def test_the_files_hold_what_the_result_does(saved, example):
    result, folder = saved
    assert set(contents(folder)) == FILES
    rows = rows_of(folder / "assignments.csv")
    assert rows[0][:7] == ["row", "group", "group_name", "family", "subgroup", "confidence", "note"]
    assert [row[7:] for row in rows] == rows_of(example)
    assert [int(row[1] or 0) for row in rows[1:]] == result.labels.tolist()
    written = json.loads((folder / "groups.json").read_bytes())
    assert written["columns"] == dict.fromkeys(["id", "date", "plan", "rating"], "described") | {
        "text": "text"
    }
    assert {"group", "name", "size", "terms", "examples", "stability", "family", "subgroups"} <= set(
        written["groups"][0]
    )
    assert any('"text"' in note for note in written["notes"])
    guide = tomllib.loads((folder / "guide.toml").read_text())
    assert guide["model"] == "model.gemsift"
    assert [group["name"] for group in guide["group"]] == [group["name"] for group in written["groups"]]
    assert len({group["key"] for group in guide["group"]}) == len(result.groups)


def test_a_second_run_writes_the_same_bytes(saved, example, folder):
    gemsift.cluster(example, output=folder, jobs=1)
    assert contents(folder) == contents(saved[1])


def test_a_different_run_replaces_only_gemsifts_own_files(example, folder):
    gemsift.cluster(example, output=folder, k=3)
    assert set(contents(folder)) == FILES
    assert len(gemsift.load(folder).names) == 3


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =A1", "-5", "+3.5", "-1,25", "-", "00123", "a=b"]
    table = {
        "text": ["=HYPERLINK(red fox)"] * 11,
        "=head": cells,
        "amount": [-1.5] * 11,
        "group": ["x"] * 11,
        "group_input": ["y"] * 11,
    }
    result = gemsift.cluster(table, text="text", output=tmp_path)
    header, *rows = rows_of(tmp_path / "assignments.csv")
    assert header[7:] == ["text", "'=head", "amount", "group_input_input", "group_input"]
    assert [row[8] for row in rows] == [f"'{cell}" for cell in cells[:5]] + cells[5:]
    assert rows[0][7:] == ["'=HYPERLINK(red fox)", "'=1+1", "-1.5", "x", "y"]
    assert result.assignments["=head"].to_list() == cells


def test_markup_in_documents_stays_text(documents, tmp_path):
    gemsift.cluster(
        [f"<script>alert({row})</script> {text}" for row, text in enumerate(documents(5)[0])], output=tmp_path
    )
    assert "<script>alert" not in (tmp_path / "report.html").read_text()


def test_an_edited_guide_and_its_model_survive_any_number_of_runs(example, folder):
    guide, model = folder / "guide.toml", (folder / "model.gemsift").read_bytes()
    edited = guide.read_text().replace('name = "', 'name = "My ', 1)
    guide.write_text(edited)
    for k in 3, 4:
        result = gemsift.cluster(example, output=folder, k=k)
        assert guide.read_text() == edited
        assert len(tomllib.loads((folder / "guide.new.toml").read_text())["group"]) == k
        assert any("guide.new.toml" in note for note in result.notes)
    kept = f"model.{tomllib.loads(edited)['model_id']}.gemsift"
    assert set(contents(folder)) == FILES | {"guide.new.toml", kept}
    assert (folder / kept).read_bytes() == model


@pytest.mark.parametrize("name", ["assignments.csv", "report.html", "model.gemsift"])
def test_any_other_file_of_the_users_is_kept(saved, folder, name):
    (folder / name).write_text("my own work")
    notes = saved[0].save(folder)
    assert (folder / name.replace(".", ".kept-1.")).read_text() == "my own work"
    assert len(notes) == 1


def test_the_input_is_never_overwritten(example, folder):
    before = contents(folder)
    with pytest.raises(gemsift.InputError, match="overwrite the input"):
        gemsift.cluster(folder / "assignments.csv", output=folder)
    with pytest.raises(gemsift.InputError, match="overwrite the input"):
        gemsift.cluster(folder / "assignments.csv").save(folder)
    for output in "assignments.csv", "model.gemsift":
        with pytest.raises(gemsift.InputError, match="overwrite the input"):
            gemsift.assign(folder, folder / "assignments.csv", output=folder / output)
    assert contents(folder) == before


@pytest.mark.parametrize("place", ["out", "."])
def test_results_inside_the_input_folder_are_not_input_next_time(documents, tmp_path, place):
    for row, text in enumerate(documents(3)[0]):
        (tmp_path / f"{row}.txt").write_text(text)
    for _ in range(3):
        assert len(gemsift.cluster(tmp_path, output=tmp_path / place).labels) == 12
        for name in "guide.toml", "groups.json":
            (tmp_path / place / name).write_text("edited")


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space left"), gemsift.OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
@pytest.mark.parametrize("written", [0, 2, 4])
def test_a_full_disk_or_an_interrupt_leaves_the_folder_as_it_was(
    example, folder, monkeypatch, failure, raised, written
):
    before, result, calls = contents(folder), gemsift.cluster(example, k=2), iter(range(9))

    def flush(_):
        if next(calls) == written:
            raise failure

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(raised):
        result.save(folder)
    assert contents(folder) == before
