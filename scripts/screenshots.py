"""Follow docs/tutorial.md in Chromium, and take its screenshots. Run it from the top of the checkout."""

import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import gemsift

DOCS, DATA = Path("docs"), Path("examples/feedback.csv")


def edit(page, action, value):
    """Answer the dialog of a button on a card."""
    page.click(f"[data-focus={action}]")
    field = page.locator("#ask-field > *")
    field.select_option(str(value)) if isinstance(value, int) else field.fill(value)
    page.click("#ask-accept")


def shoot(page, selector, name):
    page.locator(selector).evaluate("part => scrollTo(0, part.getBoundingClientRect().top + scrollY - 64)")
    page.screenshot(path=DOCS / name)


def main():
    with tempfile.TemporaryDirectory() as place, sync_playwright() as playwright:
        folder = Path(place)
        first = gemsift.cluster(DATA, where="rating <= 2", unit="sentence", id="id", output=folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 800}, reduced_motion="reduce")
        page.goto((folder / "report.html").as_uri())
        page.screenshot(path=DOCS / "report.png")
        shoot(page, "#group-1", "card.png")
        edit(page, "card-1-rename", "Late deliveries")
        page.click(f"[data-focus=card-{len(first.groups)}-discard]")
        shoot(page, "#group-1", "edits.png")
        with page.expect_download() as download:
            page.click("#download")
        added = re.search(r"```toml\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.DOTALL)[1]
        (folder / "guide.toml").write_text(f"{Path(download.value.path()).read_text()}\n{added}")
        gemsift.cluster(DATA, guide=folder / "guide.toml", output=folder)
        page.reload()
        shoot(page, "#changes", "changes.png")


if __name__ == "__main__":
    main()
