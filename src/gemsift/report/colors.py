"""A colour for each group, with related shades inside a family."""

import colorsys

from gemsift.results.grouping import Grouping
from gemsift.results.segments import Segmentation

# Twenty, the most that the top of a report holds. Neighbours differ in lightness as well as
# hue, and the first few stay apart for readers who confuse red with green.
PALETTE = (
    "#3569b0", "#e0922f", "#2a9d8f", "#c2485c", "#8a68c2",
    "#7ba33c", "#4fb0dc", "#96603d", "#dc7fb4", "#4d5f75",
    "#c4ae2e", "#226b4c", "#e56b42", "#533f9e", "#63bf8e",
    "#963678", "#8d9ce0", "#73752a", "#1c7891", "#b8957f",
)  # fmt: skip
# As in the stylesheet.
INK, ACCENT = "#1c232d", "#24569c"
# The hues of blue and of red, going round by purple.
COLD_HUE, HOT_HUE = 0.6, 1.03
# How far a family's shades reach either way, in HLS: enough to tell two of its groups apart,
# too little to be taken for another family.
HUE_REACH = 0.022
LIGHTNESS_REACH = 0.12
# Steps of the golden ratio keep consecutive shades far apart, however many there are.
GOLDEN_STEP = 0.618034


def _base_color(number: int) -> str:
    """The colour of a family, or of a group that has no family."""
    return PALETTE[(number - 1) % len(PALETTE)]


def group_colors(grouping: Grouping | Segmentation) -> dict[int, str]:
    """Map each group's number to a hex colour."""
    colors = {group.group: _base_color(group.group) for group in grouping.groups}
    for family in grouping.families:
        for rank, group in enumerate(family.groups):
            colors[group] = _shade(_base_color(family.family), rank)
    return colors


def heat(count: int) -> list[str]:
    """Colours from cold to hot."""
    return [_hex(COLD_HUE + (HOT_HUE - COLD_HUE) * at / max(count - 1, 1), 0.5, 0.6) for at in range(count)]


def _shade(color: str, rank: int) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(color[1:])))
    offset = 2 * ((0.5 + rank * GOLDEN_STEP) % 1) - 1
    return _hex(hue + offset * HUE_REACH, lightness + offset * LIGHTNESS_REACH, saturation)


def _hex(hue: float, lightness: float, saturation: float) -> str:
    shade = colorsys.hls_to_rgb(hue, lightness, saturation)
    return "#" + bytes(round(255 * channel) for channel in shade).hex()
