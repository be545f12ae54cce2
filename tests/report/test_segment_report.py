import re
from dataclasses import replace
from html import unescape

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.describe.outcomes import outcome_by_group
from gemsift.reading.fields import AMOUNT, COUNT, DATE, NUMBER, Field
from gemsift.report import render_report, render_summary
from gemsift.report.axes import ticks
from gemsift.results.findings import Trial
from gemsift.results.values import figure
from gemsift.results.views import Scale


def words(page):
    """What a reader sees, on one line."""
    page = re.sub(r'<span id="lead-share">(.*?)</span>', r"\1", page)
    body = re.sub(r"(?s)<(style|script)\b.*?</\1>|</?(bdi|b|em|a)\b[^>]*>", "", page)
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


def test_any_table_gives_a_small_page_with_every_segment(any_table):
    page = render_report(any_table)
    assert page == render_report(any_table)
    assert len(page.encode()) < 3_000_000
    assert page.count('<article class="card"') == len(any_table.groups)
    assert not re.search(r"\b(nan|inf|None)\b", page)
    assert page.count("<script") == 2
    assert "<img" not in page + render_summary(any_table)


def test_the_top_says_what_was_found(tables):
    result = tables.segment(tables.customers())
    text, first = words(render_report(result)), result.groups[0]
    assert f"880 records fall into 6 segments; the largest, “{first.name}”, holds 34.1%." in text
    assert "Rows read 882" in text
    assert "Flagged 1 " in text
    assert "Set aside 2 no values: 2" in text
    assert "churned is Yes for 0.0% (0 of 300 rows; 95% interval 0.0% to 1.3%)" in text
    assert "email ignored an identifier" in text
    assert "Method: gem." in text
    assert "churned: Yes" in words(render_summary(result))


def test_one_group_is_a_finding_only_if_it_was_not_asked_for(tables):
    result = tables.segment(tables.blobs(1))
    asked = replace(result, run=replace(result.run, k=1))
    for render in (render_report, render_summary):
        assert "no reliable groups were found" in words(render(result))
        assert "reliable" not in words(render(asked))


def test_only_the_members_to_interview_and_the_strays_are_identified(tables):
    result = tables.segment(
        tables.customers(), texts=pl.Series([f"text-{row + 1}-end" for row in range(882)])
    )
    page = render_report(result)
    chosen = sorted(str(row) for group in result.groups for row in (*group.examples, group.borderline))
    assert sorted(re.findall(r"user-(\d+)-id", page)) == chosen
    strays = [str(stray.row) for stray in result.review.least_fitting]
    assert sorted(re.findall(r"text-(\d+)-end", page)) == sorted(chosen + strays)
    assert "private@example.com" not in page


def test_an_id_named_like_an_output_column_is_the_inputs(tables):
    result = tables.segment(tables.blobs(2))
    table = result.assignments.rename({"user": "row_input_input", "email": "row_input"})
    columns = {"row": "ignored", "row_input": "ignored"}
    page = render_report(replace(result, assignments=table, columns=columns, id_column="row"))
    assert f"user-{result.groups[0].examples[0]}-id" in page
    assert "private@example.com" not in page


def test_views_appear_only_where_they_can_be_drawn(tables):
    def views(found):
        return re.findall(r'class="view" id="(\w+)"', render_report(tables.segment(found)))

    every = ["scatter", "paths", "memberships", "correlations", "smooths"]
    assert views(tables.customers()) == views(tables.blobs(2, columns=1)) == every
    assert views(tables.findings([0, 1], tables.column("plan", "ab"))) == every[:1] + every[2:]
    assert views(tables.blobs(1)) == ["scatter"]


def test_merging_and_a_smaller_k_are_explained(tables):
    found = tables.blobs(2)
    assert not re.search("merged|preferred", words(render_report(tables.segment(found))))
    trials = (Trial(1, 99), Trial(3, 50, 0.9), Trial(7, 40, 0.4), Trial(8, np.inf))
    search = replace(found.search, trials=trials, components=3, owners=np.array([0, 1, 1]), paths={})
    text = words(render_report(tables.segment(replace(found, search=search))))
    assert "lowest at 7, but 3 was preferred" in text
    assert "3 components make 2 segments" in text


def test_many_rows_are_sampled_and_the_page_says_so(tables):
    page = render_report(tables.segment(tables.blobs(4, each=10_000, columns=6)))
    assert "a random sample of 1,000 of the 40,000 distinct rows" in words(page)
    assert len(page) < 600_000


@settings(max_examples=40)
@given(
    st.lists(st.none() | st.floats(-1e15, 1e15) | st.integers(0, 3), min_size=1, max_size=9),
    st.sampled_from([NUMBER, COUNT, AMOUNT, DATE]),
    st.integers(1, 3),
)
def test_any_numbers_can_be_reported(tables, values, kind, count):
    values = [value and value % 40_000 if kind == DATE else value for value in values]
    used = tables.column("x", values, kind)
    found = tables.findings(np.arange(len(values)) % count, used, outcome=used)
    assert not re.search(r"\b(nan|inf|None)\b", render_report(tables.segment(found)))


def test_text_groups_show_an_outcome_when_they_have_one(inbox, tables):
    assert 'class="outcome' not in render_report(inbox)
    labels = inbox.assignments["group"].fill_null(0).to_numpy() - 1
    outcomes = outcome_by_group(tables.column("rating", np.arange(92) % 5 + 1), labels, 3)
    groups = tuple(replace(group, outcome=own) for group, own in zip(inbox.groups, outcomes, strict=True))
    text = words(render_report(replace(inbox, groups=groups)))
    assert "rating, mean" in text
    assert "rating averages 3 (50 rows; 95% interval 2.6 to 3.4), against 3 overall." in text


@pytest.mark.parametrize(
    ("number", "step", "shown"),
    [
        (53_912.4, 0, "53,912"),
        (53_912.4, 400, "53,900"),
        (0.012345, 0, "0.0123"),
        (-0.004, 0.1, "0"),
        (-2.5, 0.1, "−2.5"),
        (1987, 1, "1,987"),
        (1e9 + 0.25, 0.01, "1,000,000,000.25"),
        (3.21e-9, 0, "3.21e-09"),
    ],
)
def test_figures(number, step, shown):
    assert figure(number, step) == shown


@pytest.mark.parametrize(
    ("scale", "kind", "labels"),
    [
        (Scale(0, 80_000), NUMBER, ["0", "20k", "40k", "60k", "80k"]),
        (Scale(1940, 2000), NUMBER, ["1940", "1960", "1980", "2000"]),
        (Scale(-0.5, 2.5, step=1), COUNT, ["0", "1", "2"]),
        (Scale(0, 2_000, knee=5), AMOUNT, ["0", "10", "100", "1k"]),
        (Scale(18_000, 19_200), DATE, ["2020", "2021", "2022"]),
    ],
)
def test_ticks_are_round(scale, kind, labels):
    assert [label for _, label in ticks(scale, Field("x", kind))] == labels
