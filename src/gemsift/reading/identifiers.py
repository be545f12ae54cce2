"""Columns that name things and measure nothing: identifiers, codes, and the categories among them."""

import math
import re

import numpy as np
import polars as pl

from gemsift.compute.arrays import Floats
from gemsift.reading.fields import CATEGORY, IDENTIFIER, TEXT
from gemsift.reading.names import ROW_LABEL, name_words, word_set
from gemsift.reading.prose import is_named_text, prose_score
from gemsift.reading.tallies import Tally

_FEW = 50  # Up to this many values, each repeated, are a list of choices, such as the US states.
_HANDFUL = 8  # So few that any repeat among them marks a list of choices, even in a tiny table.
_WELL_REPEATED = 4  # Rows for each value at which a long list, such as cities, is still a category.
_LONG_LABEL = 40  # Characters. Repeated texts that average more are sentences, not labels.
_MOSTLY_DISTINCT = 0.5  # A bootstrap resample keeps 63% of the values.
_CHANCE_GAPS = 3  # When chance would leave this many gaps in a run and there are none, it was numbered.
_SCALE_TOP = 100  # Scores run to 100, so a run that is no longer needs more evidence.
_END_SLACK = 8  # A resample misses this many rows in a row at one end once in 3,000 times.
_DENSE = 0.2  # An index that kept this share of its rows through a filter still shows as one.
_PHONE_DIGITS = 6
_PADDED_SHARE = 0.05  # One code in ten starts with a zero; a lone 007 is a slip.

_ID = word_set("id uuid guid uid key code sku ref identifier kennung fips")
_SERIAL = word_set("no nr num number nummer numero número #")
_RECORDS = word_set(
    "customer cust client user member account acct person patient subscriber respondent participant "
    "employee student visitor contact lead record row order invoice transaction session ticket case serial "
    "kunde kunden cliente"
)
_PEOPLE = word_set("subject participant respondent patient customer client user")
_ROW_LABELS = (name_words(ROW_LABEL), ["row", "labels"], ["rownames"], ["row", "names"], ["unnamed", "0"])
_GROUPS = word_set("type label class category segment cluster group status region")
_PLACES = word_set("store shop branch")  # Alone these are labels, but "visits store" is a count.
_PERSONAL = word_set("zip zipcode postcode postalcode plz ssn iban surname username rowid")
_PHONES = word_set("phone telephone tel mobile fax telefon téléphone teléfono msisdn")
_NAME_PARTS = word_set("first last full given family middle sur user") | _RECORDS
# "schoolid" and "idno", but not "price paid" or "uric acid".
_NO_IDS = "aid|acid|kid|valid|lipid|fluid|liquid|solid|humid|rapid|grid|hybrid|bid|mid|covid|roid|opioid"
_GLUED_ID = re.compile(rf"(?!.*(?:{_NO_IDS})$)[a-z]+(?:id|fips)|id(?:no|num|code)")
_EMAIL = r"^[^@ ]+@[^@ ]+\.[^@ ]+$"
_CODED = r"^(?:https?://|www\.)|[0-9]{3}|[0-9a-fA-F]{8}"  # Links, serial numbers and UUIDs.
_PADDED = r"^[ ']*(?:0[0-9]+|\+[0-9 ]{9,}) *$"


def _header(name: str) -> list[str]:
    """The header's words, with `userid` and `customerno` taken apart."""
    words = [word for word in name_words(name.replace("#", " # ")) if word] or [""]
    glued = re.fullmatch(r"(.+?)(id|no|nr|number|nummer|name)", words[-1])
    return [*words[:-1], *glued.groups()] if glued and glued[1] in _NAME_PARTS else words


def _names_records(words: list[str]) -> bool:
    """Whether a header promises one value a person or record, however often the rows repeat it."""
    *before, last = words
    if last in _PERSONAL or words[-2:] in (["zip", "code"], ["postal", "code"], ["post", "code"]):
        return True
    if words in (["id"], ["uuid"], ["guid"], ["uid"], ["#"]):
        return True
    if before and before[-1] in _RECORDS:
        return last in _ID - {"code"}
    return before == ["id"] and last in _RECORDS


def labels_rows(name: str) -> bool:
    """Whether a header is that of a data frame's index, whose numbers measure nothing."""
    return _header(name) in _ROW_LABELS


def _names_codes(words: list[str]) -> bool:
    return words[-1] in _ID or words[0] == "id"


def _is_few(distinct: int, rows: int) -> bool:
    return (distinct <= _FEW and rows >= 2 * distinct) or (distinct <= _HANDFUL and rows > distinct)


def whole_number_kind(cells: pl.Series, ordered: Floats, distinct: int) -> str | None:
    """Identifier or category for sorted whole numbers that are labels; None for a measurement."""
    words, few = _header(cells.name), _is_few(distinct, len(ordered))
    if _names_records(words) or (_PHONES.intersection(words[-2:]) and ordered[0] >= 10**_PHONE_DIGITS):
        return IDENTIFIER
    if _names_codes(words) or _is_padded(cells):
        return CATEGORY if few else IDENTIFIER
    if _PEOPLE.issuperset(words) and distinct > _HANDFUL:
        return IDENTIFIER
    if few and (words[-1] in _GROUPS or _PLACES.issuperset(words)):
        return CATEGORY
    if ordered[0] < 0:
        return None
    varied = distinct >= _MOSTLY_DISTINCT * len(ordered) and not few
    if len(words) > 1 and words[-1] in _SERIAL and words[-2] in _RECORDS:
        return None if few else IDENTIFIER
    if not few and _GLUED_ID.fullmatch(words[-1]):
        return IDENTIFIER
    if varied and (words[-1] in _SERIAL or _is_index(words, ordered, distinct)):
        return IDENTIFIER
    return IDENTIFIER if _numbers_rows(ordered, distinct) else None


def _is_index(words: list[str], ordered: Floats, distinct: int) -> bool:
    """A table without a header has a "column_1" too, so that name counts only over a dense run from 0."""
    if words == ["column", "1"]:
        return distinct >= _DENSE * ordered[-1] and ordered[0] <= _END_SLACK
    return len(words) == 1 and words[0] in _RECORDS | {"index", "idx"}


def _numbers_rows(ordered: Floats, distinct: int) -> bool:
    """Whether the values are 1 to n: each once, repeated by a join, or resampled."""
    rows, low, high = len(ordered), ordered[0], ordered[-1]
    if high - low + 1 == distinct and (low <= 1 or distinct > _SCALE_TOP):
        return distinct * math.exp(-rows / distinct) >= _CHANCE_GAPS
    spans_rows = low <= _END_SLACK and rows - _END_SLACK <= high <= rows
    return rows > _SCALE_TOP and spans_rows and distinct >= _MOSTLY_DISTINCT * rows


def _is_padded(cells: pl.Series) -> bool:
    """Whether the digits have leading zeros or a dialling prefix, which no quantity has."""
    if cells.dtype != pl.String:
        return False
    padded = cells.str.contains(_PADDED).sum()
    if not padded:
        return False
    digits = cells.filter(cells.str.contains("[0-9]"))
    return padded >= _PADDED_SHARE * len(digits) or digits.str.len_chars().n_unique() == 1


def word_kind(tally: Tally, distinct: int) -> str:
    """Category, identifier or text, for a column that is neither numbers nor dates."""
    words, rows = _header(tally.name), tally.total(~tally.missing)
    few = _is_few(distinct, rows)
    if _is_personal(tally, words, distinct):
        return IDENTIFIER
    if few and not is_named_text(tally.name):
        return CATEGORY
    repeated = rows >= _WELL_REPEATED * distinct
    length = np.average(tally.texts.str.len_chars().to_numpy(), weights=~tally.missing)
    if not repeated or length > _LONG_LABEL or is_named_text(tally.name):
        filled = tally.cells.cast(pl.String).filter(~tally.missing[tally.places])
        if prose_score(filled) > 0:
            return TEXT
    if few:
        return CATEGORY
    named = _names_codes(words) or words[-1] in _RECORDS
    return CATEGORY if repeated and not named and tally.share(_CODED) < 0.5 else IDENTIFIER


def _is_personal(tally: Tally, words: list[str], distinct: int) -> bool:
    """Ids, names and contact details, which stay identifiers when a join repeats them."""
    if _PHONES.intersection(words[-2:]) and tally.share(f"(?:[0-9][^0-9]*){{{_PHONE_DIGITS}}}") > 0.5:
        return True
    is_name = words[-1] == "name" and (len(words) == 1 or words[-2] in _NAME_PARTS)
    # A handful of names are those of products or species.
    return (is_name and distinct > _HANDFUL) or _names_records(words) or tally.share(_EMAIL) > 0.5
