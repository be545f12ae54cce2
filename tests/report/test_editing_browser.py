"""Reading and editing in headless Chromium, and the run that follows the downloaded guide."""

import dataclasses
import tomllib

import polars as pl
import pytest
from click.testing import CliRunner

import gemsift
from gemsift.cli import app
from gemsift.reading.guide import Entry
from gemsift.reading.guide_file import read_guide

expect = pytest.importorskip("playwright.sync_api").expect

NAME = 'تأخير "late" \\ <b>'


def answer(page, button, value):
    page.press(button, "Enter")
    if isinstance(value, int) and page.locator("#ask select").count():
        page.select_option("#ask select", str(value))
    else:
        page.fill("#ask input", str(value))
    page.press("#ask-field > *", "Enter")


def on_card(page, group, action, value):
    answer(page, f"[data-focus=card-{group}-{action}]", value)


def on_record(page, opener, action, into=None):
    """Edit the record or sentence that `opener` mentions, and return its row and sentence."""
    mention = page.locator(opener).first
    place = int(mention.get_attribute("data-row")), int(mention.get_attribute("data-sentence") or 0)
    mention.locator("button").or_(mention.and_(page.locator("button"))).press("Enter")
    button = f"#record {'.chosen' if place[1] else ''} [data-focus^={action}]"
    answer(page, button, into) if into else page.press(button, "Enter")
    page.keyboard.press("Escape")
    return place


def download(page, folder):
    with page.expect_download() as caught:
        page.press("#download", "Enter")
    caught.value.save_as(path := folder / "downloads" / caught.value.suggested_filename)
    return path


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("feedback.csv", {}),
        ("feedback.csv", {"unit": "sentence", "where": "rating <= 4"}),
        ("customers.csv", {"id": "customer_id", "k": 5}),
    ],
    ids=["documents", "sentences", "table"],
)
def test_every_edit_holds_after_a_reload_a_download_and_a_run(browser, example, tmp_path, file, options):
    data, first, second = example.with_name(file), tmp_path / "first é run", tmp_path / "second"
    before = gemsift.cluster(data, output=first, **options)
    page = browser.new_page(offline=True)
    page.goto((first / "report.html").as_uri())
    on_card(page, 1, "rename", NAME)
    on_card(page, 2, "merge", 1)
    on_card(page, 3, "rename", "Third")
    on_card(page, 4, "split", 2)
    page.press("[data-focus=card-5-discard]", "Enter")
    moved = on_record(page, "#group-2 :is(.quote, .members) [data-row]", "move", 3)
    banned = on_record(page, "#group-3 :is(.quote, .members) [data-row]", "ban")
    pinned = on_record(page, "#group-3 :is(.quote, .members) [data-row] >> nth=2", "pin")
    stray = on_record(page, "#strays tr:not(:has([data-name-of='3'])) [data-row]", "move", 3)
    on_card(page, 3, "rename", "Regretted")
    page.reload()
    page.press("#undo", "Enter")
    expect(page.locator("#edit-list li")).to_have_count(9)
    promised = page.inner_text("#group-1 .size")
    guide = download(page, tmp_path)
    expect(page.locator("#command")).to_contain_text(f"gemsift cluster {file}")
    page.close()

    ids = ["--id", options["id"]] if "id" in options else []
    ran = CliRunner().invoke(app, ["cluster", str(data), *ids, "--guide", str(guide), "-o", str(second)])
    assert ran.exit_code == 0, ran.output
    units = "sentences.csv" if "unit" in options else "assignments.csv"
    old, new = (pl.read_csv(folder / units, infer_schema_length=None) for folder in (first, second))
    places = [(line["row"], line.get("sentence", 0)) for line in old.iter_rows(named=True)]
    was, now = dict(zip(places, old["group"], strict=True)), dict(zip(places, new["group_name"], strict=True))
    assert [now.pop(place) for place in (moved, stray)] == ["Third"] * 2

    def names(*groups):
        return {name for place, name in now.items() if was[place] in groups}

    assert (names(1, 2), names(3), names(5)) == ({NAME}, {"Third"}, {None})
    assert len(names(4) - {NAME, "Third", None}) == 2
    assert promised.startswith(f"{new.filter(group_name=NAME)['row'].n_unique()} ")
    assert new["group"].max() == len(before.groups) - 1

    page = browser.new_page(offline=True)
    page.goto((second / "report.html").as_uri())
    card = page.locator(".card", has=page.locator("h3", has_text="Third"))
    shown = card.locator(":is(.card-body .quote, .members) [data-row]").evaluate_all(
        "(all) => all.map(({ dataset }) => [Number(dataset.row), Number(dataset.sentence ?? 0)])"
    )
    assert shown[0] == list(pinned)
    assert list(banned) not in shown
    expect(page.locator("#changes")).to_contain_text("Renamed")
    expect(page.locator("#edits")).to_be_hidden()
    page.close()


def test_sizes_colours_and_focus_follow_edits_undo_and_redo(open_report, inbox):
    page = open_report(inbox)
    sizes, color = page.locator(".ranking .count"), "(card) => card.style.getPropertyValue('--color')"
    on_card(page, 2, "rename", "  CARD   declined")
    expect(page.locator("#ask-fault")).to_contain_text("has that name")
    page.keyboard.press("Escape")
    on_card(page, 3, "merge", 2)
    expect(page.locator("[data-focus=card-3-merge]")).to_be_focused()
    expect(page.locator("#announcer")).to_contain_text("Merged")
    assert page.locator("#group-3").evaluate(color) == page.locator("#group-2").evaluate(color)
    page.select_option("#scope", "1")
    page.fill("#query", '"shop 0"')
    expect(page.locator("#status")).to_have_text("2 matching documents")
    answer(page, "[data-focus=entry-0]", 2)
    expect(page.locator("#reader-title")).to_be_focused()
    expect(sizes).to_have_text(["48", "42", "–"])
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(sizes).to_have_text(["50", "30", "10"])
    page.reload()
    page.click("#redo")
    expect(sizes).to_have_text(["50", "40", "–"])
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(media="print")
    expect(page.locator("#edit-list")).to_be_visible()
    expect(page.locator("#download")).to_be_hidden()


def test_the_guide_keeps_what_it_held_and_a_row_stands_in_one_group(open_report, inbox, tmp_path):
    entries = (
        Entry("k-1", "card declined", keywords=("card",), rows=("4",), strength=0.5, move=("1",), pin=("3",)),
        Entry("k-2", "late refund", ban=("60",)),
        Entry("k-3", "Résumé"),
        Entry("k-4", "spam", discard=True),
    )
    held = {"where": 'a = "b"', "stop_words": ("acme\x7f",), "values": {"my plan": {"Paid": ("Plus", "2")}}}
    guide = dataclasses.replace(inbox.review.guide, groups=entries, **held)
    page = open_report(dataclasses.replace(inbox, review=dataclasses.replace(inbox.review, guide=guide)))
    on_record(page, "#group-1 [data-row='3']", "move", 2)
    on_card(page, 3, "merge", 2)
    on_card(page, 1, "rename", "résumé")
    path = download(page, tmp_path)
    assert read_guide(path) == dataclasses.replace(
        guide,
        model=(tmp_path / "model.gemsift").as_posix(),
        id="",
        groups=(
            dataclasses.replace(entries[0], name="résumé", pin=()),
            dataclasses.replace(entries[1], move=("3",), merge=("k-3",)),
            Entry("k-3", "Résumé (merged)"),
            entries[3],
        ),
    )
    assert tomllib.loads(path.read_text(encoding="utf-8"))["group"][1]["move"] == [3]


def test_editing_works_without_storage(open_report, inbox):
    page = open_report(inbox)
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })")
    page.reload()
    on_card(page, 1, "rename", "Cards")
    expect(page.locator("h1")).to_contain_text("Cards")
    expect(page.locator("#unsaved")).to_be_visible()


def test_a_category_or_a_region_opens_its_records(open_report, inbox):
    page = open_report(inbox)
    page.click("button[data-column='0'][data-level='1'][data-group='1']")
    expect(page.locator("#reader-title")).to_have_text("card declined · plan: Plus")
    expect(page.locator("#status")).to_have_text("13 documents, surest first")
    page.click("#clear")
    # The first group's cloud is at the centre, where the keyboard's region starts.
    page.press("#map", "Enter")
    expect(page.locator(".hit").first).to_have_text("card declined50")
    page.press("#map", "Escape")
    box = page.locator("#map").bounding_box()
    corners = {"x": 5, "y": 5}, {"x": box["width"] - 5, "y": box["height"] - 5}
    page.drag_and_drop("#map", "#map", source_position=corners[0], target_position=corners[1])
    expect(page.locator("#status")).to_have_text("90 dots, in input order")
    answer(page, "[data-focus=move-all]", 2)
    expect(page.locator(".ranking .count")).to_have_text(["–", "90", "–"])


def test_a_quoted_sentence_is_highlighted_in_its_record(open_report, documents):
    texts = documents(15)[0]
    records = [f"😀 {first} {second}" for first, second in zip(texts, reversed(texts), strict=True)]
    grouping = gemsift.cluster(records, unit="sentence").grouping
    page, quote = open_report(grouping), grouping.groups[0].quotes[0]
    page.click("#group-1 .quote")
    expect(page.locator("#record .whole")).to_have_text(records[quote.row - 1])
    assert page.text_content("#record mark") == quote.text


def test_a_report_without_records_can_still_be_edited(open_report, inbox):
    page = open_report(inbox, records=False)
    on_card(page, 3, "merge", 2)
    expect(page.locator(".ranking .count")).to_have_text(["50", "40", "–"])
