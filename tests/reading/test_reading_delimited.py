"""CSV and TSV as people save them give the rows of a clean file, a note, or an error that names the line."""

import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.errors import InputError
from gemsift.reading import limits, read_records, splitting

HEADER = ["id", "text", "plan"]
ROWS = [
    ("001", "My card was declined, twice; why?", "NA"),
    ("002", 'The café says "pending" and nothing happens', "pro"),
    ("003", None, "free"),
    ("004", "Größe passt nicht,\nbitte zurückschicken", "pro"),
]


def as_csv(rows=(HEADER, *ROWS), **options):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **options).writerows(rows)
    return stream.getvalue()


CLEAN, SEMICOLONS = as_csv(), as_csv(delimiter=";")


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_records(path)

    return read


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": as_csv(delimiter="\t"),
    "pipes": as_csv(delimiter="|"),
    "declared separator": "sep=;\n" + SEMICOLONS,
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "nul": CLEAN.replace("pro", "pro\0"),
    "spaces in the header": CLEAN.replace("id,text,plan", " id ,text ,plan "),
    "empty rows": "\n\n" + CLEAN.replace("003", "\n,,\n  \n003") + ",,\n\n",
    "title": "Requests, May 2024\n\n" + CLEAN,
    "padded title": "Title;;\n" + SEMICOLONS,
    "title that is a column name": "Feedback;;\n;;\n" + SEMICOLONS,
    "export details": "Exported,2024-05-01\nBy,Ann\n\n" + CLEAN,
    "group names": "Request,,Account\n" + CLEAN,
    "trailing separators": as_csv([[*row, ""] for row in (HEADER, *ROWS)]),
    "trailing separators in the rows": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("name", ["Data [1].CSV", "export"])
@pytest.mark.parametrize("variant", SAME_AS_CLEAN)
def test_a_variant_reads_as_the_clean_file(read, variant, name):
    records = read(SAME_AS_CLEAN[variant], name)
    assert records.table.columns == HEADER
    assert records.table.rows() == ROWS
    assert records.problems.to_list() == [None] * 4
    assert records.source == name


def test_only_guesses_are_noted(read):
    assert read(CLEAN).notes == ()
    assert '"Title"' in read(SAME_AS_CLEAN["padded title"]).notes[0]
    assert "cp1252" in read(SAME_AS_CLEAN["windows-1252"]).notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("the café", "utf-8"),
        ("the café isn’t open", "cp1252"),
        ("今天天气很好，我们一起去公园散步，然后回家吃饭", "gb18030"),
    ],
)
def test_the_first_other_character_can_come_late(read, text, encoding):
    content = "id,text\n" + "1,a plain line of text\n" * 20_000 + f"2,{text}\n"
    assert read(content.encode(encoding)).table["text"][-1] == text


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("text,text,text_2", ["text", "text_3", "text_2"]),
        (",text,", ["column_1", "text", "column_3"]),
        ("*,^.*$,x^", ["*", "^.*$", "x^"]),
        ("x^2,What went wrong?,2024", ["x^2", "What went wrong?", "2024"]),
    ],
)
def test_odd_column_names(read, header, names):
    table = read(f"{header}\n1,it broke on the first day,7\n2,the parcel never came at all,8\n").table
    assert table.columns == names
    assert table.height == 2


def test_without_a_header_the_first_row_is_a_record(read):
    records = read(as_csv(ROWS))
    assert records.table.rows() == ROWS
    assert records.table.columns == ["column_1", "column_2", "column_3"]
    assert "no header" in records.notes[0]


def test_a_space_after_each_separator(read):
    table = read('id, text\n1, "slow, very slow"\n2, it is fine\n').table
    assert table.to_dict(as_series=False) == {"id": ["1", "2"], "text": ["slow, very slow", "it is fine"]}


@pytest.mark.parametrize("header", ["text\n", "Answers\n", "Overall, how was it?\n", ""])
@pytest.mark.parametrize(
    "texts",
    [
        ["Hello, my card is lost.", "Thanks, that fixed it for me", "Sadly, it broke once again"],
        ["It is slow, ugly, and dear.", None, 'The 5" screen is fine by me', "It costs 1,200; why is that"],
        ["今天天气很好,我们去公园散步吧", "快递太慢了,等了三天,还没有到", "这个产品的质量非常好很满意"],
    ],
)
def test_one_column_is_not_split_at_its_commas(read, header, texts):
    table = read(header + "\n".join(text or "" for text in texts) + "\n\n").table
    assert table.rows() == [(text,) for text in texts]


def test_a_header_of_unusual_words_below_a_title(read):
    assert read("Report\nfoo,bar\nx,y\nz,w\n").table.rows(named=True)[0] == {"foo": "x", "bar": "y"}


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"never closed', "second", "third"],
        ['a 5" screen', 'a 6" screen', "third"],
        ['"Great" they said "not"', "second", '"third" too'],
    ],
)
def test_stray_quotes_are_text(read, separator, texts):
    lines = [f"id{separator}text", *(f"{at}{separator}{text}" for at, text in enumerate(texts))]
    assert read("\n".join(lines)).table["text"].to_list() == texts


def test_an_open_quote_does_not_swallow_rows_up_to_the_next_quoted_cell(read):
    assert read('id,text\n1,"oops\n2,fine\n3,"a, b"\n').table["text"].to_list() == ['"oops', "fine", "a, b"]


def test_stray_quotes_that_pair_up(read):
    content = 'id,text\n1,fine\n2,"Great phone\n3,with a screen of 5"\n'
    assert "opens on line 3 and closes on line 4" in read(content).notes[0]
    assert read(content.replace(",", "\t"), "data.tsv").table.height == 3


def test_unquoted_commas_in_a_text_are_rejoined(read):
    records = read("id,text,stars\n1,slow, ugly, and dear,1\n2,fine,5\n")
    assert records.table.rows() == [("1", "slow, ugly, and dear", "1"), ("2", "fine", "5")]
    assert "line 2" in records.notes[0]


def test_short_rows_are_padded_and_fragments_flagged(read):
    records = read("id,text,stars\n1,fine,5\n2,it broke\nin two,1\n3,good,4\n")
    assert records.table.rows()[1:3] == [("2", "it broke", None), ("in two", "1", None)]
    assert records.problems.is_not_null().to_list() == [False, False, True, False]
    assert "line 3" in records.notes[0]


def test_a_rare_overfull_row_is_kept_and_many_are_an_error(read):
    start = "Title\nid,text,stars\n1,costs 1,200,3\n"
    records = read(start + "2,fine,5\n" * 20)
    assert records.table.row(0) == ("1", "costs 1", "200,3")
    assert records.problems[0] == "line 3 has 4 cells where 3 were expected"
    with pytest.raises(InputError, match=r"line 3: 4 cells.*double quotes"):
        read(start + "2,fine,5\n")


@pytest.mark.parametrize("tail", ["", '2,a 5" one\n'])
def test_a_very_long_cell(read, tail):
    text = "word, " * 200_000
    assert read(f'id,text\n1,"{text}"\n{tail}').table["text"][0] == text


def test_a_clean_file_needs_no_row_by_row_parsing(read, monkeypatch):
    monkeypatch.setattr("gemsift.reading.ragged.RowFitter.fit", None)
    assert read(CLEAN + "\n").table.rows() == ROWS


@pytest.mark.parametrize("content", ["", "\n \n", "id,text\n", "text\n", ",,\n,,\n", "sep=;\n"])
def test_no_records(read, content):
    with pytest.raises(InputError, match=r"no records in data\.csv"):
        read(content)


def test_damaged_and_oversized_gzip(read, monkeypatch):
    packed = gzip.compress(CLEAN.encode() * 1000)
    with pytest.raises(InputError, match="incomplete gzip"):
        read(packed[:-20], "data.csv.gz")
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="limit for one file"):
        read(gzip.compress(b"[%b0]" % (b"0," * 10_000)), "data.json.gz")
    assert read(packed, "data.csv.gz").table.height > 1000


CELLS = st.text(st.sampled_from([*'ab é日,;|\t"\n']), max_size=12)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(cells=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), separator=st.sampled_from(",;|\t"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, cells, separator):
    rows = [(str(at), first or None, second or None) for at, (first, second) in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    path.write_bytes(as_csv([HEADER, *rows], delimiter=separator).encode())
    assert read_records(path).table.rows() == rows


@pytest.mark.parametrize("long", [b"1,2,3\n", b"1,2,\n", b",,\n"])
@pytest.mark.parametrize("short", [b"1\n", b"\n"])
@pytest.mark.parametrize("between", [0, 50_000])
def test_a_long_row_cannot_make_up_for_a_short_one(long, short, between):
    for first, last in ((long, short), (short, long)):
        assert splitting.split_regular(first + b"1,2\n" * between + last, b",", 2) is None


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(text=st.text(st.sampled_from([*'a ,"\n']), max_size=12), width=st.integers(1, 3))
def test_both_splitters_agree(text, width):
    data = text.encode() + b"\n"
    if (table := splitting.split_regular(data, b",", width)) is not None:
        rows = [row.cells for row in splitting.split_rows(data, b",")]
        assert table.rows() == [(*row, *[None] * (width - len(row))) for row in rows]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    text=st.text(st.sampled_from([*'a1 ,;\t"\n\r[]{}:']), max_size=30), suffix=st.sampled_from(["csv", "x"])
)
def test_any_text_gives_records_or_an_input_error(tmp_path_factory, text, suffix):
    path = tmp_path_factory.getbasetemp() / f"anything.{suffix}"
    path.write_bytes(text.encode())
    try:
        records = read_records(path)
    except InputError:
        return
    assert records.table.height == len(records.problems) > 0


def test_comment_lines_above_one_column(read):
    records = read("# Exported today\n# Source: shop\ntext\nIt broke, again\n")
    assert records.table.rows() == [("It broke, again",)]
    assert "Skipped 2 lines" in records.notes[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("review_body,mood\nGood, very,pos\nBad, very,neg\n", [("Good, very", "pos"), ("Bad, very", "neg")]),
        ("id,text\n1,a\nid,text\n2,b\n", [("1", "a"), ("id", "text"), ("2", "b")]),
        ("id,text\n1,\x1b[31mred\x1b[0m\n", [("1", "\x1b[31mred\x1b[0m")]),
        ("review\nGreat\n\ncomment\nmore\n", [("Great",), (None,), ("comment",), ("more",)]),
        ("Survey export,\ntext,\nIt broke,\n", [("It broke",)]),
        ("Exported,2024-05-01\n\nid,text\n1,It broke\n", [("1", "It broke")]),
    ],
)
def test_layouts_that_resemble_others(read, content, expected):
    assert read(content).table.rows() == expected
