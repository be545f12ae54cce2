"""Finding, naming and joining the text columns."""

import polars as pl
import pytest

from gemsift.errors import InputError
from gemsift.reading import choose_columns, join_texts, match_text_columns

PROSE = {
    "english": ["Card not working", "Where is my refund?", "I cannot log in"],
    "shouted": [
        "MY CARD HAS NOT ARRIVED AFTER TWO WEEKS",
        "WHY WAS I CHARGED A FEE FOR THIS",
        "HELP ME NOW OK",
    ],
    "german": ["Die Karte wurde im Laden abgelehnt", "Wo ist mein Geld?", "Die App stürzt ab"],
    "chinese": ["我的银行卡丢了", "快递太慢了还没到", "iPhone无法登录账户"],
    "thai": ["บัตรของฉันใช้งานไม่ได้", "ต้องการขอเงินคืน", "เข้าสู่ระบบไม่ได้"],
    "hindi": ["मेरा कार्ड खो गया", "पैसे वापस चाहिए", "ऐप नहीं खुल रहा"],
}
NOT_PROSE = {
    "a": ["Maria del Carmen Lopez Ruiz", "John Ronald Smith", "Anna Lee"],
    "b": ["12 Upper High Street, Little Snoring, Norfolk NR21 0AA", "4 Elm Road, York", "Flat 2, Mill Lane"],
    "c": [f"https://example.org/help/how-to-get-a-new-card-{word}" for word in ("now", "soon", "later")],
    "d": ["Monday 5 January 2024", "2024-01-06 10:00", "7 janvier 2024"],
    "e": ["7590-VHVEG-XK", "a1b2-c3d4-e5f6", "ann.lee@example.org"],
    "f": ['{"os": "some phone", "plan": "the best one"}', '{"os": "an old desktop"}', '["a b", "c d"]'],
    "地址": ["北京市朝阳区建国路88号", "上海市浦东新区世纪大道", "广州市天河区体育西路"],
    "n": [1, 2, 3],
}


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("language", PROSE)
def test_prose_is_found_by_content(language, rows):
    columns = choose_columns(pl.DataFrame(NOT_PROSE | {"x": PROSE[language]}).head(rows))
    assert columns.text == ("x",)
    assert columns.notes == ('Took the column "x" as the text.',)


def test_without_prose_the_columns_form_the_groups():
    choices = ["Bank transfer (automatic)", "No internet service", "Paid by mailed check"]
    table = pl.concat([pl.DataFrame(NOT_PROSE | {"payment": choices})] * 20)
    with pytest.raises(InputError, match=r'"a", "b".*"payment".*--text'):
        choose_columns(table, need_text=True)
    columns = choose_columns(table, id="e", outcome="n", ignore=["f"])
    assert (columns.text, columns.table) == ((), ("a", "b", "c", "d", "地址", "payment"))


def with_measures(count, **columns):
    return pl.DataFrame(columns | {f"m{at}": [f"{n % 7}.{n}5" for n in range(40)] for at in range(count)})


JOBS = [f"{rank} {trade} teacher" for rank in ("head", "new", "old", "top", "good") for trade in "abcdefgh"]


@pytest.mark.parametrize(
    ("name", "cells", "measures", "is_text"),
    [
        ("occupation", JOBS, 4, False),
        ("occupation", JOBS, 3, True),
        ("Top queries", JOBS, 4, True),
        ("comment", JOBS, 9, True),
        ("Who helped most?", JOBS, 9, True),
        ("q7", [f"{job} came far too late" for job in JOBS], 9, True),
        ("Children?", ["I have none yet, but intend to", "I have some and want no more"] * 20, 4, False),
        ("comment", ["I have none yet, but intend to", "I have some and want no more"] * 20, 4, True),
        ("emp_title", JOBS, 4, False),
        ("title", [job.title() for job in JOBS], 4, False),
        ("title", [job.title() for job in JOBS], 3, True),
        ("subject", [f"S{n:02}" for n in range(40)], 1, False),
        ("subject", [f"{n}a" for n in range(40)], 2, False),
        ("subject", [job.replace(" ", "") for job in JOBS], 2, False),
        ("judge", [job.upper().replace(" ", ",") for job in JOBS], 2, False),
        ("genres", [job.title().replace(" ", "|") for job in JOBS], 2, False),
    ],
)
def test_labels_beside_measurements_are_not_the_text(name, cells, measures, is_text):
    assert choose_columns(with_measures(measures, **{name: cells})).text == (name,) * is_text


def test_a_job_that_needs_text_takes_labels():
    assert choose_columns(with_measures(9, occupation=JOBS), need_text=True).text == ("occupation",)


def test_a_sparse_column_loses_to_a_full_one():
    sparse = ["a long remark about this and that, " * 9] + [None] * 9
    table = pl.DataFrame({"x": sparse, "y": [f"my card {at} is lost" for at in range(10)]})
    assert choose_columns(table).text == ("y",)


def test_the_choice_ignores_row_and_column_order():
    texts = [f"{'word ' * (at % 17 + 2)}{at}" for at in range(1000)]
    table = pl.DataFrame({"x": texts, "y": texts[::-1]})
    columns = choose_columns(table)
    assert '--text "y"' in columns.notes[0]
    assert choose_columns(table.sample(fraction=1, shuffle=True, seed=1)["y", "x"]) == columns


@pytest.mark.parametrize("data", [{"x": [1]}, {"id": ["1", "2"], "Comment": ["ok", None]}])
def test_a_lone_or_plainly_named_column_need_not_be_prose(data):
    assert choose_columns(pl.DataFrame(data)).text == (list(data)[-1],)


@pytest.mark.parametrize(
    ("name", "is_title"),
    [("Subject line", True), ("reviewTitle", True), ("Betreff", True), ("标题", True), ("job_title", False)],
)
def test_titles(name, is_title):
    table = pl.DataFrame({name: ["Lost card"], "body": ["I left it on the bus this morning"]})
    assert choose_columns(table).title == (name if is_title else None)
    assert choose_columns(table, text=[name]).title is None
    assert choose_columns(table.with_columns(pl.lit(" ").alias(name))).title is None


TABLE = pl.DataFrame({"ID": [1, 2, 3], "Body": PROSE["english"], "Antwort": PROSE["german"], "n": [1, 2, 3]})


def test_named_columns_and_roles():
    columns = choose_columns(TABLE, text=[" body "], id="id", ignore=["N"])
    assert (columns.text, columns.id, columns.notes) == (("Body",), "ID", ())
    assert columns.roles == {"ID": "ignored", "Body": "text", "Antwort": "described", "n": "ignored"}
    assert choose_columns(TABLE, ignore=["body"]).text == ("Antwort",)


def test_mistaken_names():
    with pytest.raises(InputError, match=r'--text.*Did you mean "Body"\?.*"ID", "Body"'):
        choose_columns(TABLE, text=["bdy"])
    with pytest.raises(InputError, match="both --text and --ignore"):
        choose_columns(TABLE, text=["Body"], ignore=["body"])


def test_matching_new_data():
    assert match_text_columns(TABLE, ["antwort"]).text == ("Antwort",)
    assert match_text_columns(TABLE, ["antwort"]).notes == ()
    assert match_text_columns(TABLE, ["Antwort"], text=["body"]).text == ("Body",)
    for trained in (["text"], ["text", "Body"]):
        columns = match_text_columns(TABLE.drop("Antwort"), trained)
        assert columns.text == ("Body",)
        assert 'trained on "text"' in columns.notes[0]


def test_joining_skips_empty_cells():
    table = pl.DataFrame({"*": ["a\r\nb\rc\0", " ", None], "empty": [None] * 3, "n": [1.5, 2, float("nan")]})
    assert choose_columns(table, text=["*", "empty"]).text == ("*", "empty")
    assert join_texts(table, ["*", "empty", "n"]).to_list() == ["a\nb\nc\n\n1.5", "2.0", ""]
    assert join_texts(table, ["*"]).to_list() == ["a\nb\nc", "", ""]
