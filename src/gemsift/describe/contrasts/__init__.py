"""Describe the groups by the other columns: rates, tables, tested findings and trends."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.describe.contrasts.comparisons import Comparison, compare
from gemsift.describe.contrasts.differences import differences
from gemsift.describe.contrasts.figures import share_figure
from gemsift.describe.contrasts.periods import Calendar, calendar_of, obstacle
from gemsift.describe.contrasts.ranking import rank
from gemsift.describe.contrasts.sample import Sample, gather_sample
from gemsift.describe.contrasts.significance import FALSE_DISCOVERY_RATE, adjust
from gemsift.describe.contrasts.slopes import shifting
from gemsift.describe.contrasts.summary import coverage, headlines, limits
from gemsift.describe.contrasts.tables import breakdown
from gemsift.describe.contrasts.tracks import Track, tracks_of
from gemsift.describe.contrasts.trends import changes, series_of
from gemsift.describe.contrasts.wording import Voice, in_words
from gemsift.describe.tallies import label_sizes
from gemsift.reading.fields import DATE, Column
from gemsift.results.contrasts import Breakdown, Contrasts, Finding, Timeline
from gemsift.results.values import bare

__all__ = ["describe_contrasts"]


def describe_contrasts(
    memberships: csr_matrix,
    names: Sequence[str],
    columns: Sequence[Column],
    copies: Ints | None,
    *,
    among: str | None = None,
    unit_noun: str = "record",
) -> Contrasts:
    """Compare the groups by each column and over time. The result does not depend on the records' order.

    Args:
        memberships: (records, groups) which groups each record is in. One in none takes no part.
        names: The groups'. The first is group 1.
        columns: Those that did not form the groups. Identifiers, constants and free text are passed over.
        copies: (records,) equal numbers for records with the same text. None for a table.
        among: The condition that picked these records, if any did.
        unit_noun: What to call a record, in the singular.
    """
    sample = gather_sample(memberships, columns, copies)
    voice = Voice(names, unit_noun, " ".join((among or "").split()) or None)
    comparisons = [compare(sample.members, own) for own in sample.factors if own.field.kind != DATE]
    calendars = [calendar_of(own) for own in sample.factors if own.field.kind == DATE]
    timelines = [_timeline(sample, calendar, voice) for calendar in calendars]
    tested: list[Comparison | Track] = [*comparisons, *(own for _, tracks in timelines for own in tracks)]
    q = dict(zip(tested, adjust([own.tests for own in tested]), strict=True))

    findings, breakdowns = _differences(sample, {own: q[own] for own in comparisons}, voice)
    moves = (move for _, tracks in timelines for own in tracks for move in changes(own, q[own], voice))
    evidence = float(sample.weights.sum())
    sizes = label_sizes(sample.members.columns, len(names))
    found = Contrasts(
        rows=len(sample),
        repeats=len(sample) - round(evidence),
        shares=tuple(share_figure(count, len(sample), evidence) for count in sizes.tolist()),
        breakdowns=breakdowns,
        findings=findings,
        trends=tuple(rank(moves, sample)),
        timelines=tuple(
            replace(timeline, series=tuple(series for own in tracks for series in series_of(own, q[own])))
            for timeline, tracks in timelines
        ),
        tests=sum(int((own.tests.floors < 1).any(axis=0).sum()) for own in tested),
        survivors=sum(int((own <= FALSE_DISCOVERY_RATE).sum()) for own in q.values()),
        false_discovery_rate=FALSE_DISCOVERY_RATE,
        headlines=(),
        limits=(),
    )
    caveats = *limits(found, sample, comparisons, calendars, voice), coverage(voice, copies is not None)
    return replace(found, headlines=headlines(found, sample, voice), limits=caveats)


def _timeline(sample: Sample, calendar: Calendar, voice: Voice) -> tuple[Timeline, list[Track]]:
    """The timeline without its series, and the tracks that will give them."""
    mixes, reason = shifting(calendar, sample.factors), obstacle(calendar, voice)
    names = tuple(factor.field.name for factor in mixes)
    if reason:
        also = f" The mix of {in_words([*map(bare, names)])} differs between the dates too." if names else ""
        reason = f"{reason}.{also}"
    timeline = Timeline(calendar.dates.field.name, calendar.unit, calendar.periods, reason, (), names)
    return timeline, [] if reason else tracks_of(sample, calendar, mixes)


def _differences(
    sample: Sample, q: dict[Comparison, Floats], voice: Voice
) -> tuple[tuple[Finding, ...], tuple[Breakdown, ...]]:
    standings = {
        own: np.sign(own.tests.z).astype(np.int64) * ((q[own] <= FALSE_DISCOVERY_RATE) & own.sizeable)
        for own in q
    }
    findings = rank((found for own in q for found in differences(own, standings[own], q[own], voice)), sample)

    def named(column: str) -> set[str]:
        return {value for finding in findings if finding.column == column for value in finding.values}

    return tuple(findings), tuple(breakdown(own, standings[own], named(own.factor.field.name)) for own in q)
