"""Files in each format, written by other libraries where there is one, and by hand where there is not."""

import io
import zipfile
from email.message import EmailMessage

import docx
import pptx
import pytest
from reportlab.pdfgen.canvas import Canvas

from gemsift.reading.documents.detection import detect
from gemsift.reading.documents.parsing import parse

ODF = "urn:oasis:names:tc:opendocument:xmlns"


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


class Make:
    @staticmethod
    def zip(members, method=zipfile.ZIP_DEFLATED):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", method) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return stream.getvalue()

    @staticmethod
    def pdf(*pages, **options):
        """A page is a list of (x, y, text), with a size and a font if they are not the usual."""
        stream = io.BytesIO()
        canvas = Canvas(stream, **options)
        for page in pages:
            if page == "scan":
                canvas._code.append("q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q")
            for x, y, text, *style in [] if page == "scan" else page:
                canvas.setFont(style[1] if style[1:] else "Helvetica", style[0] if style else 10)
                canvas.drawString(x, y, text)
            canvas.showPage()
        canvas.save()
        return stream.getvalue()

    @classmethod
    def word(cls, body, **parts):
        namespaces = (
            'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:mc"'
        )
        links = "".join(f'<R Id="{name}" Type="x/{name}" Target="{name}.xml"/>' for name in parts)
        members = {f"word/{name}.xml": f"<w:x {namespaces}>{xml}</w:x>" for name, xml in parts.items()}
        members["word/_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
        members["word/document.xml"] = f"<w:document {namespaces}><w:body>{body}</w:body></w:document>"
        return cls.zip({"[Content_Types].xml": "<Types/>", **members})

    @classmethod
    def odt(cls, body, manifest="<manifest/>"):
        names = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "text", "table"))
        content = (
            f"<office:document-content {names}><office:body>{body}</office:body></office:document-content>"
        )
        kind = "application/vnd.oasis.opendocument.text"
        return cls.zip({"mimetype": kind, "META-INF/manifest.xml": manifest, "content.xml": content})

    @staticmethod
    def mail(subject, body, subtype="plain"):
        message = EmailMessage()
        message["From"], message["To"] = "Zoë <zoe@example.org>", "help@example.org"
        message["Date"], message["Subject"] = "Mon, 06 May 2024 10:00:00 +0200", subject
        message.set_content(body, subtype=subtype)
        return message


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture(scope="session")
def read():
    def read(name, content):
        content = content.encode() if isinstance(content, str) else content
        return parse(content, name, detect(content, name))

    return read


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "in"

    return write


@pytest.fixture(scope="session")
def reports():
    """One report in each format that has a title, headings and tables, with furniture to leave out."""
    title, heading, first, second = "Annual report", "Costs", "The café opened in May.", "Rents & wages rose."
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "FURNITURE"
    word.add_heading(title, 0)
    word.add_paragraph(first)
    word.add_heading(heading, 1)
    word.add_paragraph(second)
    slides = pptx.Presentation()
    for top, text in ((title, first), (heading, second)):
        slide = slides.slides.add_slide(slides.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = top, text
    for table in (word.add_table(1, 3), slide.shapes.add_table(1, 3, 0, 0, 900, 900).table):
        for at, text in enumerate(("Rent", "900", "euros")):
            table.cell(0, at).text = text
    escaped = second.replace("&", "&amp;")
    row = "<tr><td>Rent</td><td>900</td><td>euros</td></tr>"
    cells = "".join(
        f"<table:table-cell><text:p>{c}</text:p></table:table-cell>" for c in ("Rent", 900, "euros")
    )
    lines = [(72, 760, title, 20), (72, 730, first), (72, 700, heading, 14), (72, 680, second)]
    lines += [(72, 650, "Rent"), (172, 650, "900"), (272, 650, "euros"), (300, 40, "1")]
    files = {
        "a.docx": saved(word),
        "a.pptx": saved(slides),
        "a.pdf": Make.pdf(lines),
        "a.odt": Make.odt(
            f'<text:p text:style-name="Title">{title}</text:p>'
            "<text:p>The<text:s/>café opened in May.</text:p>"
            "<text:tracked-changes><text:p>FURNITURE</text:p></text:tracked-changes>"
            f'<text:h text:outline-level="1">{heading}</text:h><text:p><office:annotation><text:p>FURNITURE'
            f"</text:p></office:annotation>{escaped}</text:p><table:table-row>{cells}</table:table-row>"
        ),
        "a.html": "<!DOCTYPE html><title>Site</title><header>FURNITURE</header><nav>FURNITURE</nav>"
        f"<h1>{title}</h1><p>The <b>caf</b>&eacute;\nopened in May.<script>FURNITURE</script>"
        "<!-- FURNITURE -->"
        f"<h2>{heading}</h2><p>{escaped}<del>FURNITURE</del><table>{row}</table><footer>FURNITURE</footer>",
        "a.md": f"# {title}\n\nThe *café*\nopened in [May](http://FURNITURE).\n\n## {heading}\n\n{second}\n\n"
        "| Rent | 900 | euros |\n|---|---|---|\n",
        "a.tex": r"\documentclass{article}\newcommand{\when}{May}\title{Annual report\thanks{FURNITURE}}"
        "\\begin{document}\\maketitle % FURNITURE\nThe \\emph{caf\\'e}\nopened in \\when~\\cite{FURNITURE}."
        r"\section{Costs}\label{FURNITURE}Rents \& wages rose.\begin{equation}FURNITURE\end{equation}"
        r"\begin{tabular}{l|r|l}\hline Rent & 900 & euros\\ \hline\end{tabular}\end{document}",
        "a.rtf": r"{\rtf1\ansi{\fonttbl{\f0 FURNITURE;}}{\stylesheet{\s1 heading 1;}{\s9 Title;}}"
        r"{\header FURNITURE}\pard\s9 Annual report\par"
        r"\pard The caf\'e9 {\deleted FURNITURE}opened in May.\par"
        r"\pard\s1 Costs\par\pard Rents & wages rose.\par\intbl Rent\cell 900\cell euros\cell\row}",
        "a.xml": f'<?xml version="1.0"?><book><title>{title}</title><p>The <i>café</i> opened in May.</p>'
        f"<section><title>{heading}</title><p>{escaped}</p><table>{row}</table></section></book>",
    }
    return {
        name: content.encode() if isinstance(content, str) else content for name, content in files.items()
    }
