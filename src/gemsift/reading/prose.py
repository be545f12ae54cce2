"""Score how much a column reads like prose, in any script and whatever the order of its rows."""

import math

import polars as pl

from gemsift.reading.headers import is_blank
from gemsift.reading.names import LABEL_WORDS, TEXT_WORDS, name_words

WELL_FILLED = 0.25  # An optional comment box is often answered by only a third of the people.
_SAMPLE_CELLS = 200  # Means over this many distinct cells are steady to a few percent.
_LONG = 50_000  # From here on, a 256th of the cells can fill the sample.
_SAMPLE_CHARS = 300  # The opening of a cell shows its kind.
_MIN_WORDS = 2.0  # "Forgot password" is a request; one word a cell is a category or a code.
_SENTENCE_WORDS = 6.0  # From here on, even Title Case or a few repeated values are sentences.
_ADDRESS_WORDS = 12.0  # A full postal address stays below this.
_CAPITALISED = 0.7  # Names and addresses exceed this share of capitals; German nouns give about 0.4.
_FEW_VALUES = 30  # Up to this many values, each repeated, are a list of choices.
_MIN_REPEATS = 2.0
_NAMED_TEXT_BONUS = 1.5  # A header such as "comment" settles a close call, not a clear one.

# Han and kana average under two characters a word, Thai and its neighbours about four.
_WORD = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{1,2}"
    r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,4}"
    r"|\p{L}[[\p{L}\p{M}'’-]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]*"
)
_CAPITAL = r"(?:^-?|[^\p{L}\p{M}'’-])\p{Lu}"
_CODE = r"[!-~]*(?:[0-9_@/\\=]|[a-z]\.[a-z])[!-~]*"  # URLs, e-mail addresses, paths, ids and numbers.
_JSON = r'^(?:\{"|\[["{\[\]0-9-])(?s:.*)[}\]]$'


def fill_share(column: pl.Series) -> float:
    return 1 - int(is_blank(column).sum()) / max(len(column), 1)


def is_named_text(name: str) -> bool:
    return name_words(name)[-1] in TEXT_WORDS


def mean_words(column: pl.Series) -> float:
    """Of the distinct cells of a column of strings. Codes and numbers are no words."""
    return _counted(_sample(column, column.hash()))[0]


def prose_score(column: pl.Series) -> float:
    """0 for a column that is not well-filled prose; higher for longer, fuller and more varied text."""
    if column.dtype != pl.String:
        return 0.0
    hashes = column.hash()
    if (words := _prose_words(_sample(column, hashes), column.name)) < _MIN_WORDS:
        return 0.0
    hashes = hashes.filter(~is_blank(column))
    filled, distinct = len(hashes), hashes.n_unique()
    is_choice = distinct <= _FEW_VALUES and filled >= _MIN_REPEATS * distinct
    if (fill := filled / len(column)) < WELL_FILLED or (is_choice and words < _SENTENCE_WORDS):
        return 0.0
    variety = math.log1p(distinct) / math.log1p(filled)
    return fill * variety * math.log1p(words) * (_NAMED_TEXT_BONUS if is_named_text(column.name) else 1)


def _sample(column: pl.Series, hashes: pl.Series) -> pl.Series:
    """The distinct filled cells with the lowest hashes. Where there are many, few need be looked at."""
    for ceiling in (2**56, 2**60, 2**64 - 1) if len(column) > _LONG else (2**64 - 1,):
        low = (hashes <= ceiling).arg_true()
        low = low.gather(hashes.gather(low).arg_unique())
        cells = column.gather(low.gather(hashes.gather(low).arg_sort().head(2 * _SAMPLE_CELLS)))
        if len(cells := cells.filter(~is_blank(cells))) >= _SAMPLE_CELLS:
            break
    return cells.head(_SAMPLE_CELLS)


def _counted(sample: pl.Series) -> tuple[float, bool]:
    """The mean number of words a cell, and whether most of them have a capital."""
    opening = sample.str.slice(0, _SAMPLE_CHARS)
    plain = opening.str.replace_all(_CODE, " ")
    if not plain.str.contains(r"[^\x00-@]").any():
        return 0.0, False
    counts = plain.str.count_matches(_WORD)
    words = float((counts * (sample.str.len_chars() / opening.str.len_chars())).sum()) / len(sample)
    return words, int(plain.str.count_matches(_CAPITAL).sum()) > _CAPITALISED * int(counts.sum())


def _prose_words(sample: pl.Series, name: str) -> float:
    """The mean number of words a cell, or 0 when the cells are names, addresses or nested data."""
    words, capitalised = _counted(sample)
    if not words or 2 * int(sample.str.contains(_JSON).sum()) > len(sample):
        return 0.0
    numbered = 2 * int(sample.str.slice(0, _SAMPLE_CHARS).str.contains("[0-9]").sum()) > len(sample)
    if capitalised and words < (_ADDRESS_WORDS if numbered else _SENTENCE_WORDS):
        return 0.0
    # Scripts without capitals give no such sign, so there the header has to tell.
    return 0.0 if name_words(name)[-1] in LABEL_WORDS and words < _ADDRESS_WORDS else words
