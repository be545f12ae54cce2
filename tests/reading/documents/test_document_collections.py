"""Folders, zips and mailboxes of documents, and the processes that read them."""

import ctypes
import gzip
import io
import mailbox
import os
import signal
import subprocess
import sys
import time
import zipfile

import pytest

from gemsift.compute.blocks import threads
from gemsift.errors import InputError
from gemsift.reading import choose_columns, limits, read_records
from gemsift.reading.documents.outline import UnreadableError
from gemsift.reading.documents.workers import Worker, map_with_workers

TABLE = "id,text\n1,My card is lost\n2,The app is slow\n"


def problems(records):
    return dict(zip(records.table["file"], records.problems, strict=True))


def test_a_mixed_folder(folder, make, reports):
    inner = make.zip({"deep/b.md": "# Inner\n\nZipped twice."})
    files = {
        "old.doc": b"\xd0\xcf\x11\xe0",
        "stray.csv": TABLE,
        "logo.png": "x",
        "c.txt.gz": gzip.compress(b"Hi"),
    }
    root = folder({**reports, **files, "sub/more.zip": make.zip({"inner.zip": inner, "__MACOSX/b": "x"})})
    records = read_records(root)
    texts = dict(records.table["file", "text"].rows())
    assert list(texts) == [
        *sorted(reports),
        "c.txt.gz",
        "old.doc",
        "stray.csv",
        "sub/more.zip/inner.zip/deep/b.md",
    ]
    assert texts["stray.csv"] == "id | text\n\n1 | My card is lost\n\n2 | The app is slow"
    assert [name for name, problem in problems(records).items() if problem] == ["old.doc"]
    assert all(name in " ".join(records.notes) for name in ("old.doc", "stray.csv", "logo.png"))
    columns = choose_columns(records.table)
    assert (columns.text, columns.title) == (("text",), "title")
    with threads(1):
        assert read_records(root).table.equals(records.table)


def test_named_files_and_standard_input(folder, reports, monkeypatch):
    root = folder(
        {"a.pdf": reports["a.pdf"], "b.txt": "One\nTwo", "bad.pdf": "%PDF-1.4", "c.csv": reports["a.pdf"]}
    )
    records = read_records([root / "b.txt", root / "a.pdf", root / "bad.pdf"])
    assert records.table["title"].to_list() == ["b.txt", "Annual report", "bad.pdf"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(reports["a.pdf"])))
    for source in ("-", root / "c.csv"):
        assert read_records(source).table["text"][0] == records.table["text"][1]


def test_earlier_results_in_the_folder_are_not_documents(folder, make):
    results = {"out/report.html": "<p>Report", "out/groups.json": "{}", "out/model.gemsift": "x"}
    records = read_records(folder({"a.txt": "Words", "b.npz": make.zip({"x": "y"}), **results}))
    assert records.table["file"].to_list() == ["a.txt"]
    assert records.notes == ('Skipped 1 file other than documents: "b.npz".',)


def test_a_zip_of_tables_gives_their_rows(folder, make):
    root = folder({"t.zip": make.zip({"b.csv": TABLE, "x/a.csv": TABLE, "README.md": "About"})})
    for source in (root, root / "t.zip"):
        records = read_records(source)
        assert records.table["file"].to_list() == ["b.csv", "b.csv", "x/a.csv", "x/a.csv"]
        assert records.files == ((root / "t.zip").resolve(),)


def test_a_mailbox_gives_a_record_a_message(tmp_path, make):
    box = mailbox.mbox(tmp_path / "Inbox")
    box.add(make.mail("First", "From here on it is late."))
    box.add(make.mail("Second", "<p>In <i>HTML</i></p>", "html"))
    box.close()
    table = read_records(tmp_path / "Inbox").table
    assert table["file", "subject", "text", "to"].rows() == [
        ("Inbox#1", "First", "First\n\nFrom here on it is late.", "help@example.org"),
        ("Inbox#2", "Second", "Second\n\nIn HTML", "help@example.org"),
    ]


def test_nothing_outside_the_folder_is_read_or_written(folder, make, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.txt").write_text("OUTSIDE")
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    root = folder({"a.txt": "Inside", "z.zip": make.zip({"../../up.txt": "Up", link: "../outside/a.txt"})})
    (root / "file.txt").symlink_to(tmp_path / "outside/a.txt")
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "same.txt").symlink_to(root / "a.txt")
    before = sorted(tmp_path.rglob("*"))
    records = read_records(root)
    assert records.table["text"].drop_nulls().to_list() == ["Inside", "Inside", "Up"]
    assert all("link" in problems(records)[name] for name in ("file.txt", "folder", "z.zip/link.txt"))
    assert sorted(tmp_path.rglob("*")) == before


def test_archives_past_the_limits_are_named(folder, make, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_FILES", 5)
    nested = make.zip({"a.txt": "Too deep"})
    for _ in range(3):
        nested = make.zip({"z.zip": nested})
    locked = bytearray(make.zip({"a.txt": "Secret"}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    bomb = make.zip({"a.txt": bytes(2**25)})
    files = {
        "bomb.zip": (bomb, "200 times"),
        "twice.zip": (make.zip({"bomb.zip": bomb}), "200 times"),
        "bomb.txt.gz": (gzip.compress(bytes(2**25), 6), "200 times"),
        "nested.zip": (nested, "3 zips deep"),
        "locked.zip": (bytes(locked), "password"),
        "many.zip": (make.zip(dict.fromkeys("abcdef", "x")), "more than 5 files"),
        "cut.zip": (nested[:100], "damaged"),
        "empty.zip": (make.zip({}), "is empty"),
        "lzma.zip": (make.zip({"a.txt": "x"}, zipfile.ZIP_LZMA), "Deflate"),
    }
    records = read_records(folder({"ok.txt": "Fine", **{name: pair[0] for name, pair in files.items()}}))
    found = {name.partition("/")[0]: problem for name, problem in problems(records).items()}
    assert found.pop("ok.txt") is None
    assert [name for name, (_, reason) in files.items() if reason not in found[name]] == []


def test_a_large_document_is_refused_unread(folder):
    root = folder({"big.pdf": "%PDF-1.4"})
    os.truncate(root / "big.pdf", limits.MAX_DOCUMENT_BYTES + 1)
    with pytest.raises(InputError, match=r"big\.pdf is larger than the limit of 256 MiB"):
        read_records(root / "big.pdf")


def test_a_crash_or_a_hang_costs_one_item(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 1.0)

    def attempt(worker, call):
        try:
            return worker.call(*call)
        except UnreadableError as error:
            return str(error).split()[0]

    calls = [(abs, -1), (ctypes.string_at, 0), (time.sleep, 60), (print, "noise"), (abs, -2)]
    assert map_with_workers(attempt, calls) == [1, "crashed", "took", None, 2]


def test_an_interrupt_ends_the_workers():
    started = []

    def hang(worker: Worker, _):
        started.append(worker.call(os.getpid))
        os.kill(os.getpid(), signal.SIGINT)
        worker.call(time.sleep, 20)
        started.append("slept to the end")

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.siginterrupt(signal.SIGINT, False)  # As Polars leaves it.
    try:
        with pytest.raises(KeyboardInterrupt):
            map_with_workers(hang, [1])
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(started) == 1
    with pytest.raises(ProcessLookupError):
        os.kill(started[0], 0)


def test_a_script_with_no_main_guard_that_forks(folder, reports, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys, gemsift\n"
        "print(gemsift.extract(sys.argv[1])[0]['title'], flush=True)\n"
        "assert not {'lxml', 'pypdfium2', 'selectolax', 'ftfy', 'sklearn'} & set(sys.modules)\n"
        "if os.fork():\n    os.wait()\n"
        "else:\n    print(gemsift.extract(sys.argv[1])[0]['title'])\n"
    )
    command = [sys.executable, script, folder({"a.pdf": reports["a.pdf"]})]
    assert subprocess.check_output(command, text=True, timeout=100) == "Annual report\n" * 2
