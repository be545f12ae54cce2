"""What a segment's card shows: its profile against everyone's, and the members to interview."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.reading.fields import CHOICES, YES_NO
from gemsift.report.grids import ALL_MISSING, Cell, share_cell, spread_cell
from gemsift.report.wording import NOTHING, cell_value
from gemsift.results.grouping import OWN_COLUMNS
from gemsift.results.segments import LevelShare, Profile, Quartiles, Segment, Segmentation
from gemsift.results.values import clip, magnitude
from gemsift.results.views import Facet

# A card shows this many used and described columns, the most telling. The rest are in the table above it.
_USED_SHOWN, _DESCRIBED_SHOWN = 8, 3
# Beside its commonest level, a choice shows the next if that has this share.
_SECOND_LEVEL = 0.2
# A member's values take more digits than a median, so that they can be found in the input.
_MEMBER_FINER = 10_000
_PASSAGE_LENGTH, _ID_LENGTH = 280, 60


@dataclass(frozen=True)
class Comparison:
    """A line of a profile.

    Attributes:
        span: Percentages along the line's axis: where the segment's bar starts, its middle, and where it
            ends. `overall_span` is everyone's. Empty without values.
    """

    column: str
    level: str | None
    used: bool
    own: Cell
    overall: Cell
    span: Sequence[float] = ()
    overall_span: Sequence[float] = ()


@dataclass(frozen=True)
class Member:
    row: int
    identity: str
    values: Sequence[str]
    passage: str


@dataclass(frozen=True)
class Card:
    """`members` are the central ones and then any borderline one, with their values of `columns`."""

    segment: Segment
    profile: Sequence[Comparison]
    columns: Sequence[str]
    members: Sequence[Member]


def segment_cards(segmentation: Segmentation) -> list[Card]:
    facets = {facet.field.name: facet for facet in segmentation.portrait.facets}
    return [_card(segmentation, segment, facets) for segment in segmentation.groups]


def _card(segmentation: Segmentation, segment: Segment, facets: Mapping[str, Facet]) -> Card:
    used = [own for own in segment.profile if own.used][:_USED_SHOWN]
    described = [own for own in segment.profile if not own.used][:_DESCRIBED_SHOWN]
    lines = [line for own in used + described for line in _comparisons(own, facets[own.column])]
    rows = filter(None, (*segment.examples, segment.borderline))
    members = [_member(segmentation, row, facets) for row in rows]
    columns = list(segmentation.portrait.members[members[0].row]) if members else []
    return Card(segment, lines, columns, members)


def _comparisons(profile: Profile, facet: Facet) -> Iterator[Comparison]:
    name, used = profile.column, profile.used
    if profile.kind not in CHOICES:
        own = spread_cell(profile.quartiles, facet, profile.missing)
        spans = _span(profile.quartiles, facet), _span(profile.overall, facet)
        yield Comparison(name, None, used, own, spread_cell(profile.overall, facet, facet.missing), *spans)
        return
    if not profile.levels:
        yield Comparison(name, None, used, ALL_MISSING, Cell(NOTHING))
    for level in _levels_shown(profile):
        cells = share_cell(level.share, profile.missing), share_cell(level.overall, facet.missing)
        share, overall = round(100 * level.share, 1), round(100 * level.overall, 1)
        yield Comparison(name, level.level, used, *cells, (0, share, share), (0, overall, overall))


def _levels_shown(profile: Profile) -> Sequence[LevelShare]:
    if profile.kind == YES_NO:
        return profile.levels[1:]
    commonest = sorted(profile.levels, key=lambda level: -level.share)
    return commonest[: 2 if len(commonest) > 2 and commonest[1].share >= _SECOND_LEVEL else 1]


def _span(quartiles: Quartiles | None, facet: Facet) -> list[float]:
    values = (quartiles.lower, quartiles.median, quartiles.upper) if quartiles else ()
    return (100 * facet.scale.place(np.array([magnitude(value) for value in values]))).round(1).tolist()


def _member(segmentation: Segmentation, row: int, facets: Mapping[str, Facet]) -> Member:
    values = [
        cell_value(value, facets[name], _MEMBER_FINER)
        for name, value in segmentation.portrait.members[row].items()
    ]
    text = "" if segmentation.texts is None else segmentation.texts[row - 1] or ""
    return Member(row, _identity(segmentation, row), values, clip(text.strip(), _PASSAGE_LENGTH))


def _identity(segmentation: Segmentation, row: int) -> str:
    name, table = segmentation.id_column, segmentation.assignments
    if name is None:
        return ""
    # An input column named like one of the table's own is there under a name that the input lacks.
    renamed = f"{name}_input"
    while renamed in segmentation.columns:
        renamed += "_input"
    value = table[renamed if name in OWN_COLUMNS else name][row - 1]
    return NOTHING if value is None else clip(str(value), _ID_LENGTH)
