"""Numbers as a reader sees them."""

import math

# A group that keeps three quarters of its members under resampling is safe to quote.
STABLE_FROM = 0.75
# Below one half, a group differs from its closest match more than it agrees with it.
FAIR_FROM = 0.5


def stability_word(value: float) -> str:
    """Put a mean Jaccard overlap in a word: "stable" from 0.75, "fair" from 0.5, else "weak"."""
    if value >= STABLE_FROM:
        return "stable"
    return "fair" if value >= FAIR_FROM else "weak"


def stability_figure(value: float) -> str:
    """Two decimals, rounded down so that a "fair" 0.748 is not shown as a stable 0.75."""
    if math.isnan(value):
        return ""
    return f"{math.floor(round(value * 100, 4)) / 100:.2f}"


def number(value: int) -> str:
    """A whole number with its thousands marked."""
    return f"{value:,}"


def share(part: int, whole: int) -> str:
    """A percentage that never rounds some to none, or most to all."""
    if part == whole:
        return "100%"
    percent = 100 * part / whole
    if 0 < percent < 0.1:
        return "<0.1%"
    return ">99.9%" if percent > 99.9 else f"{percent:.1f}%"
