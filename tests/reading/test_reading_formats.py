"""JSON, workbooks, Parquet, lines, folders, standard input and several inputs at once."""

import datetime
import gzip
import io
import json

import polars as pl
import pytest
import xlsxwriter

from gemsift.errors import InputError
from gemsift.reading import choose_columns, read_records

RECORDS = [{"id": 1, "text": "Card lost, again"}, {"id": 2, "text": "Zoë cannot log in"}]
LINES = "\n".join(map(json.dumps, RECORDS))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return stream.getvalue()


def parquet(table):
    stream = io.BytesIO()
    table.write_parquet(stream)
    return stream.getvalue()


FORMATS = {
    "array.json": json.dumps(RECORDS, indent=2).encode(),
    "wrapped.json": json.dumps({"count": 2, "errors": [], "data": {"items": RECORDS}}).encode(),
    "columns.json": pl.DataFrame(RECORDS).pipe(lambda t: json.dumps(t.to_dict(as_series=False))).encode(),
    "pandas.json": json.dumps({k: {at: r[k] for at, r in enumerate(RECORDS)} for k in RECORDS[0]}).encode(),
    "lines.jsonl": LINES.replace("\n", "\r\n \r\n").encode("utf-8-sig"),
    "lines.json": LINES.encode(),
    "array.jsonl": json.dumps(RECORDS).encode(),
    "commented.jsonl": f"// export\n{LINES}".encode(),
    "commas.jsonl": LINES.replace("\n", ",\n").encode(),
    "book.xlsx": workbook(data=[["id", "text"], *(list(record.values()) for record in RECORDS)]),
    "part.parquet": parquet(pl.DataFrame(RECORDS)),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_plain_gzipped_and_piped(write, monkeypatch, name):
    content = FORMATS[name]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    for path in (write(name, content), write(f"{name}.gz".upper(), gzip.compress(content)), "-"):
        records = read_records(path)
        assert records.table.to_dicts() == RECORDS
        assert records.table["id"].dtype == pl.Int64
        assert records.files == (() if path == "-" else (path.resolve(),))
    assert records.source == "standard input"


@pytest.mark.parametrize("document", [["one text", None], {"name": "x", "text": ["one text", None]}])
def test_json_array_of_strings(write, document):
    assert read_records(write("a.json", json.dumps(document))).table["text"].to_list() == ["one text", None]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_one_json_record_with_a_list_is_not_a_wrapper(write, name):
    table = read_records(write(name, '{"text": "my card never arrived", "tags": ["a", "b"]}')).table
    assert table.rows() == [("my card never arrived", '["a", "b"]')]


def test_json_values_are_kept_and_writable(write):
    content = json.dumps([{"t": "cut \ud83d", "n": 1, "x": {"é": [1]}}, {"n": "two", "id": 10**30}])
    table = read_records(write("a.json", content)).table
    assert table["t", "n", "x", "id"].rows() == [
        ("cut \ufffd", "1", '{"é": [1]}', None),
        (None, "two", None, str(10**30)),
    ]


def test_a_broken_json_line_is_kept(write):
    records = read_records(write("a.jsonl", LINES.replace("\n", '\n{"id": 9, "te\n')))
    assert records.table["id"].to_list() == [1, None, 2]
    assert records.table["raw"][1] == '{"id": 9, "te'
    assert records.problems.to_list() == [None, "line 2 is not valid JSON", None]


ERRORS = [
    ("a.json", '[\n{"text": "a"},\n{"text": "b"},\n]', "comma.*line 3"),
    ("a.json", '{\n"texts": [\n"a",\n"b",\n"c",\n"d",\n"e"\n', "not valid JSON"),
    ("a.json", "[" * 100_000, "nested more than 100"),
    ("a.json", '[{"a": ' + "[" * 150 + "]" * 150 + "}]", "nested more than 100"),
    ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), '"train", "test"'),
    ("a.json", json.dumps([{str(at): 1} for at in range(17_000)]), "17,000 columns"),
    ("a.json", "[]", "no records"),
    ("a.json", "{}", "no records"),
    ("a.xlsx", "not a workbook", "not a readable workbook"),
    ("a.xlsx", workbook(empty=[]), "no records"),
    ("a.xlsx", workbook(far=[["text"], *[[]] * 100_000, [*[None] * 16_000, "x"]]), "16,001 columns"),
    ("a.parquet", "not Parquet", "not a readable Parquet"),
    ("a.PDF", "%PDF-1.7", "a.PDF is damaged or incomplete"),
    ("a.docx", "PK", "is not a .docx file"),
    ("a.7z", "7z", "Unpack"),
    ("a.txt", "naïve café\nün café".encode()[:-1], "line 2: some bytes are not valid utf-8"),
    ("a.csv", bytes(range(256)) * 4, "not text"),
]


@pytest.mark.parametrize(("name", "content", "message"), ERRORS, ids=[error[2] for error in ERRORS])
def test_unreadable_files(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_records(write(name, content))


@pytest.mark.parametrize(
    ("path", "message"),
    [("", "no file"), ("none.csv", "no file"), ("*.csv", "Patterns"), ("my card is lost " * 99, "in a list")],
    ids=["empty", "missing", "pattern", "text"],
)
def test_paths_that_are_not_files(path, message):
    with pytest.raises(InputError, match=message):
        read_records(path)


def test_a_workbook_as_people_lay_it_out(write, capfd):
    day = datetime.date(2024, 5, 1)
    rows = [
        [],
        [None, "Requests in May"],
        [],
        [None, "id", " Text ", "day", "amount", "stars", "spare"],
        [None, "007", "My card was declined", day, 1.5, 5],
        [],
        [None, "008", "NA", day, 2, "NA"],
    ]
    records = read_records(write("a.xlsx", workbook(notes=[["Read me"]], data=rows)))
    assert records.table.columns == ["id", "Text", "day", "amount", "stars", "spare"]
    assert records.table.rows() == [
        ("007", "My card was declined", day, 1.5, "5", None),
        ("008", "NA", day, 2.0, "NA", None),
    ]
    assert "Requests in May" in records.notes[0]
    assert 'sheet "data"' in records.notes[1]
    assert capfd.readouterr().err == ""


def test_nested_parquet_columns_become_text(write):
    table = pl.DataFrame(
        {"tags": [["a"]], "user": [{"n": 1}], "raw": [b"x"], "wait": [datetime.timedelta(1)]}
    )
    assert read_records(write("a.parquet", parquet(table))).table.rows() == [
        ('["a"]', '{"n": 1}', "x", "P1D")
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.log"])
def test_row_numbers_of_lines_are_line_numbers(write, name):
    lines = [None, "[urgent] card lost, again", None, '"Fine", he said\u2028twice', "one, two, three"]
    content = "\r\n".join(line or "" for line in lines) + "\r\n\r\n"
    assert read_records(write(name, content)).table["text"].to_list() == lines


def test_a_folder_of_documents(write, tmp_path):
    write("docs/b/2.TXT", "Größe passt nicht, bitte zurück".encode("cp1252"))
    write("docs/a.txt", "First\r\ndocument")
    write("docs/c", "")
    write("docs/broken.txt", bytes(range(256)))
    for name in (".hidden.txt", ".git/x.txt", "out/x.txt", "scan.png", "index.csv"):
        write(f"docs/{name}", "not input")
    (tmp_path / "docs/b/loop").symlink_to(tmp_path / "docs")
    records = read_records(tmp_path / "docs", skip=tmp_path / "docs/out")
    assert records.table.rows() == [
        ("a.txt", "First\ndocument"),
        ("b/2.TXT", "Größe passt nicht, bitte zurück"),
        ("broken.txt", None),
        ("c", None),
    ]
    assert records.problems.is_not_null().to_list() == [False, False, True, True]
    assert "Skipped 2 files" in records.notes[-1]
    assert len(records.files) == 4
    columns = choose_columns(records.table)
    assert (columns.text, columns.title) == (("text",), "file")


def test_a_folder_of_tables_that_is_also_the_output(write, tmp_path):
    for name in ("parts/1.parquet", "parts/0.parquet"):
        write(name, FORMATS["part.parquet"])
    for name in ("README.md", "_SUCCESS", "assignments.csv"):
        write(f"parts/{name}", "x")
    table = read_records(tmp_path / "parts", skip=tmp_path / "parts").table
    assert table["file"].to_list() == ["0.parquet"] * 2 + ["1.parquet"] * 2
    assert choose_columns(table).title is None


def test_a_folder_with_nothing_to_read(write):
    with pytest.raises(InputError, match=r'only "a\.png"'):
        read_records(write("docs/a.png", "PNG").parent)


def test_several_inputs_are_stacked(write):
    paths = [write("a.csv", "ID,Text,file\n007,hello there,x\n"), write("b.jsonl", LINES), write("c.csv", "")]
    records = read_records(paths)
    assert records.table.columns == ["source_file", "ID", "Text", "file"]
    assert records.table.rows()[:2] == [
        ("a.csv", "007", "hello there", "x"),
        ("b.jsonl", "1", "Card lost, again", None),
    ]
    assert (records.source, len(records.files), len(records.problems)) == ("3 files", 3, 3)
    assert records.notes == ("There are no records in c.csv.",)
