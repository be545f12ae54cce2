"""The layout of PDF pages."""

import io
import textwrap

import pypdfium2
import pytest

LEFT = (
    "The harbour was rebuilt after the storm, and the boats that had sheltered up the river came back one "
    "by one until the quay was as crowded as it had ever been."
)
RIGHT = (
    "Farmers inland had a harder year, since the rain that filled the reservoirs also flattened the barley "
    "a week before it was due to be cut and carried in."
)


def column(text, x, top=700, width=40):
    return [(x, top - 12 * at, line) for at, line in enumerate(textwrap.wrap(text, width))]


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("offset", [0, 5])
def test_two_columns_are_read_one_after_the_other(make, read, across, offset):
    lines = [*column(LEFT, 72), *column(RIGHT, 320, 700 - offset)]
    if across:
        lines.sort(key=lambda line: -line[1])
    title = "A year of weather on the coast and on the farms"
    assert (
        read("a.pdf", make.pdf([(72, 760, title, 18), *lines])).text.split()
        == f"{title} {LEFT} {RIGHT}".split()
    )


def test_a_table_of_long_cells_is_read_by_rows(make, read):
    rows = [(f"Question number {at} of the form", f"Answer number {at} of the form") for at in range(5)]
    cells = [
        (x, 700 - 12 * at, text)
        for at, row in enumerate(rows)
        for x, text in zip((72, 320), row, strict=True)
    ]
    assert read("a.pdf", make.pdf(cells)).text.split() == " ".join(cell[2] for cell in cells).split()


@pytest.mark.parametrize("footer", ["{}", "Page {} of 3", "Acme Ltd, sheet {}"])
def test_running_lines_go_and_a_paragraph_crosses_pages(make, read, footer):
    lines = textwrap.wrap(LEFT, 60)
    pages = [
        [(72, 800, "Coastal review"), (400, 800, "May 2024"), (72, 700, line), (300, 40, footer.format(at))]
        for at, line in enumerate(lines, 1)
    ]
    assert read("a.pdf", make.pdf(*pages)).text == LEFT


def test_pages_that_are_alike_keep_their_text(make, read):
    page = column(LEFT, 72)
    assert read("a.pdf", make.pdf(page, page)).text.count("harbour") == 2


def test_hyphens_at_line_ends(make, read):
    lines = [
        "A long-term study of inter-",
        "national trade takes a long-",
        "term view of the Anglo-",
        "Saxon world.",
    ]
    document = read("a.pdf", make.pdf([(72, 700 - 12 * at, line) for at, line in enumerate(lines)]))
    assert (
        document.text
        == "A long-term study of international trade takes a long-term view of the Anglo-Saxon world."
    )


def test_bold_headings_and_spaced_paragraphs(make, read):
    page = [(72, 720, "Harbour", 10, "Helvetica-Bold"), *column(LEFT, 72), *column(RIGHT, 72, 625)]
    document = read("a.pdf", make.pdf(page))
    assert (document.text.split("\n\n"), list(document.levels)) == (["Harbour", LEFT, RIGHT], [1, 0, 0])


def test_a_turned_page(make, read):
    document, stream = pypdfium2.PdfDocument(make.pdf(column(LEFT, 72))), io.BytesIO()
    page = document[0]
    for piece in page.get_objects():
        piece.transform(pypdfium2.PdfMatrix().rotate(90, ccw=True).translate(800, 0))
    page.gen_content()
    page.set_mediabox(0, 0, 842, 595)
    page.set_rotation(90)
    document.save(stream)
    assert read("a.pdf", stream.getvalue()).text == LEFT


def test_scanned_pages_among_others_are_counted(make, read):
    document = read("a.pdf", make.pdf(column(LEFT, 72), "scan", "scan"))
    assert (document.text, document.remark) == (LEFT, "has 2 pages of pictures or scans, with no text")
