"""Prepare text for the scanner: strip web markup, and mark word ends in scripts that have no spaces."""

import html
import re
from collections.abc import Sequence

from icu4py.breakers import WordBreaker

#: Stands between two words that the text does not separate.
WORD_MARK = "\x1f"

# Thai, Lao, Myanmar, Khmer, kana and Han, without their punctuation.
UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]+)"
)
_ENTITY = re.compile(r"&#?\w{1,12};")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}m")
# Named tags only, so that List<String> and "a <b" stay as they are.
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|hr|em|strong|div|span|font|img|li|ul|ol|h[1-6]|table|tbody|tr|td|th|html|body)"
    r"(?:\s[^<>=]{1,40}=[^<>]{0,500})?\s?/?>",
    re.IGNORECASE,
)


def strip_markup(text: str) -> str:
    """The text without the HTML tags and entities that web forms leave in it, or a log's colour codes."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    return _TAG.sub(" ", text) if "<" in text else text


def segment(texts: Sequence[str]) -> list[str]:
    """The texts with WORD_MARK around each word of a script without spaces, by ICU's dictionaries."""
    marked = list(texts)
    parts = {row: UNSPACED.split(text) for row, text in enumerate(texts) if not text.isascii()}
    runs = [run for pieces in parts.values() for run in pieces[1::2]]
    if not runs:
        return marked
    # One breaker for all runs: making one costs more than breaking a sentence.
    broken = iter(WORD_MARK.join(["", *WordBreaker("\n".join(runs), "en"), ""]).split("\n"))
    for row, pieces in parts.items():
        pieces[1::2] = [next(broken) for _ in pieces[1::2]]
        marked[row] = "".join(pieces)
    return marked
