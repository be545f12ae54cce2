"""The tables that set all the segments side by side."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gemsift.reading.fields import CHOICES
from gemsift.report.wording import NOTHING, cell_value, percent
from gemsift.results.segments import Portrait, Profile, Quartiles
from gemsift.results.views import Facet

# More segments than this do not fit across a page, so they go down it, with this many measures across.
_MOST_ACROSS = 10
# A choice with more levels gets one line, for its commonest.
_MOST_LEVELS = 8
# Bounds the file's size when a table has thousands of columns.
_MOST_LINES = 400
# The contrasts from which a cell takes each deeper tint.
_TINTS = (0.15, 0.35, 0.6)
# A smaller share of missing cells is not worth a reader's glance in a table.
_NOTABLE_GAP = 0.05


@dataclass(frozen=True)
class Cell:
    """`tint` runs from -3, far below the others, to 3, far above."""

    text: str
    detail: str = ""
    tint: int = 0


ALL_MISSING = Cell(NOTHING, "all missing")


@dataclass(frozen=True)
class Measure:
    """A column, or one of its levels, in each segment."""

    column: str
    level: str | None
    cells: Sequence[Cell]
    overall: Cell | None = None
    used: bool = True


@dataclass(frozen=True)
class Grid:
    """`turned` puts the segments down the side. `whole` is false if measures were left out."""

    measures: Sequence[Measure]
    turned: bool
    whole: bool


def profile_grid(portrait: Portrait) -> Grid:
    by_column = [{profile.column: profile for profile in group.profile} for group in portrait.groups]
    turned = len(by_column) > _MOST_ACROSS
    facets = portrait.facets[: _MOST_ACROSS if turned else _MOST_LINES]
    measures = [
        measure
        for facet in facets
        for measure in _measures(facet, [own[facet.field.name] for own in by_column], turned)
    ]
    return Grid(measures, turned, len(facets) == len(portrait.facets))


def correlation_grid(portrait: Portrait) -> Grid:
    turned, used = (
        len(portrait.groups) > _MOST_ACROSS,
        {own.field.name for own in portrait.facets if own.used},
    )
    lines = portrait.views.correlations
    measures = [
        Measure(own.column, own.level, list(map(_correlation, own.values.tolist())), used=own.column in used)
        for own in lines[: _MOST_ACROSS if turned else None]
    ]
    whole = len(measures) == len(lines) and len({own.column for own in lines}) == len(portrait.facets)
    return Grid(measures, turned, whole)


def spread_cell(quartiles: Quartiles | None, facet: Facet, missing: float, contrast: float = 0) -> Cell:
    """The median over the middle half."""
    if quartiles is None:
        return ALL_MISSING
    lower, median, upper = (
        cell_value(at, facet) for at in (quartiles.lower, quartiles.median, quartiles.upper)
    )
    return Cell(median, _with_gap("" if lower == upper else f"{lower} to {upper}", missing), _tint(contrast))


def share_cell(share: float, missing: float, excess: float = 0) -> Cell:
    return Cell(percent(share), _with_gap("", missing), _tint(excess))


def _measures(facet: Facet, profiles: Sequence[Profile], brief: bool) -> Iterator[Measure]:
    name, levels = facet.field.name, facet.field.levels
    if facet.field.kind not in CHOICES:
        cells = [spread_cell(own.quartiles, facet, own.missing, own.contrast) for own in profiles]
        yield Measure(name, None, cells, spread_cell(profiles[0].overall, facet, facet.missing), facet.used)
    elif len(levels) > (2 if brief else _MOST_LEVELS):
        yield Measure(name, None, [_commonest(own, facet) for own in profiles], None, facet.used)
    else:
        # Of two levels, the first would only mirror the second.
        first = int(len(levels) == 2)
        for at in range(first, len(levels)):
            overall = next((own.levels[at].overall for own in profiles if own.levels), None)
            everyone = None if overall is None else share_cell(overall, facet.missing * (at == first))
            cells = [_level(own, at, own.missing * (at == first)) for own in profiles]
            yield Measure(name, levels[at], cells, everyone, facet.used)


def _level(profile: Profile, at: int, missing: float) -> Cell:
    if not profile.levels:
        return ALL_MISSING
    level = profile.levels[at]
    return share_cell(level.share, missing, level.share - level.overall)


def _commonest(profile: Profile, facet: Facet) -> Cell:
    if not profile.levels:
        return ALL_MISSING
    level = max(profile.levels, key=lambda own: own.share)
    detail = _with_gap(percent(level.share), profile.missing)
    return Cell(cell_value(level.level, facet), detail, _tint(level.share - level.overall))


def _correlation(value: float) -> Cell:
    if math.isnan(value):
        return Cell(NOTHING)
    return Cell(f"{value:z.2f}".replace("-", "−"), "", _tint(value))


def _with_gap(detail: str, missing: float) -> str:
    return "; ".join(filter(None, (detail, f"{percent(missing)} missing" if missing >= _NOTABLE_GAP else "")))


def _tint(contrast: float) -> int:
    return int(math.copysign(bisect(_TINTS, abs(contrast)), contrast))
