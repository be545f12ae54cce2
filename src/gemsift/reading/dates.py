"""Dates and date-times in their usual spellings, as days since 1970 (UTC where a zone is given)."""

from dataclasses import replace

import numpy as np
import polars as pl

from gemsift.compute.arrays import Floats
from gemsift.reading.fields import Column, Field
from gemsift.reading.names import name_words, word_set
from gemsift.reading.tallies import Parsed, Tally, clear_winner

_DAY = 86_400_000_000  # In microseconds.
_PIVOT = 40  # Two-digit years from here on are more often births than plans.
_SERIALS, _SERIAL_1970 = (10_000, 60_000), 25_569  # 1927 to 2064; smaller numbers may be years.
_COMPACT = 19000101, 20991231
_DATE_WORDS = word_set("date dt dob birthdate birthday datum fecha")
_MONTH_NAMES = (
    "january januar jänner janvier janv enero ene gennaio gen janeiro januari",
    "february februar février févr fév febrero febbraio fevereiro fev februari",
    "march märz mär mrz mars marzo março maart mrt",
    "april avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "june juni juin junio giugno giu junho",
    "july juli juillet juil julio luglio lug julho",
    "august août agosto ago augustus",
    "september sept septembre septiembre settembre set setembro",
    "october oktober okt octobre octubre ottobre ott outubro out",
    "november novembre noviembre novembro",
    "december dezember dez décembre déc diciembre dic dicembre dezembro",
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in (names[:3], *names.split())}
_ISO = r"^(?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?)?)$"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_CLOCK = (
    r"(?:t|,? (?:at |um )?)(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt|uhr|[a-z]{1,3}t)? ?"
    r"(?:(?P<side>[+-])(?P<hours>[0-9]{1,2}):?(?P<minutes>[0-9]{2})?)?(?: utc| \(.*\))?$"
)
_PART, _GAP = r"[0-9]{1,4}|[a-zà-ÿ]{3,10}", r"[ ,./-]{1,2}"
_CALENDAR = rf"^(?P<a>{_PART})(?P<gap>{_GAP})(?P<b>{_PART})(?:{_GAP}(?P<c>{_PART}))?\.?$"
_TIDYING = (
    (r"\s+(?:(?:de|of) )?", " "),
    (_WEEKDAY, ""),
    (r"([0-9])(?:st|nd|rd|th|er)([ ,])", "$1$2"),
    (r"^([0-9]{4})[年년] ?([0-9]{1,2})[月월] ?([0-9]{1,2})[日일]", "$1-$2-$3"),
    (r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})(?:\.0)?$", "$1-$2-$3"),
    (r"^([0-9]{1,2})([a-z]{3})([0-9]{4})", "$1 $2 $3"),
)


def parse_dates(tally: Tally, field: Field, *, learn: bool) -> Parsed:
    """Read a column as dates. With `learn`, the field gains the order of day and month in its cells."""
    if tally.cells.dtype in (pl.Date, pl.Datetime):
        return Parsed(Column(field, _days(tally.cells), np.zeros(len(tally.cells), bool)))
    if tally.share(_ISO) == 1:
        padded = (tally.texts.str.replace("T", " ") + " 00:00:00").str.replace(r"( \S+) \S+$", "$1")
        times = padded.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False, cache=False)
        return Parsed(tally.column(field, _days(times)))
    parsed = _parse_written(tally, field)
    return parsed if learn else replace(parsed, column=replace(parsed.column, field=field))


def _days(times: pl.Series) -> Floats:
    return times.dt.epoch("us").cast(pl.Float64).to_numpy() / _DAY


def _parse_written(tally: Tally, field: Field) -> Parsed:
    parts = _split(tally.texts)
    dmy, mdy = (parts[name].cast(pl.Float64).to_numpy() / _DAY for name in ("dmy", "mdy"))
    as_dmy, as_mdy = ~np.isnan(dmy), ~np.isnan(mdy)
    unsure = as_dmy & as_mdy & (dmy != mdy)
    votes = tally.total(as_dmy & ~as_mdy), tally.total(as_mdy & ~as_dmy)
    day_first = clear_winner(*votes)
    day_first = field.day_first if day_first is None else day_first
    notes, doubt = [], ""
    if assumed := bool(unsure.any()) and day_first is None:
        # Hardly anyone who writes the month first puts points between the parts.
        if not any(votes) and parts["dotted"].filter(unsure).all():
            day_first = True
            notes.append(f'In "{tally.name}", took {tally.first(unsure)} as day.month.year.')
        elif not any(votes) and (day_first := tally.habits().day_first) is not None:
            notes.append(
                f'In "{tally.name}", took {tally.first(unsure)} to have the '
                f"{'day' if day_first else 'month'} first, as the table's other dates do."
            )
        else:
            doubt = (
                f'In "{tally.name}", {tally.first(unsure)} could have the day or the month first, and the '
                "other cells do not settle it. "
                f'Save the dates as 2024-12-31, or pass --ignore "{tally.name}".'
            )
    if (short := parts["short"].to_numpy() & (as_dmy | as_mdy)).any():
        notes.append(
            f'In "{tally.name}", took two-digit years, as in {tally.first(short)}, '
            f"to lie from {1900 + _PIVOT} to {1999 + _PIVOT}."
        )
    values = np.where(as_dmy & (~as_mdy | bool(day_first)), dmy, mdy)
    return Parsed(tally.column(replace(field, day_first=day_first), values), tuple(notes), doubt, assumed)


def _split(texts: pl.Series) -> pl.DataFrame:
    """Each text in microseconds if the day comes first and if the month does; equal where it is clear."""
    text = pl.col("text").str.normalize("NFKC").str.to_lowercase()
    for pattern, replacement in _TIDYING:
        text = text.str.replace_all(pattern, replacement)
    tidy = texts.to_frame("text").select(text)
    parts = tidy.select(
        day=pl.col("text").str.replace(_CLOCK, "").str.extract_groups(_CALENDAR),
        time=pl.col("text").str.extract_groups(_CLOCK),
        serial=_serial(pl.col("text")),
    ).unnest("day", "time")
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    year_first = a.str.contains("^[0-9]{4}$")
    named = a.is_in(list(_MONTHS)), b.is_in(list(_MONTHS))
    # A year and a month alone stand for the month's first day.
    first = pl.lit("1")
    by_month = pl.when(year_first).then(_midnight(a, b, first))
    month_only = by_month.when(b.str.len_chars() == 4).then(_midnight(b, a, first))
    clear = pl.when(c.is_null()).then(month_only).when(year_first).then(_midnight(a, b, c))
    dmy, mdy = _midnight(c, b, a), _midnight(c, a, b)
    return parts.select(
        dmy=pl.coalesce(clear.when(named[0]).then(mdy).otherwise(dmy) + _clock(), "serial"),
        mdy=pl.coalesce(clear.when(named[1]).then(dmy).otherwise(mdy) + _clock(), "serial"),
        dotted=pl.col("gap").str.starts_with("."),
        short=(~year_first & (c.str.len_chars() == 2)).fill_null(False),
    )


def _serial(text: pl.Expr) -> pl.Expr:
    """A spreadsheet's day number, which is what a date becomes when its cell loses its format."""
    days = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    return pl.when(days.is_between(*_SERIALS)).then((days - _SERIAL_1970) * _DAY).round().cast(pl.Int64)


def may_be_dates(name: str, ordered: Floats) -> bool:
    """Whether sorted numbers could be dates: 20240131, or day numbers under a header that says "date"."""
    spans = [_COMPACT, _SERIALS] if _DATE_WORDS.intersection(name_words(name)) else [_COMPACT]
    return any(low <= ordered[0] and ordered[-1] <= high for low, high in spans)


def _midnight(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    century = pl.when(year < str(_PIVOT)).then(pl.lit("20")).otherwise(pl.lit("19"))
    year = pl.when(year.str.len_chars() == 2).then(century + year).when(year.str.len_chars() == 4).then(year)
    month = month.replace({name: str(at) for name, at in _MONTHS.items()})
    iso = pl.concat_str(year, month, day, separator="-")
    return iso.str.to_date("%Y-%m-%d", strict=False, cache=False).dt.epoch("us")


def _clock() -> pl.Expr:
    """Microseconds from midnight, less the zone's offset."""
    hour, minute, second, hours, minutes = (
        pl.col(name).cast(pl.Float64).fill_null(0)
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    half = pl.col("half")
    hour = pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    offset = (60 * hours + minutes) * pl.when(pl.col("side") == "-").then(-1).otherwise(1)
    return ((60 * (60 * hour + minute - offset) + second) * 1e6).round().cast(pl.Int64)
