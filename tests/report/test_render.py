"""The report and the summary, read as HTML."""

import dataclasses
import html
import re
import subprocess
import sys

import pytest

from gemsift.report import render_report, render_summary, stability_word
from gemsift.report.colors import group_colors
from gemsift.report.wording import share, stability_figure
from gemsift.results.grouping import Quote


def words_in(page, opening, closing):
    """The text between two landmarks, as it reads."""
    start = page.index(opening)
    markup = re.sub(r"</(dt|dd|td|p|li)>", " ", page[start : page.index(closing, start)])
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


@pytest.mark.parametrize(
    ("value", "word"), [(1, "stable"), (0.75, "stable"), (0.749, "fair"), (0.5, "fair"), (0.499, "weak")]
)
def test_stability_word(value, word):
    assert stability_word(value) == word


def test_rounding_never_contradicts_the_facts():
    assert [stability_figure(value) for value in (0.748, 0.57, float("nan"))] == ["0.74", "0.57", ""]
    shares = [share(part, 10_000) for part in (1, 1234, 9_999, 10_000)]
    assert shares == ["<0.1%", "12.3%", ">99.9%", "100%"]


def test_header_says_what_was_read(inbox):
    header = words_in(render_report(inbox), "<header>", '<section id="overview')
    assert "90 documents fall into 3 groups; the largest, “card declined”, holds 55.6%." in header
    assert "Rows read 92 Text column: message Language: English Grouped 90" in header
    assert "Repeats 1 " in header
    assert "Set aside 2 no words: 2" in header
    assert "Read as UTF-8." in header


def test_one_document_is_singular(single):
    page = render_report(single)
    assert words_in(page, "<h1>", "</h1>") == "1 document forms a single group, “only this”."
    assert "1 documents" not in page


def test_overview_ranks_the_groups(inbox):
    ranking = words_in(render_report(inbox), '<ol class="ranking">', "</ol>")
    assert re.findall(r"(\d+) ([\d.]+%) (\w+)", ranking) == [
        ("50", "55.6%", "stable"),
        ("30", "33.3%", "fair"),
        ("10", "11.1%", "weak"),
    ]


def test_families_hold_a_link_to_every_card(crowd):
    page = render_report(crowd)
    families = re.findall(r"<details>.*?</details>", page, re.DOTALL)
    linked = [tuple(map(int, re.findall(r'href="#group-(\d+)"', family))) for family in families]
    assert linked == [family.groups for family in crowd.families]
    assert re.findall(r'id="group-(\d+)"', page) == [str(group) for group in range(1, 151)]
    assert "shows 3,000 of the 13,000 distinct documents" in page


def test_card_leads_with_the_medoid_under_its_title(inbox):
    first, *others = inbox.groups
    first = dataclasses.replace(first, quotes=(Quote("A title", "A passage", 3), *first.quotes[1:]))
    titled = dataclasses.replace(inbox, groups=(first, *others))
    card = words_in(render_report(titled), '<article class="card" id="group-1"', "</article>")
    assert "card declined 50 documents 55.6% stable 0.90" in card
    assert "Distinguishing terms marker1x rare Most frequent terms common" in card
    assert "A title A passage Most typical · Row 3 My card was declined at shop 1 Row 2" in card
    assert "part 1 25 documents · 50.0% of the group Read detail1 My card was declined at shop 1" in card
    assert card.count("Most typical") == 1


def test_footer_gives_the_settings(inbox):
    run = dataclasses.replace(inbox.run, k=3, fitted=40)
    footer = words_in(render_report(dataclasses.replace(inbox, run=run)), "<footer", "</footer>")
    for fact in ("gemsift 1.2", "a sample of 40 of the 89", "set to 3", "Encoder: static", "Seed: 7"):
        assert fact in footer


def test_groups_differ_in_colour(crowd):
    assert len(set(group_colors(crowd).values())) == 150


def test_hostile_text_stays_text(hostile, hostile_text, embedded):
    page = render_report(hostile)
    assert page.count("<script") == page.count("</script") == 2
    for fragment in (page, render_summary(hostile)):
        assert "<img" not in fragment
        assert "<!--" not in fragment
        assert "{{ 7*191 }}" in fragment
    assert set(embedded(page)["documents"]["text"]) == {hostile_text}


def test_policy_forbids_the_network(inbox):
    page = render_report(inbox)
    policy = re.search(r'"Content-Security-Policy" content="(.*?)"', page)[1]
    assert policy.startswith("default-src 'none';")
    assert not re.search(r"https?:(?!//www.w3.org/2000/svg)|innerHTML", page)


def test_summary_is_a_small_table(inbox, crowd):
    summary = render_summary(inbox)
    assert "2 ● late refund 30 33.3% fair marker2x, rare" in words_in(summary, "<tbody>", "</tbody>")
    assert "<script" not in summary
    assert render_summary(crowd).count("<tr>") == 21
    assert "130 more groups" in render_summary(crowd)


def test_rendering_is_repeatable(crowd):
    assert render_report(crowd) == render_report(crowd)


def test_import_is_light():
    code = "import sys, gemsift.report; sys.exit(bool({'sklearn', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
