"""Numbers as people write them: either decimal mark, grouped digits, currencies and units."""

from dataclasses import replace

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Floats
from gemsift.reading.fields import Column, Field
from gemsift.reading.missing import is_missing
from gemsift.reading.shapes import is_whole
from gemsift.reading.tallies import Parsed, Tally, clear_winner, first_cell

_HEAD = 64  # The first cells nearly always show the decimal mark, which saves a pass over the rest.
_RUN = 2**16  # Cells that are cast at a time: the copies stay in the cache, and words are found out soon.
_APART = 10  # Whole numbers this many times the size of the marked ones are not on the same scale.
_CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₫₴₦₱฿¢]|Rs\.?|kr\.?|Fr\.|zł|Kč|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|BRL"
    r"|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB|TRY|ZAR|KRW|SGD|HKD|AED)"
)
_SAME_UNIT = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_MULTIPLES = ("k", "K", "M", "B", "mn", "bn")  # Beside "1.2k", a bare 500 is on another scale.
_NUMBER = (
    rf"^(?P<lead>[(+-]?) ?(?P<prefix>{_CURRENCY} ?)?(?P<sign>[(+-]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.])?)(?P<power>[eE][+-]?[0-9]+)?\)?"
    rf"(?P<suffix> ?(?:{_CURRENCY}|[%‰]|[^\x00-@\[-`{{-~\s][^\x00-\-0-@]{{0,11}}[23]?))?(?P<end>[)-]?)$"
)
# The open ends of a scale: "<1", "over 65", "5+", "10 or more hours".
_BOUND = (
    r"(?i)^(?:[<>]=?|[≤≥]|(?:under|over|up to|at least|(?:less|fewer|more) than) ) ?"
    r"|(?P<digit>[0-9])(?: ?\+| (?:or|and) (?:more|less|fewer|over|under|above|below|older))(?P<end> |$)"
)
_SURE_POINT = r"\.(?:[0-9]{1,2}|[0-9]{4,})$|^[+-]?0?\.[0-9]|[0-9][eE]|[0-9]{4}\."
_SURE_COMMA = r"^[+-]?(?:[0-9]*,(?:[0-9]{1,2}|[0-9]{4,})|(?:0|[0-9]{4,}),[0-9]+)$"


def parse_numbers(tally: Tally, field: Field, *, learn: bool) -> Parsed:
    """Read a column as numbers. With `learn`, the field gains the unit and decimal mark of its cells."""
    parsed = parse_plain(tally, field) or _parse_written(tally, field, learn)
    return parsed if learn else replace(parsed, column=replace(parsed.column, field=field))


def parse_plain(tally: Tally, field: Field) -> Parsed | None:
    """The fast path, for typed numbers and text that a cast reads rightly; None for anything else."""
    cells, is_text = tally.cells, tally.cells.dtype == pl.String
    if not _takes_bare(field) or not (is_text or cells.dtype.is_numeric()):
        return None
    has_comma = is_text and cells.head(_HEAD).str.contains(_SURE_COMMA).any()
    if (values := _cast(cells, has_comma)) is None:
        return None
    if any(np.isinf(end.reduce(values, initial=0)) for end in (np.fmin, np.fmax)):
        values = np.where(np.isinf(values), np.nan, values)
    decimal = "," if has_comma else "" if is_whole(values) else "."
    notes: tuple[str, ...] = ()
    if is_text and not has_comma and (unsure := _unsure_points(cells, values)).any():
        if (np.abs(values[~unsure]) > 0).any() or (field.decimal or tally.habits().decimal) == ",":
            return None
        decimal, notes = ".", _mark_note(cells.name, first_cell(cells, unsure), ".", ".")
    field = replace(field, decimal=decimal)
    return Parsed(Column(field, values, np.zeros(len(values), bool)), notes, assumed=bool(notes))


def _cast(cells: pl.Series, has_comma: bool) -> Floats | None:
    """None unless each cell is missing or a bare number, with a comma or else a point as its decimal mark."""
    if cells.dtype == pl.Float64 and cells.n_chunks() == 1:
        return cells.to_numpy()
    values = np.empty(len(cells))
    for start in range(0, len(cells), _RUN):
        run = written = cells.slice(start, _RUN)
        if has_comma:
            if run.str.contains(".", literal=True).any():
                return None
            run = run.str.replace(",", ".", literal=True)
        # By way of text, a 32-bit 5.1 becomes the 5.1 that its CSV file would hold.
        exact = run.dtype.is_integer() or run.dtype == pl.Float64
        numbers = (run if exact else run.cast(pl.String)).cast(pl.Float64, strict=False)
        if numbers.null_count() > run.null_count() and not _only_gaps(written.filter(numbers.is_null())):
            return None
        values[start : start + _RUN] = numbers.to_numpy()
    return values


def _only_gaps(cells: pl.Series) -> bool:
    return is_missing(cells.head(_HEAD)).all() and is_missing(cells).all()


def _unsure_points(cells: pl.Series, values: Floats) -> Flags:
    """The numbers with a point, unless one of them shows that it is the decimal mark."""
    if cells.head(_HEAD).str.contains(_SURE_POINT).any():
        return np.zeros(len(cells), bool)
    points = cells.str.contains(".", literal=True).fill_null(False)
    if points.any() and cells.str.contains(_SURE_POINT).any():
        return np.zeros(len(cells), bool)
    return points.to_numpy() & ~np.isnan(values)


def _parse_written(tally: Tally, field: Field, learn: bool) -> Parsed:
    texts = tally.texts.str.replace(_BOUND, "${digit}${end}")
    parts = _split(texts)
    if learn:
        field = _with_unit(field, parts.with_columns(count=tally.counts))
    fits = parts.select(_fits_unit(field)).to_series().to_numpy()
    point, comma = (np.where(fits, parts[name].to_numpy(), np.nan) for name in ("point", "comma"))
    as_point, as_comma = np.isfinite(point), np.isfinite(comma)
    unsure = as_point & as_comma & (point != comma)
    votes = tally.total(as_point & ~as_comma), tally.total(as_comma & ~as_point)
    decimal = {True: ".", False: ",", None: field.decimal}[clear_winner(*votes)]
    notes: tuple[str, ...] = ()
    doubt = ""
    if unsure.any() and not decimal:
        written = parts["digits"].filter(unsure)
        mark = "," if written.str.contains(",").any() else "."
        bare = np.abs(point[as_point & as_comma & ~unsure])
        decimal = "" if any(votes) else _likelier_mark(tally, written, mark, bare[bare > 0])
        notes = _mark_note(tally.name, tally.first(unsure), mark, decimal)
        doubt = "" if decimal else _doubt(tally.name, tally.first(unsure))
    values = np.where(as_comma & (~as_point | (decimal == ",")), comma, point)
    assumed = bool(notes)
    bounds = (texts != tally.texts).to_numpy() & ~np.isnan(values)
    if bounded := bool(bounds.any()):
        notes += (f'In "{tally.name}", took each bound, such as {tally.first(bounds)}, as its number.',)
    return Parsed(tally.column(replace(field, decimal=decimal), values), notes, doubt, assumed, bounded)


def _split(texts: pl.Series) -> pl.DataFrame:
    """Each text's unit and digits, and its value if the decimal mark is a point and if it is a comma."""
    text = pl.col("text").str.normalize("NFKC").str.replace_many(["−", "–", "’"], ["-", "-", "'"])
    parts = texts.to_frame("text").select(text.str.extract_groups(_NUMBER)).unnest("text")
    prefix, suffix = pl.col("prefix").fill_null(""), pl.col("suffix").fill_null("")
    return parts.select(
        prefix, suffix, "digits", unit=_unit(prefix, suffix), point=_value(".", ","), comma=_value(",", ".")
    )


def _value(decimal: str, group: str) -> pl.Expr:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{2}})*[{group}][0-9]{{3}}|(?:[{group}' ][0-9]{{3}})+)"
    fraction, digits, power = rf"(?:[{decimal}][0-9]*)?$", pl.col("digits"), pl.col("power")
    valid = digits.str.contains(f"^[0-9]*{fraction}")
    valid |= digits.str.contains(f"^{grouped}{fraction}") & power.is_null()
    plain = digits.str.replace_many([group, "'", " ", decimal], ["", "", "", "."]) + power.fill_null("")
    size = plain.cast(pl.Float64, strict=False)
    negative = (pl.col("lead") + pl.col("sign")).str.contains("[(-]") | (pl.col("end") == "-")
    return pl.when(valid).then(pl.when(negative).then(-size).otherwise(size))


def _unit(prefix: pl.Expr, suffix: pl.Expr) -> pl.Expr:
    """Equal for "$5" and "5 USD", and for "1 year" and "2 Years"."""
    unit = (prefix.str.strip_chars() + suffix.str.strip_chars()).str.to_lowercase()
    return unit.replace(_SAME_UNIT).str.replace(r"^(..+)s$", "$1")


def _is_currency() -> pl.Expr:
    return (pl.col("prefix") + pl.col("suffix")).str.contains(f"^ ?{_CURRENCY} ?$")


def _with_unit(field: Field, parts: pl.DataFrame) -> Field:
    """The commonest unit, if it is a currency or most numbers have it: a lone "12a" is a stray."""
    numbers = parts.filter(pl.col("point").is_not_null() | pl.col("comma").is_not_null())
    common = 2 * pl.col("count").sum().over("unit") >= pl.col("count").sum()
    units = numbers.filter((pl.col("unit") != "") & (common | _is_currency()))
    if units.is_empty():
        return field
    spellings = units.group_by("prefix", "suffix").agg(pl.col("count").sum())
    prefix, suffix, _ = spellings.sort(-pl.col("count").cast(pl.Int64), "prefix", "suffix").row(0)
    return replace(field, prefix=prefix, suffix=suffix)


def _fits_unit(field: Field) -> pl.Expr:
    unit = pl.col("unit")
    if not field.prefix and not field.suffix:
        return unit.is_in(["", "%"]) | _is_currency()
    same = unit == _unit(pl.lit(field.prefix), pl.lit(field.suffix))
    return same | ((unit == "") & ((pl.col("point") == 0).fill_null(False) | _takes_bare(field)))


def _takes_bare(field: Field) -> bool:
    return field.suffix.strip() not in _MULTIPLES


def _likelier_mark(tally: Tally, written: pl.Series, mark: str, bare: Floats) -> str:
    """The decimal mark of a column of cells like 1,234 and `bare` whole numbers; "" if it is a toss-up."""
    if written.str.contains(".", literal=True).any() and mark == ",":
        return ""
    if not len(bare):
        return tally.habits().decimal or "."
    if mark == "." and bare.max() >= 1000:
        return "."
    # Whoever writes 987 with no decimals would not write 1,200 for 1.2.
    padded = written.str.ends_with("0").any()
    small = written.str.replace(",", ".").cast(pl.Float64).to_numpy()
    if padded or np.median(bare) > _APART * np.median(small):
        return "." if mark == "," else ","
    return tally.habits().decimal


def _mark_note(name: str, cell: str, mark: str, decimal: str) -> tuple[str]:
    role = "the decimal mark" if mark == decimal else "a thousands separator"
    return (f'In "{name}", took the {"comma" if mark == "," else "point"} of {cell} as {role}.',)


def _doubt(name: str, cell: str) -> str:
    return (
        f'In "{name}", {cell} could have a decimal mark or a thousands separator, and the other cells do not '
        f'settle it. Save the numbers without separators, as 1234.5, or pass --ignore "{name}".'
    )
