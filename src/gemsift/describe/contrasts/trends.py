"""What the tracks' tests come to: series to draw, trends, and changes that are only a change of mix."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.describe.contrasts.figures import tidy
from gemsift.describe.contrasts.ranking import Candidate, Variable
from gemsift.describe.contrasts.significance import FALSE_DISCOVERY_RATE
from gemsift.describe.contrasts.tracks import Track
from gemsift.describe.contrasts.wording import Voice, amounts, in_words, stated, yes_of
from gemsift.reading.fields import DATE
from gemsift.reading.names import name_key
from gemsift.results.contrasts import FALLING, MIX, NONE, RISING, TREND, Finding, Series
from gemsift.results.values import bare, figure, iso_date

# A change between the halves must be this many standard deviations, or this part of a share, to matter.
_LEAST_CHANGE, _LEAST_PART = 0.1, 0.25
# The mix accounts for a change if under this part of it remains within the categories,
_REMAINS = 0.5
# or cannot be told from it if the categories leave under this part of the dates' variance.
_ENTANGLED = 0.25
# A change of mix is a warning more than news.
_MIX_IMPORTANCE = 0.5


def verdicts(track: Track, q: Floats) -> list[str]:
    """For each series, from the q-values of the track's tests."""
    count, within, overall = track.series.count, track.within.slopes, track.overall.slopes
    least = _LEAST_CHANGE * track.spreads
    if track.is_share:
        least = np.minimum(least, _LEAST_PART * track.series.total(track.weights) / track.weights.sum())
    real = (q[:count] <= FALSE_DISCOVERY_RATE) & (np.abs(within) * track.stride >= least)
    seeming = (q[-count:] <= FALSE_DISCOVERY_RATE) & (np.abs(overall) * track.stride >= least)
    explained = (within * np.sign(overall) < _REMAINS * np.abs(overall)) | (track.within.left < _ENTANGLED)
    return np.select([real & (within > 0), real, seeming & explained], [RISING, FALLING, MIX], NONE).tolist()


def series_of(track: Track, q: Floats) -> Iterator[Series]:
    points = track.figures(track.calendar.places, len(track.calendar.periods))
    for at, (own, verdict) in enumerate(zip(points, verdicts(track, q), strict=True)):
        if track.measure is None:
            yield Series(at + 1, None, tuple(own), verdict)
        else:
            field = track.measure.field
            yield Series(None, field.name, tuple(own), verdict, field.prefix, field.suffix)


def changes(track: Track, q: Floats, voice: Voice) -> Iterator[Candidate]:
    dates, measure = track.calendar.dates, track.measure
    for at, verdict in enumerate(verdicts(track, q)):
        if verdict == NONE:
            continue
        test, weight = (at + track.series.count, _MIX_IMPORTANCE) if verdict == MIX else (at, 1)
        importance = tidy(weight * abs(track.tests.z[test]) / np.sqrt(track.weights.sum()))
        marks = importance, tidy(track.tests.p[test]), tidy(q[test])
        subject = at if measure is None else Variable(measure, measure.ranks)
        write = partial(_change, track, at, verdict, voice, marks)
        yield Candidate(subject, Variable(dates, dates.ranks), importance, write)


def _change(track: Track, at: int, verdict: str, voice: Voice, marks: tuple[float, float, float]) -> Finding:
    early, late = track.halves[at]
    change = track.within.slopes[at] * track.stride
    within = _held_fixed(track, at)
    ratio = tidy((late.value or 0) / early.value) if track.is_share and early.value else None
    return Finding(
        MIX if verdict == MIX else TREND,
        _sentence(track, at, verdict, [bare(name) for name in within], voice),
        track.calendar.dates.field.name,
        at + 1 if track.measure is None else None,
        late,
        early,
        tidy(change * track.scale),
        ratio,
        tidy(change / track.spreads[at]),
        *marks,
        measure=None if track.measure is None else track.measure.field.name,
        within=within,
    )


def _held_fixed(track: Track, at: int) -> tuple[str, ...]:
    """First the category that moves the slope furthest when it alone is held fixed."""
    moves = [abs(slopes[at] - track.overall.slopes[at]) for slopes in track.alone]
    return tuple(track.mixes[place].field.name for place in np.argsort(moves, kind="stable")[::-1])


def _sentence(track: Track, at: int, verdict: str, within: list[str], voice: Voice) -> str:
    (early, late), subject, course = track.halves[at], _subject(track, at, voice), _course(track, at, voice)
    if verdict == MIX:
        return (
            f"The mix of {within[0]} changed over time, and {subject} went with it, {course}. "
            f"Within each {in_words(within)}, no trend can be shown."
        )
    verb, change = (
        "rose" if verdict == RISING else "fell",
        track.within.slopes[at] * track.stride * track.scale,
    )
    shown = ((late.value or 0) - (early.value or 0)) / change
    opening = subject[0].upper() + subject[1:]
    if _REMAINS <= shown <= 1 / _REMAINS:
        return f"{opening} {verb} {course}" + (
            f", and {verb} within each {in_words(within)} too." if within else "."
        )
    if track.measure is None or track.is_share:
        size = f"{figure(100 * abs(change), 10 * abs(change))} points"
    else:
        size = figure(abs(change), abs(change) / 10, track.measure.field.prefix, track.measure.field.suffix)
    if not within:
        return f"{opening} {verb} by about {size}, extremes apart. With them it went {course}."
    return (
        f"Within each {in_words(within)}, {subject} {verb} by about {size}. "
        f"The mix changed too, so overall it went {course}."
    )


def _subject(track: Track, at: int, voice: Voice) -> str:
    if track.measure is None:
        return f"the share of {voice.group(at)}"
    field = track.measure.field
    return (
        f"the share of {voice.nouns} where {yes_of(field)}"
        if track.is_share
        else f"the mean {bare(field.name)}"
    )


def _course(track: Track, at: int, voice: Voice) -> str:
    """As "from 8% (16 of 200) before 2026-03-15 to 21% (42 of 200) since"."""
    early, late = track.halves[at]
    turn = iso_date(int(track.calendar.days[track.late.argmax()]))
    if track.measure is None or track.is_share:
        first, second = stated(early), stated(late)
    else:
        first, second = amounts(track.measure.field, early.value, late.value)
        first, second = f"{first} ({voice.count(early.rows)})", f"{second} ({late.rows:,})"
    column = track.calendar.dates.field.name
    which = "" if name_key(column) == DATE else f", by {bare(column)}"
    return f"from {first} before {turn} to {second} since{which}"
