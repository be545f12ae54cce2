"""How the groups differ by the other columns, and over time. Groups count from 1.

Shares run from 0 to 1 and intervals are at 95%. Counts, shares and means take in every record that has
a group; intervals and tests count a repeated text once. All text is plain, and may hold the user's own.
`dataclasses.asdict` of any of these is valid JSON: what cannot be known is None, never NaN.
"""

from dataclasses import dataclass

#: The kinds of `Finding`.
SHARE, RATE, MEAN, MEDIAN, TREND, MIX = "share", "rate", "mean", "median", "trend", "mix"
#: With `MIX`, the verdicts on a `Series`.
RISING, FALLING, NONE = "rising", "falling", "none"


@dataclass(frozen=True)
class Figure:
    """A share or a mean of some records.

    Attributes:
        count: The numerator of a share. None for a mean or a median.
        rows: The denominator: the records that have a value.
        value: None without records.
        low: With `high`, the interval. None for a median, and for the mean of a single record.
        thin: It rests on too few records to quote, and should be greyed.
    """

    count: int | None
    rows: int
    value: float | None
    low: float | None
    high: float | None
    thin: bool


@dataclass(frozen=True)
class Level:
    """A column of a `Breakdown`'s table.

    Attributes:
        values: The values that it stands for, as in `Field.levels`, or a scale's number as text. Empty for
            the last level when that gathers all the rare values.
        overall: Its share of all groups' records. `overall.count` is the denominator of `Cell.share`.
    """

    name: str
    values: tuple[str, ...]
    overall: Figure


@dataclass(frozen=True)
class Cell:
    """The records of one group at one level, read both ways.

    Attributes:
        share: Of the level's records, the share in the group: "21% of Plus reviews are about the hub".
        rate: Of the group's records, the share at the level: "60% of hub reviews are of the Plus".
            None, like its interval, if no record of the group has a value.
        thin: The level or the cell has too few records to quote, and should be greyed.
        stands: 1 or -1 if it is above or below the other levels beyond chance, after the correction; else 0.
    """

    count: int
    share: float
    share_low: float
    share_high: float
    rate: float | None
    rate_low: float | None
    rate_high: float | None
    thin: bool
    stands: int


@dataclass(frozen=True)
class GroupLine:
    """A group's row of a `Breakdown`.

    Attributes:
        rows: Its records that have a value: the denominator of `Cell.rate`.
        cells: One a level.
        mean: None unless the column is a quantity.
        stands: As `Cell.stands`, for the quantity against the other records'.
    """

    group: int
    rows: int
    cells: tuple[Cell, ...]
    mean: Figure | None
    stands: int


@dataclass(frozen=True)
class Breakdown:
    """The groups by one column. A choice has levels, a quantity has means, and a short scale has both.

    Attributes:
        kind: The column's, as in `Field.kind`.
        rows: Records that have a group and a value, and `missing` those with a group and no value.
        levels: A category's commonest first, then the rest as one; (no, yes); a scale's in rising order.
        mean: Over all groups.
        lines: In group order.
        prefix: With `suffix`, the unit of the means.
    """

    column: str
    kind: str
    rows: int
    missing: int
    levels: tuple[Level, ...]
    mean: Figure | None
    lines: tuple[GroupLine, ...]
    prefix: str
    suffix: str


@dataclass(frozen=True)
class Finding:
    """A difference that survived the correction.

    | kind | `figure` | `against` |
    |---|---|---|
    | "share" | the group's share of the records at `level` | its share of the other records |
    | "rate" | the rate of yes in the group | that in the other records |
    | "mean", "median" | the quantity in the group | that in the other records |
    | "trend", "mix" | the series in the later half of the records | that in the earlier half |

    A "mix" is a change over time that the changing mix of a category accounts for. It is no trend.

    Attributes:
        column: The column compared by; for a trend or a mix, the dates.
        group: None for a measure over time, which `measure` then names.
        level: A value, or a word that several values share, and `values` all that it covers.
        difference: `figure` less `against`. For a trend or a mix, the change within the categories.
        ratio: Of two shares. None for other figures, and when `against` is 0.
        effect: The difference in standard deviations, with its sign: Cohen's h for shares, else d.
        importance: From 0 to about 1, like a correlation: it grows with the effect and the records affected.
        p: The chance of so large a difference if there were none, and `q` that after the correction.
        within: The categories that were held fixed. For a mix, the one that accounts for most comes first.
    """

    kind: str
    sentence: str
    column: str
    group: int | None
    figure: Figure
    against: Figure
    difference: float
    ratio: float | None
    effect: float
    importance: float
    p: float
    q: float
    level: str | None = None
    values: tuple[str, ...] = ()
    measure: str | None = None
    within: tuple[str, ...] = ()


@dataclass(frozen=True)
class Period:
    """A stretch of the calendar, from `start` to `end` inclusive, in ISO form, and its records.

    Attributes:
        partial: The dates begin or end inside it, so its `rows` cannot be compared with the others'.
    """

    label: str
    start: str
    end: str
    rows: int
    partial: bool


@dataclass(frozen=True)
class Series:
    """A group's share, a quantity's mean or a rate of yes, period by period, not adjusted for the mix.

    Attributes:
        group: None for a measure, which `measure` then names.
        points: One a period. Their intervals allow for days that differ by more than chance.
        verdict: "rising" or "falling" within the categories, "mix", or "none" if nothing was shown.
    """

    group: int | None
    measure: str | None
    points: tuple[Figure, ...]
    verdict: str
    prefix: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class Timeline:
    """The records along one column of dates.

    Attributes:
        unit: "day", "week", "month", "quarter" or "year".
        periods: Without gaps, so that some may be empty.
        obstacle: A sentence on why these dates cannot bear a trend, or None. With one there are no series.
        series: The groups' in order, then the measures'.
        shifting: The categories whose mix changes with the dates, most first.
    """

    column: str
    unit: str
    periods: tuple[Period, ...]
    obstacle: str | None
    series: tuple[Series, ...]
    shifting: tuple[str, ...]


@dataclass(frozen=True)
class Headline:
    """A sentence for the top of the report.

    Attributes:
        tested: False for a plain description, which must not be shown as a finding.
        group: The group that it is about, if it is about one.
    """

    sentence: str
    tested: bool
    group: int | None = None


@dataclass(frozen=True)
class Contrasts:
    """What the other columns say of the groups.

    Attributes:
        rows: Records that have a group, and `repeats` those of them that only repeat another's text.
        shares: Each group's share of `rows`. They add up to more than 1 if records have several groups.
        breakdowns: One for each column that varies, dates apart, in the input's order.
        findings: Differences between groups, and `trends` changes over time: each without near-repeats,
            and with what matters most first.
        tests: Comparisons made, and `survivors` those that passed, near-repeats included.
        false_discovery_rate: The correction's bound on the expected share of survivors that are chance.
        headlines: Three to five, the tested ones first; fewer only if no record has a group.
        limits: Sentences on what the data cannot answer.
    """

    rows: int
    repeats: int
    shares: tuple[Figure, ...]
    breakdowns: tuple[Breakdown, ...]
    findings: tuple[Finding, ...]
    trends: tuple[Finding, ...]
    timelines: tuple[Timeline, ...]
    tests: int
    survivors: int
    false_discovery_rate: float
    headlines: tuple[Headline, ...]
    limits: tuple[str, ...]
