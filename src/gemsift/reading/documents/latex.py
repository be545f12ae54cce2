"""LaTeX. Patterns find the structure; pylatexenc, which is slow, sees only the paragraphs with commands.

Nothing is included: \\input and its like are dropped with their arguments.
"""

import re
from collections.abc import Iterator

from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.latexwalker import get_default_latex_context_db

from gemsift.reading.documents.outline import BODY, TITLE, Block, Document, compose, table_row
from gemsift.reading.documents.plain import decode

_CONVERTER = LatexNodes2Text(math_mode="text")
_CONTEXT = get_default_latex_context_db()  # Or else it is built again for each paragraph.
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"  # Braces, up to three deep.
_OPTIONS = r"(?:\[[^\[\]]*+\])*+"
_LEVELS = {"part": 1, "chapter": 1, "section": 1, "frametitle": 1, "subsection": 2, "subsubsection": 3}
_HEADING = re.compile(rf"\\({'|'.join(_LEVELS)}|paragraph)\*?{_OPTIONS}\s*{_GROUP}")
_TITLE = re.compile(rf"\\title{_OPTIONS}\s*{_GROUP}")
_COMMENT = re.compile(r"(\\[\\%]|\\(?:url|href)\{[^{}\n]*\})|%.*(?:\n[ \t]*+(?!\n))?")
_DEFINITION = re.compile(
    rf"\\(?:(?:re)?newcommand|providecommand|def)\*?\{{?(\\[a-zA-Z]+)\}}?({_OPTIONS}(?:#\d)*){_GROUP}"
)
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_LONGEST_MACRO = 200  # A name or a phrase. Macros are expanded once, so none can multiply.
_NOT_PROSE = re.compile(
    r"\\begin\{((?:equation|align|eqnarray|gather|multline|displaymath|tikzpicture|thebibliography|comment"
    r"|lstlisting|minted|filecontents)\*?)\}.*?(?:\\end\{\1\}|\Z)|(?<!\\)\\\[.*?(?:\\\]|\Z)|\$\$.*?\$\$",
    re.DOTALL,
)
_DROPPED = re.compile(
    r"~?\\(?:input|include\w*|subfile|import|\w+input\w*|\w*cite\w*|(?:eq|page|auto|c|C)?ref|label|url|href"
    r"|bibliography\w*|usepackage|documentclass|title|author|date|thanks|index|[vh]space|\w*pagestyle"
    r"|[lcr](?:head|foot)|fancy\w+|mark(?:both|right)|(?:text)?color|cline|cmidrule)"
    rf"\*?{_OPTIONS}{_GROUP}|\\(?:maketitle|tableofcontents|today|\w*rule|hline)\b|\\input\s+[^\s{{]+"
    rf"|\\(?:setlength|setcounter|multicolumn|multirow){_GROUP}{_GROUP}"
)
_TABLE = re.compile(
    rf"\\begin\{{(tabular[x*]?|longtable)\}}{_OPTIONS}(?:\{{[^{{}}]*width\}})?{_GROUP}(.*?)(?:\\end\{{\1\}}|\Z)",
    re.DOTALL,
)
_BOUNDARY = re.compile(
    rf"\\begin\{{(?:minipage|multicols|column)\}}{_OPTIONS}{_GROUP}|\\(?:begin|end)\{{[\w*]+\}}{_OPTIONS}"
    r"|\\(?:item|par)\b(?:\[([^\]]*)\])?"
)
# pylatexenc would drop the text of these commands, or join it to the word before.
_UNWRAPPED = re.compile(rf"\\(?:caption|mbox|texttt|textsf){_OPTIONS}(?=\{{)")
_FOOTNOTE = re.compile(rf"\\footnote{_OPTIONS}{_GROUP}")
_LOGO = re.compile(r"\\((?:La|Bib)?TeX)\b")
_STYLED = re.compile(r"\\(?:emph|text(?:bf|it|sc|tt))\{([^{}\\]*)\}")
_ESCAPE = re.compile(r"\\([%&$#_])")
_MARKUP = re.compile(r"\\[^%&$#_]|(?<!\\)[{}$]")
_SIGNS = {"~": " ", "---": "—", "--": "–", "``": "“", "''": "”"}


def read(data: bytes) -> Document:
    source = _expanded(_COMMENT.sub(r"\1", decode(data)))
    title = _TITLE.search(source)
    body = source.split("\\begin{document}", 1)[-1].partition("\\end{document}")[0]
    body = _DROPPED.sub("", _NOT_PROSE.sub(" ", body))
    heading = [(TITLE, _text(_DROPPED.sub("", title[1])))] if title else []
    return compose([*heading, *_blocks(body)])


def _expanded(source: str) -> str:
    """Put in the author's own abbreviations, such as the name of a method."""
    found = _DEFINITION.findall(source)
    macros = {name: body for name, arguments, body in found if not arguments and len(body) <= _LONGEST_MACRO}
    source = _DEFINITION.sub("", source)
    return _COMMAND.sub(lambda use: macros.get(use[0], use[0]), source) if macros else source


def _blocks(body: str) -> Iterator[Block]:
    before, *rest = _HEADING.split(body)
    yield from _section(before)
    for command, heading, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield _LEVELS.get(command, 4), _text(heading)
        yield from _section(text)


def _section(source: str) -> Iterator[Block]:
    before, *rest = _TABLE.split(source)
    yield from _paragraphs(before)
    for table, after in zip(rest[2::4], rest[3::4], strict=True):
        for row in re.split(rf"\\\\{_OPTIONS}", _BOUNDARY.sub(" ", table)):
            yield table_row(map(_text, re.split(r"(?<!\\)&", row)))
        yield from _paragraphs(after)


def _paragraphs(source: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n[ \t]*\n", _BOUNDARY.sub(r"\n\n\2 ", source)):
        yield BODY, _text(paragraph)


def _text(source: str) -> str:
    source = _STYLED.sub(r"\1", source.replace("\n", " "))
    if _MARKUP.search(source):
        source = _LOGO.sub(r"\1", _FOOTNOTE.sub(r" (\1)", _UNWRAPPED.sub("", source)))
        return _CONVERTER.latex_to_text(source, latex_context=_CONTEXT)
    for written, shown in _SIGNS.items():
        source = source.replace(written, shown)
    return _ESCAPE.sub(r"\1", source)
