"""What each format keeps and leaves out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.reading.documents.outline import sections
from gemsift.reading.documents.repair import tidy

NAMES = [f"a.{suffix}" for suffix in ("docx", "pptx", "pdf", "odt", "html", "md", "tex", "rtf", "xml")]
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize("name", NAMES)
def test_every_format_gives_the_same_outline(reports, read, name):
    document = read(name, reports[name])
    assert (document.title, document.remark) == ("Annual report", None)
    assert [(part["heading"], part["paragraphs"]) for part in sections(document.text, document.levels)] == [
        ("Annual report", ["The café opened in May."]),
        ("Costs", ["Rents & wages rose.", "Rent | 900 | euros"]),
    ]


@pytest.mark.parametrize("name", [name for name in NAMES if name != "a.md"])
@pytest.mark.parametrize("wrong", ["a.doc", "a.csv", "a"])
def test_a_wrong_suffix_is_read_by_content(reports, read, name, wrong):
    assert read(wrong, reports[name]).text == read(name, reports[name]).text


@given(name=st.sampled_from(NAMES), at=st.floats(0, 1), junk=st.binary(max_size=8), cut=st.booleans())
def test_a_damaged_file_gives_text_or_a_reason(reports, read, name, at, junk, cut):
    content = reports[name]
    place = int(at * len(content))
    document = read(name, content[:place] + junk + (b"" if cut else content[place + len(junk) :]))
    assert bool(document.text) != bool(document.problem)


def test_word_revisions_boxes_notes_and_local_styles(make, read):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    content = make.word(
        f'<w:p><w:pPr><w:pStyle w:val="V1"/></w:pPr>{run("Kosten 3")}</w:p>'
        f'<w:p><w:pPr><w:pStyle w:val="berschrift2"/></w:pPr>{run("Kosten")}</w:p>'
        f"<w:p>{run('Pri')}<w:ins>{run('ces')}</w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('moved')}</w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        "<w:r><w:instrText>PAGE</w:instrText><w:tab/><w:t>rose.</w:t><w:footnoteReference/></w:r>"
        f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r></w:p>",
        styles='<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:styleId="V1"><w:name w:val="toc 1"/></w:style>',
        footnotes=f"<w:footnote><w:p>{run('A note.')}</w:p></w:footnote>",
    )
    document = read("a.docx", content)
    assert document.text.split("\n\n") == ["Kosten", "Prices rose.", "In a box", "A note."]
    assert list(document.levels) == [2, 0, 0, 0]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<div>Sidebar</div><main><p>One<br>two</p></main>", "One\ntwo"),
        ('<div class="cookie-banner">Accept</div><p>The real story.</p>', "The real story."),
        ('<form><div class="menu">The whole page is here.</div></form>', "The whole page is here."),
        ("<ul>" + '<li><a href="x">Go</a>' * 3 + "</ul><p>The real story.", "The real story."),
        ("<table><tr><td><p>One</p><p>Two</p></td></tr></table>", "One\n\nTwo"),
        ("<table><tr><th>a<br>b<td>c</table>", "a b | c"),
        ('<p hidden>No</p><p style="display: none">No</p><p>Yes, this.</p>', "Yes, this."),
        ("<font>" * 3000 + "Deep", "Deep"),
        ('<meta charset="windows-1251"><p>Привет, мир'.encode("cp1251"), "Привет, мир"),
    ],
    ids=range(9),
)
def test_html(read, markup, text):
    assert read("a.html", markup).text == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"\uc1\u8364? 5 \u-10179?\u-8704?", "€ 5 😀"),
        (r"\ansicpg1251 \'cc\'e8\'f0", "Мир"),
        (r"{\fonttbl{\f1\fcharset134 Song;}}\f1\'c4\'e3\'ba\'c3", "你好"),
        (r'{\field{\*\fldinst HYPERLINK "http://x"}{\fldrslt a link}}', "a link"),
        (r"{\pict\bin3 }}}}after", "after"),
        (r"hy\-phen \{x\}", "hyphen {x}"),
    ],
)
def test_rtf(read, body, text):
    assert read("a.rtf", r"{\rtf1 " + body + "}").text == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"See \href{http://a.org/b%20c}{the site} for 5\% more", "See the site for 5% more"),
        (r"\LaTeX{} works\footnote{Mostly.} --- \textbf{well}", "LaTeX works (Mostly.) — well"),
        (r"\begin{itemize}\item One \item[Two] words\end{itemize}", "One\n\nTwo words"),
    ],
)
def test_latex(read, source, text):
    assert read("a.tex", source).text == text


def test_markdown_front_matter_gives_the_title(read):
    document = read("a.md", '---\ntitle: "Notes"\ndraft: true\n---\nSome `code`.\n\n<div>More</div>')
    assert (document.title, document.text) == ("Notes", "Some code.\n\nMore")


def test_a_reply_keeps_only_what_its_sender_wrote(make, read):
    message = make.mail("Re: Größe", "Too small.\n\nOn Monday, Al wrote:\n> Does it fit?\n\n-- \nZoë\n")
    message.add_attachment("attached words", filename="notes.txt")
    document = read("a.eml", bytes(message))
    assert (document.title, document.text) == ("Re: Größe", "Re: Größe\n\nToo small.")
    assert document.fields == {
        "from": "Zoë <zoe@example.org>",
        "to": "help@example.org",
        "date": "2024-05-06 08:00:00",
        "subject": "Re: Größe",
        "attachments": "notes.txt",
    }


@pytest.mark.parametrize(
    ("subject", "body", "subtype", "text"),
    [
        ("Hi", '<p>New <b>words</b></p><blockquote type="cite">Old</blockquote>', "html", "New words"),
        ("Hi", "New\n\n-----Original Message-----\nOld", "plain", "New"),
        ("Hi", "> All quoted", "plain", "All quoted"),
        ("Fwd: Hi", "See\n\n> This", "plain", "See\n\nThis"),
    ],
)
def test_mail_bodies(make, read, subject, body, subtype, text):
    assert read("a.eml", bytes(make.mail(subject, body, subtype))).text == f"{subject}\n\n{text}"


def test_mail_with_raw_and_mislabelled_bytes(read):
    content = "Subject: Café\nDate: never\nContent-Type: text/plain; charset=nonsense\n\nDéjà vu, encore"
    document = read("a.eml", content)
    assert (document.text, document.fields["date"]) == ("Café\n\nDéjà vu, encore", None)


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("The caf\u00c3\u00a9 doesn\u00e2\u20ac\u2122t", "The café doesn’t"),
        ("e\ufb03cient \ufb01re hy\xadphen zero\u200bwidth", "efficient fire hyphen zerowidth"),
        ("Größe 今天天气很好 हिन्दी می\u200cخواهم x²", "Größe 今天天气很好 हिन्दी می\u200cخواهم x²"),
        ("a line that was wrapped at a fixed\nwidth by an editor", None),
        ("poor coun\u2010\ntries and poli- \n  tical will", "poor countries and political will"),
        ("\x1b[32mgreen\x1b[0m text", "green text"),
        ("From article 12, by Al:\nQuestion: why?", "From article 12, by Al:\nQuestion: why?"),
        ("broken exam-\nple", "broken example"),
        ("a long-term plan, and a long-\nterm view", "a long-term plan, and a long-term view"),
        ("the Anglo-\nSaxon well-\nknown short-\nand long", "the Anglo-\nSaxon well-known short- and long"),
        ("Milk\nEggs\n- a list item\n- another", "Milk\nEggs\n- a list item\n- another"),
    ],
)
def test_plain_text_is_repaired(read, raw, text):
    assert read("a.txt", raw).text == (text or raw.replace("\n", " "))


@given(st.text(st.characters(codec=None)))
def test_tidy_text_is_valid_and_has_no_blank_line(text):
    result = tidy(text)
    assert result.encode().decode() == result.strip()
    assert "\n\n" not in result


def test_files_that_give_no_text_say_why(make, read, reports):
    cases = [
        ("a.doc", OLD_OFFICE, "old binary Office format. Save it as .docx"),
        ("a.ppt", OLD_OFFICE, "Save it as .pptx"),
        ("a.msg", OLD_OFFICE, "Save it as .eml"),
        ("a.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.pdf", make.pdf([(72, 700, "Secret")], encrypt="word"), "password"),
        ("a.odt", make.odt("", manifest="<m><encryption-data/></m>"), "password"),
        ("a.eml", "Content-Type: multipart/encrypted\n\nx", "encrypted"),
        ("a.pdf", make.pdf("scan"), "is a scan"),
        ("a.pdf", "404 Not Found", "is not a .pdf file"),
        ("a.docx", reports["a.docx"][:5000], "damaged"),
        ("a.docx", "", "is empty"),
        ("a.docx", make.word("<w:p/>"), "no text"),
        ("a.xml", "<a><b></a>", "line 1"),
        ("a.xml", "<a>" * 5000 + "</a>" * 5000, "nested"),
        ("a.rtf", r"{\rtf1" + "{" * 5000, "nested"),
        ("a.docx", make.word(" " * 2**25), "200 times"),
    ]
    for name, content, reason in cases:
        assert reason in read(name, content).problem


def test_a_document_opens_no_other_file(make, read, tmp_path):
    other = tmp_path / "other.tex"
    other.write_text("OUTSIDE")
    entities = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{other.as_uri()}"><!ENTITY y "side">]>'
    link = f'<Rs><R Id="1" Type="x/footnotes" Target="{other.as_uri()}" TargetMode="External"/></Rs>'
    word = "<d><p><t>Inside</t><footnoteReference/></p></d>"
    files = {
        "a.xml": f"{entities}<a>In&y;&x;</a>",
        "a.tex": f"Inside \\input{{{other}}} \\include{{{other}}} \\lstinputlisting{{{other}}}",
        "a.html": f'Inside<iframe src="{other.as_uri()}"></iframe>',
        "a.docx": make.zip({"word/document.xml": word, "word/_rels/document.xml.rels": link}),
    }
    assert {read(name, content).text for name, content in files.items()} == {"Inside"}


def test_entities_and_macros_do_not_multiply(read):
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))
    document = read("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>x&e9;</a>')
    assert document.problem or document.text == "x"
    assert read("a.tex", r"\def\boom{\boom\boom}x \boom").text == "x"
