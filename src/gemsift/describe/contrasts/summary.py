"""The top of the report: a few sentences on what was found, and what the data cannot answer."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from gemsift.describe.contrasts.comparisons import Comparison
from gemsift.describe.contrasts.figures import THIN, share_figure
from gemsift.describe.contrasts.periods import Calendar
from gemsift.describe.contrasts.sample import Sample
from gemsift.describe.contrasts.wording import Voice, fraction, in_words, percentage, stated
from gemsift.reading.fields import CATEGORY
from gemsift.reading.wording import counted
from gemsift.results.contrasts import NONE, Contrasts, Finding, Headline
from gemsift.results.values import bare, figure

_FEWEST, _MOST = 3, 5
# A column that is empty for more of the records than this may describe only a special few.
_GAPS = 0.2


def headlines(found: Contrasts, sample: Sample, voice: Voice) -> tuple[Headline, ...]:
    if not found.rows:
        return ()
    tested = [Headline(finding.sentence, True, finding.group) for finding in _leading(found)]
    # While there is room, the largest group is always worth its line.
    wanted = max(_FEWEST - len(tested), min(_MOST - len(tested), 1))
    return (*tested, *islice(_descriptions(found, sample, voice), wanted))


def _leading(found: Contrasts) -> list[Finding]:
    """Both lists keep their order. The first of each is sure of a place."""
    queues = [list(found.findings), list(found.trends)]
    chosen = sorted((queue.pop(0) for queue in queues if queue), key=lambda finding: -finding.importance)
    while len(chosen) < _MOST and any(queues):
        chosen.append(max(filter(None, queues), key=lambda queue: queue[0].importance).pop(0))
    return chosen


def _descriptions(found: Contrasts, sample: Sample, voice: Voice) -> Iterator[Headline]:
    shares = found.shares
    first, *rest = sorted(range(len(shares)), key=lambda at: -(shares[at].count or 0))
    top = shares[first]
    size = f"{percentage(top.value)} of the {voice.nouns} ({fraction(top)})"
    yield Headline(f"The largest group is {voice.group(first)}, with {size}.", False, first + 1)
    if following := [f"{voice.group(at)} with {stated(shares[at])}" for at in rest[:2] if shares[at].count]:
        verb = "come" if len(following) > 1 else "comes"
        yield Headline(f"Next {verb} {in_words(following)}.", False, None if verb == "come" else rest[0] + 1)
    scale = next((table for table in found.breakdowns if table.mean and table.levels), None)
    if scale and scale.mean:
        mean = figure(scale.mean.value or 0, 0, scale.prefix, scale.suffix)
        yield Headline(f"The mean {bare(scale.column)} is {mean}, over {voice.count(scale.rows)}.", False)
    everyone = found.rows + sample.ungrouped
    grouped = share_figure(found.rows, everyone, everyone)
    groups = counted(sum(bool(share.count) for share in shares), "group")
    yield Headline(f"In all, {stated(grouped)} of the {voice.nouns} fall into {groups}.", False)
    several = int(np.count_nonzero(np.bincount(sample.members.rows) > 1))
    yield Headline(f"Of those, {several:,} of {found.rows:,} are in several groups.", False)


def limits(
    found: Contrasts,
    sample: Sample,
    comparisons: Sequence[Comparison],
    calendars: Sequence[Calendar],
    voice: Voice,
) -> Iterator[str]:
    """Those of the records as a whole, then of the dates, then of the other columns."""
    if voice.among is not None:
        yield (
            f"Only the {voice.nouns} where {voice.among} were grouped. Every share is of those, "
            "so none says how common something is among the rest, or overall."
        )
    if sample.ungrouped:
        why = "without a group" if voice.among is None else "outside that condition or without a group"
        yield f"The shares leave out {voice.count(sample.ungrouped)} {why}."
    if len(sample.members.rows) > len(sample):
        yield f"One {voice.noun} can be in several groups, so the shares add up to more than 100%."
    if found.repeats:
        yield (
            f"Repeated texts make up {found.repeats:,} of the {voice.count(found.rows)}. They count "
            "in sizes and shares, but not as further evidence in tests and intervals."
        )
    yield from _of_dates(found, calendars, voice)
    yield from _of_columns(found, comparisons, voice)


def _of_dates(found: Contrasts, calendars: Sequence[Calendar], voice: Voice) -> Iterator[str]:
    if not calendars:
        yield "There are no dates, so nothing can be said of change over time."
    for timeline, calendar in zip(found.timelines, calendars, strict=True):
        if timeline.obstacle:
            yield timeline.obstacle
            continue
        if all(series.verdict == NONE for series in timeline.series):
            yield f"No steady rise or fall by {bare(timeline.column)} stands out from chance."
        if undated := found.rows - int(calendar.dates.counts.sum()):
            cause = "missing or far from all the others" if calendar.strays else "missing"
            yield f"Trends leave out {voice.count(undated)} whose {bare(timeline.column)} is {cause}."


def _of_columns(found: Contrasts, comparisons: Sequence[Comparison], voice: Voice) -> Iterator[str]:
    if not comparisons:
        yield "No other column holds categories or numbers that vary, so none can describe the groups."
        return
    if not found.findings:
        columns = in_words([bare(table.column) for table in found.breakdowns])
        yield (
            f"No sizeable difference between the groups by {columns} stands out from chance. "
            f"There may be some that {voice.count(found.rows)} cannot show."
        )
    if names := [bare(own.factor.field.name) for own in comparisons if own.restates_groups]:
        yield f"The groups largely follow {in_words(names)}, so only the strongest of those links are listed."
    factors = [own.factor for own in comparisons if own.factor.field.kind == CATEGORY]
    thin = [(factor, int((factor.evidence.round() < THIN).sum())) for factor in factors]
    if parts := [
        f"{count:,} of the {own.width:,} values of {bare(own.field.name)}" for own, count in thin if count
    ]:
        yield f"With under {THIN} {voice.nouns} each, {in_words(parts)} can show only very large differences."
    gaps = [table for table in found.breakdowns if table.missing > _GAPS * found.rows]
    if parts := [f"{bare(table.column)} ({table.missing:,} of {found.rows:,})" for table in gaps]:
        yield f"Many {voice.nouns} have no {in_words(parts)}, and are left out of those comparisons."
    if found.findings:
        yield "A difference between groups does not show its cause: another column may lie behind it."


def coverage(voice: Voice, is_text: bool) -> str:
    """The limit that every data set has."""
    if is_text:
        return "Shares are of those who wrote, not of all customers or users: the silent may differ."
    return f"Shares are of the {voice.nouns} in this table, and may not hold for any that it lacks."
