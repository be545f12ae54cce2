"""gemsift extract, and the other commands on documents."""

import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import gemsift
from gemsift.cli import app
from gemsift.jobs.extract import Extracted
from gemsift.reading import choose_columns, read_records


def run(*arguments):
    return CliRunner().invoke(app, ["extract", *map(str, arguments)])


def test_the_command_and_the_function_agree(folder, reports, make):
    root = folder({"a.docx": reports["a.docx"], "scan.pdf": make.pdf("scan")})
    result = run(root)
    good, bad = documents = [json.loads(line) for line in result.stdout.splitlines()]
    assert documents == gemsift.extract(root)
    assert list(good) == ["id", "title", "text", "sections"]
    assert good["sections"][1] == {
        "heading": "Costs",
        "level": 1,
        "paragraphs": ["Rents & wages rose.", "Rent | 900 | euros"],
    }
    assert (result.exit_code, bad["id"], bad["text"], bad["sections"]) == (0, "scan.pdf", "", [])
    assert bad["note"] in result.stderr


def test_the_output_is_input_to_other_commands(folder, reports):
    root = folder({name: reports[name] for name in ("a.md", "a.html")})
    for _ in range(2):  # The second run neither reads the first one's file nor refuses to replace it.
        extracted = gemsift.extract(root, output=root / "all.jsonl")
    for source in (root / "all.jsonl", extracted):
        table = read_records(source).table
        columns = choose_columns(table)
        assert (table["id"].to_list(), columns.text, columns.title) == (
            ["a.html", "a.md"],
            ("text",),
            "title",
        )


def test_a_table_or_a_text_file_is_one_document(folder):
    root = folder({"a.csv": "team;wins\nLeafs;13\n".encode("utf-16"), "b.txt": "One\n\nTwo"})
    texts = [document["text"] for document in gemsift.extract([root / "a.csv", root / "b.txt"])]
    assert texts == ["team | wins\n\nLeafs | 13", "One\n\nTwo"]


def test_texts_in_a_list_are_repaired():
    first, second = gemsift.extract(["An exam-\nple of \ufb01re", ""])
    assert (first["id"], first["text"], second["note"]) == ("1", "An example of fire", "Row 2 is empty.")


def test_xml_follows_the_suffix(folder, tmp_path):
    root = folder({"a&\x01.txt": "Less <than> & ]]>\n\nMore"})
    assert run(root, "-o", tmp_path / "a.xml").exit_code == 0
    assert run(root, "--format", "xml").stdout_bytes == (tmp_path / "a.xml").read_bytes()
    document = ElementTree.parse(tmp_path / "a.xml").find("document")
    assert [p.text for p in document.iter("p")] == ["Less <than> & ]]>", "More"]


@given(st.text())
def test_any_text_gives_valid_files(text):
    section = {"heading": text, "level": 1, "paragraphs": [text]}
    documents = Extracted([{"id": text, "title": text, "text": text, "sections": [section]}])
    assert len(ElementTree.fromstring(documents.encode("xml"))) == 1
    assert [json.loads(line) for line in documents.encode().decode().splitlines()] == documents


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt", "-o", "a.txt"], "is not a file of gemsift extract"),
        (["a.txt", "-o", "mine.jsonl"], "is not a file of gemsift extract"),
        (["a.txt", "--format", "pdf"], "jsonl or xml"),
        (["old.doc"], "old binary"),
        (["none.pdf"], "no file"),
    ],
)
def test_mistakes(folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder({"a.txt": "Words", "mine.jsonl": '{"id": "1"}', "old.doc": b"\xd0\xcf\x11\xe0"}))
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_cluster_on_a_folder_with_a_broken_file(folder, make, documents):
    texts, _ = documents(6)
    files = {f"{at:02}.docx": make.word(f"<w:p><w:t>{text}</w:t></w:p>") for at, text in enumerate(texts)}
    rows = gemsift.cluster(folder({**files, "broken.pdf": "%PDF-1.7"}), k=4).assignments
    assert rows["group"].is_null().to_list() == [False] * len(texts) + [True]
    assert rows["note"][-1] == "broken.pdf is damaged or incomplete."
