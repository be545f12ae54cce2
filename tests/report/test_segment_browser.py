"""A table's report in headless Chromium. `open_report` also fails on console errors and requests."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
DEAD_LINKS = """[...document.querySelectorAll("a")].map((link) => link.hash)
    .filter((hash) => hash !== "#top" && !document.querySelector(hash))"""


def test_the_page_fits_a_phone_and_paper_and_runs_nothing_of_the_users(open_report, any_table):
    page = open_report(any_table, width=360)
    assert page.evaluate(OVERFLOW) == 0
    assert page.evaluate("window.ran") is None
    assert page.evaluate(DEAD_LINKS) == []
    page.set_viewport_size({"width": 690, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate(OVERFLOW) == 0


def test_the_page_reads_without_scripts_and_the_chains_are_folded(open_report, tables):
    page = open_report(tables.segment(tables.customers()), java_script_enabled=False)
    expect(page.locator("#group-6 .profile")).to_contain_text("all missing")
    expect(page.locator("#group-1 .members tbody")).to_have_count(4)
    expect(page.locator("#paths .badge")).to_have_text(list("123456"))
    expect(page.locator(".experts svg")).to_be_hidden()
    page.click(".experts summary")
    expect(page.locator(".experts svg")).to_be_visible()
    expect(page.locator(".chains")).to_contain_text("40%")


def test_families_lead_and_open(open_report, tables):
    page = open_report(tables.segment(tables.blobs(30)))
    expect(page.locator(".ranking > li")).to_have_count(12)
    expect(page.locator(".ranking a:visible")).to_have_count(0)
    page.click("#open-families")
    expect(page.locator(".ranking a:visible")).to_have_count(30)
