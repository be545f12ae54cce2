"""Time the extraction of a folder of mixed files against MarkItDown, and count the words recovered.

The files are BBC articles, with the furniture that real ones have: menus, page headers and numbers, and in
PDFs hyphens and two columns. Both tools get two processes. MarkItDown returns LaTeX, RTF and the rest as
source or not at all, so the race is on the formats that it converts.
"""

import io
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from email.message import EmailMessage
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pptx
from common import best_time, header, load, options, show
from reportlab.pdfgen.canvas import Canvas

import gemsift

FURNITURE = "Northern Gazette archive"
PEER = """
import json, sys
from multiprocessing import Pool
from pathlib import Path
from markitdown import MarkItDown

def convert(path):
    return path.name, converter.convert(path).text_content

def start():
    global converter
    converter = MarkItDown()

if __name__ == "__main__":
    with Pool(2, start) as pool:
        json.dump(dict(pool.map(convert, sorted(Path(sys.argv[1]).iterdir()), 5)), sys.stdout)
"""


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def as_docx(title, paragraphs):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = FURNITURE
    document.add_heading(title, 1)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def as_pptx(title, paragraphs):
    deck = pptx.Presentation()
    for at, paragraph in enumerate(paragraphs):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = "" if at else title, paragraph
    return saved(deck)


def wrapped(paragraph, width):
    """Lines in which a long word may be broken by a hyphen."""
    line = ""
    for word in paragraph.split():
        room = width - len(line)
        if len(word) <= room:
            line += word + " "
            continue
        cut = room - 1 if word.isalpha() and 3 < room < len(word) - 1 else 0
        yield line + word[:cut] + "-" * bool(cut)
        line = word[cut:] + " "
    yield line


def as_pdf(title, paragraphs):
    columns, height = 1 + len(title) % 2, 24
    lines = [line for text in paragraphs for line in (*wrapped(text, 96 // columns), "")]
    stream = io.BytesIO()
    canvas = Canvas(stream, pagesize=(595, 420))
    for page, start in enumerate(range(0, len(lines), height * columns), 1):
        if page == 1:
            canvas.setFont("Helvetica-Bold", 16)
            canvas.drawString(50, 365, title)
        canvas.setFont("Helvetica", 10)
        canvas.drawString(50, 400, FURNITURE)
        for at, line in enumerate(lines[start : start + height * columns]):
            canvas.drawString(50 + 260 * (at // height), 340 - 12 * (at % height), line.strip())
        canvas.drawString(290, 20, str(page))
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def tagged(tag, paragraphs):
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in paragraphs)


def as_html(title, paragraphs):
    menu = "".join(
        f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "World", "Weather", "Contact")
    )
    return (
        '<!DOCTYPE html><html><head><meta charset="utf-8"><script>var seen = 1;</script></head>'
        f"<body><nav><ul>{menu}</ul></nav>{tagged('h1', [title])}{tagged('p', paragraphs)}"
        f"<footer>{FURNITURE}</footer></body></html>"
    ).encode()


def as_odt(title, paragraphs):
    stream = io.BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = tagged("text:h", [title]) + tagged("text:p", paragraphs)
        archive.writestr(
            "content.xml", f'<body xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0">{body}</body>'
        )
    return stream.getvalue()


def as_tex(title, paragraphs):
    title, *paragraphs = (re.sub(r"([%&$#_{}])", r"\\\1", text) for text in (title, *paragraphs))
    body = re.sub(r"\bsaid\b", r"\\emph{said}", "\n\n".join(paragraphs))
    return (
        f"\\documentclass{{article}}\\title{{{title}}}\\begin{{document}}\n{body}\n\\end{{document}}".encode()
    )


def as_rtf(title, paragraphs):
    body = re.sub(r"[^\0-\x7f]", lambda found: f"\\u{ord(found[0])}?", "\\par ".join([title, *paragraphs]))
    return f"{{\\rtf1\\ansi{{\\header {FURNITURE}}}{body}}}".encode()


def as_eml(title, paragraphs):
    message = EmailMessage()
    message["From"], message["Subject"] = "desk@example.org", title
    message.set_content("\n\n".join(paragraphs))
    return bytes(message)


SHARED = {
    "docx": as_docx,
    "pdf": as_pdf,
    "pptx": as_pptx,
    "html": as_html,
    "md": lambda title, paragraphs: "\n\n".join([f"# {title}", *paragraphs]).encode(),
    "txt": lambda title, paragraphs: "\n\n".join([title, *paragraphs]).encode(),
}
EVERY = SHARED | {
    "odt": as_odt,
    "tex": as_tex,
    "rtf": as_rtf,
    "eml": as_eml,
    "xml": lambda title, paragraphs: f"<a>{tagged('title', [title])}{tagged('p', paragraphs)}</a>".encode(),
}


def write_folder(folder, articles, writers):
    """The formats take turns. Returns each file's true text."""
    folder.mkdir()
    truth = {}
    for at, article in enumerate(articles):
        suffix = list(writers)[at % len(writers)]
        title, *paragraphs = [line.strip() for line in article.splitlines() if line.strip()]
        (folder / f"{at:04}.{suffix}").write_bytes(writers[suffix](title, paragraphs))
        truth[f"{at:04}.{suffix}"] = article
    return truth


def recovery(truth, found, suffix):
    """The share of the true words that were found, and of the words found that are true."""
    right = wanted = given = 0
    for name in (name for name in truth if name.endswith(suffix)):
        true, got = (Counter(re.findall(r"\w+", texts[name])) for texts in (truth, found))
        right, wanted, given = right + (true & got).total(), wanted + true.total(), given + got.total()
    return f"{right / wanted:.4f}", f"{right / max(given, 1):.4f}"


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def time_gemsift(folder):
    command = Path(sys.executable).with_name("gemsift"), "extract", folder, "--jobs", "2"
    through_command, _ = best_time(lambda: output_of(*command), 3)
    in_python, documents = best_time(lambda: gemsift.extract(folder, jobs=2), 3)
    return through_command, in_python, {document["id"]: document["text"] for document in documents}


def race(scratch, articles, peer):
    (scratch / "peer.py").write_text(PEER)
    header("files", "MarkItDown s", "gemsift extract s", "times faster", "gemsift.extract s")
    for count in (len(SHARED), len(articles)):
        truth = write_folder(folder := scratch / f"race{count}", articles[:count], SHARED)
        ours, in_python, found = time_gemsift(folder)
        seconds, output = best_time(lambda f=folder: output_of(peer, scratch / "peer.py", f), 1)
        show(count, seconds, ours, f"{seconds / ours:.1f}", in_python)
    print()
    header("format", "gemsift recall", "gemsift precision", "MarkItDown recall", "MarkItDown precision")
    for suffix in (*SHARED, ""):
        show(suffix or "all", *recovery(truth, found, suffix), *recovery(truth, json.loads(output), suffix))
    print()


def every_format(scratch, articles):
    truth = write_folder(scratch / "every", articles, EVERY)
    ours, in_python, found = time_gemsift(scratch / "every")
    header("files", "formats", "gemsift extract s", "gemsift.extract s", "recall", "precision")
    show(len(articles), len(EVERY), ours, in_python, *recovery(truth, found, ""))


def main():
    parser = options(__doc__, ["bbc_news"])
    parser.add_argument("--peer", default=sys.executable, help="a Python that has markitdown[docx,pdf,pptx]")
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--part", choices=["race", "formats"], help="run only this")
    arguments = parser.parse_args()
    articles = load(arguments.data, arguments.sets[0])["text"].sample(arguments.files, seed=0).to_list()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.part != "formats":
            race(Path(scratch), articles, arguments.peer)
        if arguments.part != "race":
            every_format(Path(scratch), articles)


if __name__ == "__main__":
    main()
