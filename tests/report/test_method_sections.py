"""The taxonomy and the picture of co-clusters."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gemsift.report import render_report
from gemsift.results.structures import BlockMatrix, Taxon

CORNERS = """(image) => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return [0, image.naturalWidth - 1].map((x) => canvas.getImageData(x, 0, 1, 1).data[0]);
}"""


def with_both(grouping, word="word"):
    """Every group but the first on one branch, and a matrix that is dark on its diagonal."""
    groups = tuple(replace(group, words=(f"{word}{group.group}",)) for group in grouping.groups)
    first, *rest = (Taxon(group.name, group.size, group.terms, (group.group,)) for group in groups)
    numbers = tuple(group.group for group in groups)
    branch = Taxon(f"{word} branch", sum(leaf.size for leaf in rest), (word,), numbers[1:], tuple(rest))
    root = Taxon("All documents", grouping.run.grouped, (), numbers, (first, branch))
    edges = np.linspace(0, 1, len(groups) + 1)
    matrix = BlockMatrix(numbers, edges, edges, 3 * np.eye(len(groups)), 3, root.size, len(groups))
    return replace(grouping, groups=groups, taxonomy=root, matrix=matrix)


def test_a_plain_result_has_neither(inbox):
    page = render_report(inbox)
    assert not any(mark in page for mark in ("taxon", "coclusters", "data:image/png", "group of words"))


def test_the_tree_folds_and_links_without_script(inbox, open_report):
    page = open_report(with_both(inbox), java_script_enabled=False)
    branch, link = page.locator("#taxonomy summary"), page.locator('#taxonomy a[href="#group-3"]')
    assert " ".join(branch.inner_text().split()) == "word branch 2 groups word 40 44.4%"
    branch.click()
    assert not link.is_visible()
    branch.click()
    link.click()
    assert page.url.endswith("#group-3")
    assert "word3" in page.locator("#group-3").inner_text()


def test_the_picture_decodes_and_is_labelled(inbox, open_report):
    page = open_report(with_both(inbox))
    image = page.locator("#coclusters img")
    assert image.evaluate(CORNERS) == [0x1C, 0xFF]
    assert "90 documents by 3 words" in image.get_attribute("alt")
    assert page.locator(".row-labels bdi").all_inner_texts() == [group.name for group in inbox.groups]
    assert page.locator(".word-labels p").all_inner_texts() == ["word1", "word2", "word3"]


@pytest.mark.parametrize("width", [1280, 360])
def test_many_labels_neither_overlap_nor_widen_the_page(crowd, open_report, width):
    page = open_report(with_both(crowd), width)
    boxes = page.locator(".row-labels a").evaluate_all("all => all.map((a) => a.getBoundingClientRect())")
    assert len(boxes) > 20
    assert all(upper["bottom"] <= lower["top"] + 0.5 for upper, lower in pairwise(boxes))
    assert page.locator(".cells a").count() == 150
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_hostile_text_stays_text(hostile, hostile_text, open_report):
    page = open_report(with_both(hostile, hostile_text))
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 1
    assert page.locator("#taxonomy summary b").text_content() == f"{hostile_text} branch"
    assert page.locator(".cells a").first.get_attribute("title") == f"1. {hostile_text}: {hostile_text}1"
