"""The evidence sections, their exports and the workbook, from a real run."""

import dataclasses
import io
from pathlib import Path

import fastexcel
import polars as pl
import pytest

import gemsift
from gemsift.report import render_report, workbook
from gemsift.results.grouping import Grouping


@pytest.fixture(scope="module")
def feedback():
    result = gemsift.cluster(Path(__file__).parents[2] / "examples" / "feedback.csv")
    return next(own for own in vars(result).values() if isinstance(own, Grouping))


def read_back(grouping, table):
    book = fastexcel.read_excel(workbook.as_workbook(dataclasses.replace(grouping, assignments=table)))
    return [book.load_sheet(name).to_polars() for name in book.sheet_names if name.startswith("Assignments")]


def test_text_stays_text_and_numbers_stay_numbers(feedback):
    table = pl.DataFrame({"zip": ["00123", "4"], "note": ["=1+1", "<r>&</r>"], "age": ["31", "2.5"]})
    assert read_back(feedback, table)[0].rows() == [("00123", "=1+1", 31), ("4", "<r>&</r>", 2.5)]


def test_nothing_is_lost_to_excels_limits(feedback, monkeypatch):
    monkeypatch.setattr(workbook, "_ROWS", 2)
    sheets = read_back(feedback, pl.DataFrame({"body": ["a", "b", "long" * 10_000]}))
    assert [sheet.height for sheet in sheets] == [2, 1]
    assert "".join(sheets[1].row(0)) == "long" * 10_000


def test_a_workbook_is_reproducible(feedback):
    content = workbook.as_workbook(feedback)
    assert content == workbook.as_workbook(feedback)
    sizes = pl.read_excel(io.BytesIO(content), sheet_name="Groups")["records"]
    assert sizes.to_list() == [own.size for own in feedback.groups]


def test_a_shared_report_has_no_strays(feedback):
    assert 'id="strays"' in render_report(feedback)
    shared = render_report(feedback, records=False)
    assert 'id="contrasts"' in shared
    assert 'id="strays"' not in shared


def test_a_chart_saves_and_a_table_copies(feedback, open_report):
    page = open_report(feedback, permissions=["clipboard-read", "clipboard-write"])
    with page.expect_download() as saved:
        page.locator(".trend .exports button").nth(1).click()
    assert Path(saved.value.path()).read_bytes().startswith(b"\x89PNG")
    page.locator("#strays td.wording").first.evaluate("cell => cell.textContent = '=1+1'")
    page.locator("#strays .exports button").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").splitlines()[1].endswith("\t'=1+1")
