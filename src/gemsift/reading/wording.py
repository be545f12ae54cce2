"""Pieces of the readers' notes and errors."""

from collections.abc import Sequence

_EXCERPT_CHARS = 60  # Enough to recognise a line, and it fits a terminal row.


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def excerpt(text: str) -> str:
    """The start of a text, quoted, on one line."""
    start = " ".join(text[:_EXCERPT_CHARS].split())
    return f'"{start}{"..." if len(text) > _EXCERPT_CHARS else ""}"'


def listed(names: Sequence[str], limit: int = 40) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
