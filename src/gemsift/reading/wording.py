"""Pieces of the readers' notes and errors."""

from collections.abc import Sequence

_EXCERPT_CHARS = 60  # Enough to recognise a line, and it fits a terminal row.


def counted(value: int, singular: str, plural: str | None = None) -> str:
    """A number and its noun: "1 group", "1,200 rows"."""
    return f"{value:,} {singular if value == 1 else plural or singular + 's'}"


def excerpt(text: str) -> str:
    """The start of a text, quoted, on one line."""
    start = " ".join(text[:_EXCERPT_CHARS].split())
    return f'"{start}{"..." if len(text) > _EXCERPT_CHARS else ""}"'


def listed(names: Sequence[str], limit: int = 40) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
