"""What the page embeds, and how it keeps to its size."""

import numpy as np
import pytest

from gemsift.report import render_report

LIMIT = 10_000_000


def test_small_input_is_embedded_whole_without_other_columns(inbox, embedded):
    page = render_report(inbox)
    documents = embedded(page)["documents"]
    assert set(documents) == {"row", "group", "subgroup", "confidence", "note", "text"}
    assert documents["text"] == inbox.texts.to_list()
    assert documents["note"][-3:] == [None, "no words", "no words"]
    assert "private@example.com" not in page
    assert 'id="left-out"' not in page


def test_long_documents_are_shortened_before_any_row_is_dropped(make_grouping, embedded):
    texts = ["long " * 20_000] * 150 + ["short"] * 50
    page = render_report(make_grouping(texts, [1] * 200))
    assert len(page.encode()) < LIMIT
    assert embedded(page)["documents"]["text"] == [texts[0][:20_000] + "…"] * 150 + ["short"] * 50
    assert "150 long documents are cut to the first 20,000 characters" in page


def test_many_rows_are_sampled_evenly_around_those_that_must_stay(make_grouping, embedded):
    labels = [1 + n % 2 for n in range(100_000)]
    labels[12_344] = None
    grouping = make_grouping(["word " * 60] * len(labels), labels)
    page = render_report(grouping)
    rows = embedded(page)["documents"]["row"]
    assert 0.8 * LIMIT < len(page.encode()) < LIMIT
    assert {*grouping.map.rows, *grouping.groups[0].examples, 12_345} <= set(rows)
    assert np.diff(rows).max() <= 5
    assert f"a sample of {len(rows):,} of the 100,000 rows" in page


@pytest.mark.parametrize("character", ["<", "\x01", "天"])
def test_limit_holds_when_the_mapped_rows_alone_would_pass_it(make_grouping, embedded, character):
    grouping = make_grouping([character * 600] * 8_000, [1] * 8_000, mapped=8_000)
    page = render_report(grouping)
    assert len(page.encode()) < LIMIT
    assert len(embedded(page)["documents"]["row"]) == 8_000
