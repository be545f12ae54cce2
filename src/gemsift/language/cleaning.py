"""Prepare text for the scanner: strip web markup, and mark word ends in scripts that have no spaces."""

import html
import re

import numpy as np
from icu4py.breakers import WordBreaker

from gemsift.compute.arrays import offsets_of

#: Stands between two words that the text does not separate.
WORD_MARK = "\x1f"

# Thai, Lao, Myanmar, Khmer, kana and Han, without their punctuation.
UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]+)"
)
# The bytes that those characters start with, which are far quicker to look for.
_UNSPACED_LEADS = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xef\xf0"
_ENTITY = re.compile(r"&#?\w{1,12};")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}m")
# Named tags only, so that List<String> and "a <b" stay as they are.
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|hr|em|strong|div|span|font|img|li|ul|ol|h[1-6]|table|tbody|tr|td|th|html|body)"
    r"(?:\s[^<>=\0]{1,40}=[^<>\0]{0,500})?\s?/?>",
    re.IGNORECASE,
)


def strip_markup(text: str) -> str:
    """The text without the HTML tags and entities that web forms leave in it, or a log's colour codes."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    return _TAG.sub(" ", text) if "<" in text else text


def segment(data: bytes) -> bytes:
    """NUL-separated UTF-8 documents, with WORD_MARK around each word of a script without spaces."""
    leads = [] if data.isascii() else [lead for lead in _UNSPACED_LEADS if lead in data]
    if not leads:
        return data
    documents, codes = data.split(b"\0"), np.frombuffer(data, np.uint8)
    places = np.flatnonzero(codes >= min(leads))
    places = places[np.isin(codes[places], leads)]
    rows = (
        np.unique(np.searchsorted(offsets_of(np.fromiter(map(len, documents), int) + 1), places, "right")) - 1
    )
    marked = _mark_words(b"\0".join([documents[row] for row in rows]).decode())
    for row, document in zip(rows.tolist(), marked.encode().split(b"\0"), strict=True):
        documents[row] = document
    return b"\0".join(documents)


def _mark_words(text: str) -> str:
    """By ICU's dictionaries. One breaker serves all runs, since each is slow to make."""
    pieces = UNSPACED.split(text)
    if len(pieces) > 1:
        pieces[1::2] = WORD_MARK.join(["", *WordBreaker("\n".join(pieces[1::2]), "en"), ""]).split("\n")
    return "".join(pieces)
