"""Inputs beyond the sample: the sample, the blocks and the spool are made small, and the code is the same."""

import signal
import subprocess
import sys
import time

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import gemsift
from gemsift.compute import progress, spool
from gemsift.compute.blocks import map_lazily, threads
from gemsift.features import texts as lazy
from gemsift.reading import limits
from gemsift.results.sheets import as_csv

SAMPLED = ("results.model", "jobs.fitting", "jobs.documents", "jobs.rare_groups", "jobs.guiding.documents")
RARE = {"space": "rocket orbit satellite astronaut launch comet telescope lunar galaxy capsule"}


@pytest.fixture
def small(monkeypatch):
    for module in SAMPLED:
        monkeypatch.setattr(f"gemsift.{module}.BLOCK_DOCUMENTS", 400)
    for name, value in {"_BLOCK_BYTES": 2**14, "_BLOCK_TEXTS": 200, "_SPAN_BYTES": 0}.items():
        monkeypatch.setattr(lazy, name, value)
    monkeypatch.setattr(limits, "CHUNK_BYTES", 2**13)
    monkeypatch.setattr(spool, "HELD_BYTES", 0)
    monkeypatch.setattr(spool, "SLICE_BYTES", 2**14)


@pytest.mark.parametrize("unit", ["document", "sentence"])
def test_one_file_many_parts_and_a_list_in_any_order_give_the_same_groups(documents, small, tmp_path, unit):
    texts, subjects = documents(300)
    table = pl.DataFrame({"text": [*texts, None, texts[0], "=SUM(A1) " + texts[1]]})
    table.write_csv(tmp_path / "one.csv")
    (tmp_path / "parts").mkdir()
    table[:500].write_parquet(tmp_path / "parts" / "a.parquet")
    table[500:].write_ndjson(tmp_path / "parts" / "b.jsonl")
    result = gemsift.cluster(tmp_path / "one.csv", unit=unit, output=tmp_path / "groups")
    if unit == "document":
        assert adjusted_rand_score(subjects, result.labels[:1200]) == 1
    assert np.array_equal(gemsift.cluster(tmp_path / "parts", unit=unit).labels, result.labels)
    assert np.array_equal(
        gemsift.cluster(table["text"].to_list()[::-1], unit=unit).labels[::-1], result.labels
    )
    assert np.array_equal(result.assign(tmp_path / "parts", jobs=1).labels, result.labels)
    written = pl.read_csv(tmp_path / "groups" / "assignments.csv")
    assert written["group"].equals(result.assignments["group"])
    assert written["text"].to_list() == [*table["text"][:-1], "'" + table["text"][-1]]
    assert result.save(tmp_path / "groups") == ()


def test_a_group_of_one_in_a_thousand_is_found(documents):
    common, subjects = documents(15_000)
    rare = documents(60, subjects=RARE)[0]
    result = gemsift.cluster(common + rare)
    assert adjusted_rand_score([*subjects, *["space"] * 60], result.labels) == 1
    assert result.groups[-1].size == 60
    assert set(result.groups[-1].terms) <= set(RARE["space"].split())
    assert result.assign(documents(5, 1, RARE)[0]).labels.tolist() == [5] * 5


def test_beyond_the_sample_texts_become_strings_a_block_at_a_time(documents, small, monkeypatch):
    sizes, to_list = [], pl.Series.to_list

    def counted(cells):
        sizes.append(len(cells))
        return to_list(cells)

    table = pl.DataFrame({"text": documents(1000)[0]})
    monkeypatch.setattr(pl.Series, "to_list", counted)
    gemsift.cluster(table, k=4).assign(table)
    assert sum(sizes) > 2 * table.height > 4 * max(sizes)


def test_long_stages_say_how_far_they_are(documents, small, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "UPDATE_SECONDS", 0)
    pl.DataFrame({"text": documents(300)[0]}).write_csv(path := tmp_path / "a.csv")
    said = []
    gemsift.cluster(path, output=tmp_path / "groups", progress=said.append)
    updates = [line for line in said if isinstance(line, progress.Update)]
    assert {line.partition(":")[0] for line in updates} >= {"Reading a.csv", "Assigning", "Writing"}
    assert all(0 < line.share < 1 and line.seconds_left >= 0 and line.endswith("left") for line in updates)


def test_pieces_of_csv_join_up(small):
    table = pl.DataFrame({"=a": ["-1", "-x", None, 'say "hi"'] * 2000, "n": [1.5, None, 2.0, 3.0] * 2000})
    assert as_csv(table) == b"'=a,n\n" + b'-1,1.5\n\'-x,\n,2.0\n"say ""hi""",3.0\n' * 2000


def test_a_lazy_map_keeps_its_order_and_takes_few_items_ahead():
    items = iter(range(100))
    with threads(3):
        squares = map_lazily(lambda item: item**2, items)
        assert (next(squares), next(items)) == (0, 4)
        assert list(squares) == [item**2 for item in range(1, 100) if item != 4]


STALLED = """
import sys, time
from gemsift import cli
from gemsift.compute import spool
from gemsift.results import sheets
spool.HELD_BYTES, spool.SLICE_BYTES, lines = 0, 256, sheets._lines
sheets._lines = lambda rows: time.sleep(0.5) or lines(rows)
cli.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_in_the_middle_of_writing_leaves_nothing(example, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-c", STALLED, "cluster", str(example), "-o", str(tmp_path / "groups")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        while len(list(tmp_path.glob("groups/*"))) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
