"""A report without records, searched for strings that were planted in them."""

import dataclasses
import re

import polars as pl
import pytest

import gemsift
from gemsift.report import render_report


def planted(example, tmp_path, file, **options):
    """A guided run in which every record has a marked id."""
    table = pl.read_csv(example.with_name(file)).drop("id", "customer_id", strict=False)
    table = table.with_columns(ref=pl.format("secret-{}", pl.int_range(pl.len())))
    first = gemsift.cluster(table, id="ref", output=tmp_path, **options)
    guide = tmp_path / "guide.toml"
    edit = f'[[group]]\npin = ["secret-{first.groups[0].examples[1] - 1}"]\nban = ["secret-absent"]\n'
    guide.write_text(guide.read_text(encoding="utf-8").replace("[[group]]\n", edit, 1), encoding="utf-8")
    return table, gemsift.cluster(table, id="ref", guide=guide).grouping


@pytest.mark.parametrize(
    ("file", "options"), [("feedback.csv", {}), ("feedback.csv", {"unit": "sentence"}), ("customers.csv", {})]
)
def test_nothing_of_a_record_is_in_the_file(example, tmp_path, embedded, file, options):
    table, grouping = planted(example, tmp_path, file, **options)
    assert "secret-" in render_report(grouping)
    page = render_report(grouping, records=False)
    assert "The records are left out" in page
    assert not re.search(r'secret-|data-row="\d|Row(?: |&nbsp;)\d|class="svg-dots"', page)
    assert embedded(page)["documents"] == {"row": [], "group": []}
    assert embedded(page)["guide"] is None
    if "text" in table.columns:
        passages = table["text"].drop_nulls().str.extract_all(r"[a-z]+(?: [a-z]+){6}").explode().drop_nulls()
        assert not [passage for passage in passages if passage in page]


def test_rows_that_where_left_out_are_not_embedded(example, embedded):
    grouping = gemsift.cluster(example, where="rating <= 2").grouping
    data, kept = (
        embedded(render_report(grouping)),
        grouping.assignments.filter(pl.col("rating").cast(int) <= 2),
    )
    assert data["documents"]["row"] == kept["row"].to_list()
    for category in data["categories"]:
        for code, value, group in zip(category["codes"], kept[category["name"]], kept["group"], strict=True):
            assert code == -1 if group is None else category["levels"][code] == str(value)


def test_an_id_that_is_missing_or_shared_is_no_reference(make_grouping, embedded):
    grouping = make_grouping(list("abccde"), [1] * 6)
    review = dataclasses.replace(grouping.review, ids=pl.Series(["x", "x", "y", "y", None, " z "]))
    page = render_report(dataclasses.replace(grouping, review=review))
    assert embedded(page)["documents"]["id"] == [None, None, "y", "y", None, "z"]
