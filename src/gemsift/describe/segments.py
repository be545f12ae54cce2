"""Put a table's segments into words and figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import map_items
from gemsift.describe.interviews import choose_panels
from gemsift.describe.memberships import build_views, leading_places
from gemsift.describe.outcomes import outcome_by_group
from gemsift.describe.profiles import facet, profiles
from gemsift.describe.segment_names import Evidence, gather_evidence, name_segments
from gemsift.describe.tallies import Tally, label_sizes, tally
from gemsift.reading.fields import Column
from gemsift.results.findings import Findings
from gemsift.results.grouping import Family, Value
from gemsift.results.segments import Portrait, Profile, Segment
from gemsift.results.values import plain
from gemsift.results.views import Facet

_TERMS = 8
# Enough rows to see which traits cover the same records.
_COMPARED_ROWS = 3_000
# As many of a member's values as fit across a card.
_MEMBER_VALUES = 5


def describe_segments(findings: Findings) -> Portrait:
    """Name and profile the segments, choose whom to interview, and work out what the charts draw."""
    count = len(findings.stability)
    sizes = label_sizes(findings.labels, count)
    evidence = _evidence(findings, findings.labels, sizes)
    described = map_items(lambda column: tally(column, findings.labels, sizes), findings.described)
    facets, by_group = _profile(evidence, described)
    names = name_segments(evidence, findings.known_names, findings.text_names)
    families = _families(findings, names)
    family_of = {group: family.family for family in families for group in family.groups}
    outcomes = outcome_by_group(findings.outcome, findings.labels, count) if findings.outcome else None
    segments = tuple(
        Segment(
            group=label + 1,
            name=names[label],
            size=int(sizes[label]),
            terms=(
                *(trait.term for trait in evidence.traits[label][:_TERMS]),
                *(findings.text_terms[label] if findings.text_terms else ()),
            ),
            frequent_terms=(),
            examples=panel.central,
            stability=round(float(np.nan_to_num(findings.stability[label])), 3),
            family=family_of.get(label + 1),
            subgroups=(),
            outcome=outcomes[label] if outcomes else None,
            borderline=panel.borderline,
            borderline_group=panel.rival,
            borderline_membership=panel.rival_membership,
            profile=by_group[label],
        )
        for label, panel in enumerate(choose_panels(findings))
    )
    columns = {column.field.name: column for column in (*findings.used, *findings.described)}
    return Portrait(
        segments, families, facets, _members(segments, columns), build_views(findings, facets, columns)
    )


def _evidence(findings: Findings, labels: Ints, sizes: Ints) -> Evidence:
    rows = findings.sample[leading_places(findings, _COMPARED_ROWS)]
    values = {column.field.name: column.values[rows] for column in findings.used}
    tallies = map_items(lambda column: tally(column, labels, sizes), findings.used)
    return gather_evidence(tallies, sizes.tolist(), labels[rows], values)


def _profile(
    evidence: Evidence, described: Sequence[Tally]
) -> tuple[tuple[Facet, ...], list[tuple[Profile, ...]]]:
    """The columns over everyone, and in each group: used before described, and most telling first."""
    # A middle segment has no contrast, so its trait's strength counts as well.
    claims = [{trait.column: trait.strength for trait in traits} for traits in evidence.traits]

    def strength(profile: Profile, group: int) -> float:
        return max(abs(profile.contrast) * (1 - profile.missing), claims[group].get(profile.column, 0))

    facets, by_column = [], []
    for used, tallies in ((True, evidence.tallies), (False, described)):
        for counted in tallies:
            by_column.append(profiles(counted, used))
            facets.append(facet(counted, used, [strength(own, at) for at, own in enumerate(by_column[-1])]))
    by_group = [
        tuple(sorted((own[at] for own in by_column), key=lambda own: (not own.used, -strength(own, at))))
        for at in range(len(claims))
    ]
    return tuple(sorted(facets, key=lambda own: (not own.used, -own.strength))), by_group


def _families(findings: Findings, segment_names: Sequence[str]) -> tuple[Family, ...]:
    if findings.families is None:
        return ()
    labels = np.append(findings.families, -1)[findings.labels]
    sizes = np.bincount(labels + 1)[1:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    groups = [np.flatnonzero(findings.families == family).tolist() for family in order]
    numbers = np.full(len(sizes) + 1, -1)
    numbers[order] = np.arange(len(order))
    labels = numbers[labels]
    # A family of one is that segment.
    known = [segment_names[own[0]] if len(own) == 1 else None for own in groups]
    leads = [findings.text_names[own[0]] for own in groups] if findings.text_names else []
    texts = [lead and f"{lead} and others" for lead in leads]
    names = name_segments(_evidence(findings, labels, sizes[order]), known, texts)
    return tuple(
        Family(at + 1, name, int(sizes[order[at]]), tuple(group + 1 for group in groups[at]))
        for at, name in enumerate(names)
    )


def _members(
    segments: Sequence[Segment], columns: Mapping[str, Column]
) -> dict[int, dict[str, Value | None]]:
    members = {}
    for segment in segments:
        telling = [columns[profile.column] for profile in segment.profile[:_MEMBER_VALUES]]
        for row in filter(None, (*segment.examples, segment.borderline)):
            members[row] = {own.field.name: plain(own.field, own.values[row - 1]) for own in telling}
    return members
