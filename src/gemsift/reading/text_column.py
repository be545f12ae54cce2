"""Choose the column that holds a table's text, if any does, and the one that holds its titles."""

from itertools import islice

import polars as pl

from gemsift.compute.blocks import map_items
from gemsift.errors import InputError
from gemsift.reading.fields import DATE, QUANTITIES
from gemsift.reading.kinds import detect_column
from gemsift.reading.names import TITLE_WORDS, name_key, name_words, word_set
from gemsift.reading.prose import WELL_FILLED, fill_share, is_named_text, mean_words, prose_score
from gemsift.reading.tallies import AmbiguousColumn
from gemsift.reading.wording import listed

_CLOSE = 0.6  # A runner-up with this share of the winner's score may be the one that the user meant.
_MOST_CHOICES = 30  # A column with more values than this is no list of options.
_MOST_OPTIONS, _ROWS_AN_OPTION = 10, 5  # Of a question whose options read as prose.
_TITLE_FILL = 0.5  # Below this, most quoted documents would have no title to stand under.
_TITLE_WORDS = 1.5  # With fewer words a cell, a "subject" is a participant, and a "title" a rank.
# Beside so many columns of numbers, cells of fewer words than this label the rows, as occupations do.
_MANY_MEASURES, _LABEL_WORDS = 4, 4.0
# Headers of cells that are short, and yet what the table is about.
_PHRASES = word_set(
    "query queries keyword keywords search searches term terms phrase phrases utterance prompt summary "
    "reason reasons issue problem idea suggestion answers responses"
)
# "Subject line" and "review title" name a document; "job title" and "subject id" do not.
_TITLE_ENDINGS = frozenset({"line", "text"})
_OTHER_TITLES = frozenset({"job", "position", "product", "course", "user", "customer", "contact"})


def detect_text(
    free: list[pl.Series], all_names: list[str], needed: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The text column, unless there is none and none is `needed`, and a note that says which."""
    if len(all_names) == len(free) == 1 and (needed or not _is_measure(free[0])):
        return (free[0].name,), (f'Took "{free[0].name}", the only column, as the text.',)
    ranked = _ranked(free, needed)
    if not ranked and not needed:
        return (), ()
    if not ranked:
        raise InputError(
            f"No column is a well-filled column of prose. The columns are {listed(all_names)}. "
            "Name the one that holds the text with --text COLUMN."
        )
    (score, best), *others = ranked
    note = f'Took the column "{best}" as the text.'
    if others and others[0][0] >= _CLOSE * score:
        other = others[0][1]
        note += f' "{other}" also reads as prose: pass --text "{other}" for that, or --text twice for both.'
    return (best,), (note,)


def _ranked(free: list[pl.Series], needed: bool) -> list[tuple[float, str]]:
    """The columns that could be the text, with their scores, best first. Ties go by name."""
    found = [pair for pair in zip(map_items(prose_score, free), free, strict=True) if pair[0]]
    if not needed and len(free) > _MANY_MEASURES:
        found = [pair for pair in found if not _is_multiple_choice(pair[1])]
    if not needed and found and all(_is_label(column) for _, column in found) and _has_many_measures(free):
        found = []
    if found:
        return sorted(((score, column.name) for score, column in found), key=lambda pair: (-pair[0], pair[1]))
    claims = [column for column in free if _claims_text(column) and (needed or _is_borne_out(column, free))]
    return sorted(((fill_share(column), column.name) for column in claims), reverse=True)[:1]


def _is_multiple_choice(column: pl.Series) -> bool:
    """A survey's options can be whole sentences."""
    if is_named_text(column.name):
        return False
    return (options := column.n_unique()) <= _MOST_OPTIONS and len(column) >= _ROWS_AN_OPTION * options


def _is_label(column: pl.Series) -> bool:
    """Whether it has few words a cell, and its header neither names a text nor asks a question."""
    name = column.name
    if is_named_text(name) or _PHRASES.intersection(name_words(name)):
        return False
    return not any(mark in name for mark in "?？") and mean_words(column) < _LABEL_WORDS


def _claims_text(column: pl.Series) -> bool:
    """Short, sparse or repeated texts are still the text when the header says so and no prose competes."""
    if column.dtype != pl.String or not (is_named_text(column.name) or _is_named_title(column.name)):
        return False
    return name_key(column.name) == "text" or mean_words(column) > 0


def _is_borne_out(column: pl.Series, free: list[pl.Series]) -> bool:
    """A table of users may have a "notes" column that few rows fill, or a "title" of Mr and Ms."""
    if len(free) <= 2 or name_key(column.name) == "text":
        return True
    varied = 2 * column.n_unique() > len(column.drop_nulls()) or column.n_unique() > _MOST_CHOICES
    if not varied or fill_share(column) < WELL_FILLED:
        return False
    return is_named_text(column.name) or (mean_words(column) >= _TITLE_WORDS and not _has_many_measures(free))


def _has_many_measures(columns: list[pl.Series]) -> bool:
    """Dates do not count, since a ticket has several."""
    measures = (column for column in columns if _quantity_of(column) not in (None, DATE))
    return len(list(islice(measures, _MANY_MEASURES))) == _MANY_MEASURES


def _is_measure(column: pl.Series) -> bool:
    return name_key(column.name) != "text" and _quantity_of(column) is not None


def _quantity_of(column: pl.Series) -> str | None:
    """Its kind, if it is a quantity. One that can be read in two ways is most likely of dates."""
    if column.dtype == pl.String and 2 * int(column.str.contains("[0-9]").sum()) <= column.count():
        return None
    try:
        kind = detect_column(column)[0].field.kind
    except AmbiguousColumn:
        return DATE
    return kind if kind in QUANTITIES else None


def _is_named_title(name: str) -> bool:
    words = name_words(name)
    if len(words) > 1 and words[-1] in _TITLE_ENDINGS:
        words.pop()
    return words[-1] in TITLE_WORDS and _OTHER_TITLES.isdisjoint(words)


def find_title(columns: list[pl.Series], text: tuple[str, ...]) -> str | None:
    """One of several text columns can be the title too, but a lone one cannot."""
    others = [column for column in columns if column.dtype == pl.String and (column.name,) != text]
    for column in others:
        if _is_named_title(column.name) and fill_share(column) >= _TITLE_FILL:
            return column.name
    # A folder's file names are all different; those of stacked tables are not, and title nothing.
    return next((c.name for c in others if c.name == "file" and c.n_unique() == len(c)), None)
