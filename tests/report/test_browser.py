"""The report in headless Chromium. `open_report` also fails on console errors and requests."""

from itertools import combinations

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

SHOWN_LABELS = """() => [...document.querySelectorAll(".label")]
    .filter((label) => label.style.visibility === "visible")
    .map((label) => ({ group: Number(label.dataset.group), ...label.getBoundingClientRect().toJSON() }))"""
# Where the canvas has colour, as opposed to grey or nothing, in the viewport's coordinates.
COLORED_PIXELS = """() => {
    const canvas = document.querySelector("canvas");
    const { left, top } = canvas.getBoundingClientRect();
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = [];
    for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 120 && Math.abs(data[at] - data[at + 2]) > 30) found.push(at / 4);
    }
    const lowest = [left + (found.at(-1) % width), top + Math.floor(found.at(-1) / width)];
    return { count: found.length, lowest };
}"""
NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def settled(page, script):
    page.evaluate(NEXT_FRAME)
    return page.evaluate(script)


def labels_apart(page):
    """Check that no two labels touch, and return the groups that have one."""
    labels = settled(page, SHOWN_LABELS)
    for a, b in combinations(labels, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across <= 0 or down <= 0, (a, b)
    return {label["group"] for label in labels}


def test_search_counts_highlights_and_pages(open_report, inbox):
    page = open_report(inbox)
    everything = settled(page, COLORED_PIXELS)["count"]
    page.fill("#query", "card")
    expect(page.locator("#status")).to_have_text("51 matching documents")
    expect(page.locator(".hit")).to_have_text(["card declined50", "late refund1"])
    page.click("#next")
    page.click("#next")
    expect(page.locator("#range")).to_have_text("41–51 of 51")
    expect(page.locator("#documents mark").last).to_have_text("CARD")
    expect(page.locator("#documents li").last).to_contain_text("Row 80")

    page.click(".hit >> nth=1")
    expect(page.locator("#status")).to_have_text("1 matching document")
    assert 0 < settled(page, COLORED_PIXELS)["count"] < everything / 10


def test_search_ignores_case_and_accents_in_any_script(open_report, inbox):
    page = open_report(inbox)
    marks = {
        "cafe": ["CAFÉ", "cafe\u0301"],
        "STRASSE": ["Straße"],
        "天气": ["天气"],
        "हिन्दी": ["हिन्दी"],
        "مرحبا": ["مَرْحَبًا"],
        "οδός": ["ΟΔΟΣ"],
        "c++ (": ["C++", "("],
        "file istanbul": ["İstanbul", "ﬁle"],
        '"refund to"': ["refund to"],
        "needle": ["needle"],
    }
    for query, expected in marks.items():
        page.fill("#query", query)
        expect(page.locator("#documents mark")).to_have_text(expected)
    for query, hit in {"resume": "Résumé0", "marker2x": "late refundmarker2x0"}.items():
        page.fill("#query", query)
        expect(page.locator(".hit")).to_have_text([hit])
        expect(page.locator("#status")).to_have_text("No document matches")


def test_map_shows_a_document_and_selects_its_group(open_report, inbox):
    page = open_report(inbox)
    page.locator("#map").scroll_into_view_if_needed()
    # The lowest cloud is the third group's.
    x, y = settled(page, COLORED_PIXELS)["lowest"]
    page.mouse.move(x, y)
    expect(page.locator("#tooltip")).to_contain_text("Résumé · Row")
    page.mouse.click(x, y)
    expect(page.locator("#reader-title")).to_have_text("Résumé")
    expect(page.locator("#to-card")).to_have_attribute("href", "#group-3")
    page.click(".label[data-group='1']")
    expect(page.locator("#status")).to_have_text("50 documents, surest first")


def test_crowded_map_keeps_labels_apart_through_zoom_pan_and_print(open_report, crowd):
    page = open_report(crowd, device_scale_factor=2)
    at_first = labels_apart(page)
    assert 1 in at_first
    assert 10 < len(at_first) < 150
    assert page.locator("canvas").evaluate("(canvas) => canvas.width / canvas.clientWidth") == 2

    page.focus("#map")
    page.keyboard.type("+++")
    assert labels_apart(page) - at_first
    before = settled(page, SHOWN_LABELS)
    page.drag_and_drop(
        "#map", "#map", source_position={"x": 90, "y": 90}, target_position={"x": 250, "y": 90}
    )
    assert {label["left"] for label in settled(page, SHOWN_LABELS)} != {label["left"] for label in before}
    expect(page.locator("#scope")).to_have_value("")

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert len(labels_apart(page)) > 10
    expect(page.locator("a[href='#group-150']")).to_be_visible()
    expect(page.locator("#query")).to_be_hidden()


def test_wheel_scrolls_the_page_unless_ctrl_is_held(open_report, inbox):
    page = open_report(inbox)
    page.hover("#map")
    start = page.evaluate("scrollY")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(page.locator("#map")).to_have_class("zoomed")
    assert page.evaluate("scrollY") == start
    page.mouse.wheel(0, -2_000)
    expect(page.locator("#map")).not_to_be_in_viewport()


def test_keyboard_reaches_subgroups_and_set_aside_rows(open_report, inbox):
    page = open_report(inbox)
    page.press("[data-read='1.2']", "Enter")
    expect(page.locator("#reader-title")).to_have_text("card declined › part 2")
    expect(page.locator("#reader-title")).to_be_focused()
    expect(page.locator("#reader-title")).to_be_in_viewport()
    expect(page.locator("#range")).to_have_text("1–20 of 25")
    page.press("[data-read='aside']", "Enter")
    expect(page.locator("#documents li")).to_have_text(["(no text)Row 91 · no words", "👍Row 92 · no words"])
    page.select_option("#scope", "3")
    assert page.locator("#documents p:dir(rtl)").all_inner_texts() == ["مَرْحَبًا بالعالم"]


def test_hostile_text_is_inert_and_fits_a_phone(open_report, hostile, hostile_text):
    page = open_report(hostile, width=380)
    page.click("summary")
    page.fill("#query", "<script>")
    expect(page.locator("#documents mark").first).to_have_text("<script>")
    for shown in ("#documents li > p", ".label", ".card h3", ".terms li", ".notes li", ".top .source"):
        expect(page.locator(shown).first).to_have_text(hostile_text)
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_narrow_screen_has_no_sideways_scroll(open_report, crowd):
    page = open_report(crowd, width=380)
    page.click("#open-families")
    assert labels_apart(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_one_document(open_report, single):
    page = open_report(single)
    assert labels_apart(page) == {1}
    assert settled(page, COLORED_PIXELS)["count"] > 0
    expect(page.locator("#documents li")).to_have_count(1)


def test_cards_read_without_scripts(open_report, inbox):
    page = open_report(inbox, java_script_enabled=False)
    assert "Where is the refund for order 2?" in page.inner_text("#group-2")
    assert not page.is_visible("#explore")
    assert not page.is_visible("[data-read='2']")
