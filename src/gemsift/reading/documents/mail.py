"""One e-mail message: its subject and what its sender wrote. Attachments are named, and not read."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime

from gemsift.reading.documents.outline import TITLE, Block, Document, UnreadableError, compose
from gemsift.reading.documents.plain import decode, text_blocks
from gemsift.reading.documents.repair import tidy
from gemsift.reading.documents.zips import LOCKED

_ATTRIBUTION = r"(?:On .{1,200}\n)?.{0,200}(?:wrote|writes|schrieb|écrit|escribió|scritto).{0,100}:[ \t]*\n+"
_QUOTED_LINES = re.compile(rf"^(?:{_ATTRIBUTION})?(?:>.*\n?)+", re.MULTILINE)
# A signature, or the earlier message that Outlook puts under a reply.
_TRAILER = re.compile(
    r"^(?:-- $|-{3,} ?Original Message ?-{3,}|(?:_{9,}\n+)?From: .*\n+Sent: )", re.MULTILINE
)
_QUOTED_HTML = (
    "blockquote[type=cite], .gmail_quote, .yahoo_quoted, .moz-cite-prefix, #divRplyFwdMsg, #divRplyFwdMsg ~ *"
)
_FORWARD = re.compile(r"(?i)fwd?:")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read(data: bytes) -> Document:
    # The older policy: the newer one parses headers several times more slowly, and fails on broken ones.
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    fields = {
        "from": _header(message["from"]),
        "to": _header(message["to"]),
        "date": _date(message["date"]),
        "subject": _header(message["subject"]),
        "attachments": "; ".join(filter(None, (_header(p.get_filename()) for p in message.walk()))) or None,
    }
    subject = fields["subject"] or ""
    try:
        if message.get_content_type() in _ENCRYPTED:
            raise UnreadableError(LOCKED)
        own = [] if _FORWARD.match(subject) else list(_body(message, quotes=False))
        blocks = own if any(text.strip() for _, text in own) else _body(message, quotes=True)
        return replace(compose([(TITLE, subject), *blocks]), fields=fields)
    except UnreadableError as error:
        return Document(fields=fields, problem=str(error))


def _decoded(data: bytes, charset: str | None) -> str:
    """Mail is often labelled wrongly, and "iso-8859-1" mostly means Windows-1252."""
    with suppress(LookupError, ValueError):
        return data.decode("cp1252" if charset == "iso-8859-1" else charset or "utf-8")
    try:
        return decode(data)
    except UnreadableError:
        return data.decode(errors="replace")


def _header(value: str | None) -> str | None:
    try:
        parts = decode_header(value or "")
    except HeaderParseError:
        parts = [(str(value), None)]
    text = "".join(part if isinstance(part, str) else _decoded(part, charset) for part, charset in parts)
    return tidy(text.replace("\n", " ")) or None


def _date(value: str | None) -> str | None:
    try:
        moment = parsedate_to_datetime(str(value))
        return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%d %H:%M:%S")
    except ValueError, OverflowError:
        return None


def _body(part: Message, quotes: bool) -> Iterator[Block]:
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment" or part.get_filename():
        return
    if part.is_multipart():
        inner = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind == "multipart/alternative":
            inner = sorted(inner, key=_preference)[:1]
        for child in inner:
            yield from _body(child, quotes)
    elif kind == "text/html":
        from gemsift.reading.documents.html import html_blocks

        yield from html_blocks(_content(part), None if quotes else _QUOTED_HTML)
    elif kind == "text/plain":
        text = _content(part)
        if quotes:
            yield from text_blocks(re.sub(r"(?m)^>[> ]*", "", text))
        else:
            yield from text_blocks(_QUOTED_LINES.sub("\n", _TRAILER.split(text, 1)[0]))


def _preference(part: Message) -> int:
    """Plain text first, unless it is blank."""
    if part.get_content_type() == "text/plain":
        return 0 if _content(part).strip() else 2
    return 1


def _content(part: Message) -> str:
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    return _decoded(data, part.get_content_charset()).replace("\r\n", "\n")
