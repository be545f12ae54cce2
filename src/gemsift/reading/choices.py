"""Categories and yes/no columns: which cells are one level, and which levels mean yes or no."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from gemsift.reading.fields import CATEGORY, YES_NO, Column, Field
from gemsift.reading.missing import MISSING
from gemsift.reading.names import word_set
from gemsift.reading.tallies import Tally

# As `level_keys` spells them.
_YES = word_set(
    "1 yes y true t on x ✓ ✔ ☑ ✅ checked ja j wahr oui vrai si sí sì sim verdadero vero tak evet "
    "да 是 はい 예"
)
_NO = word_set(
    "0 no n false f off ✗ ✘ ☐ ❌ unchecked nein falsch non faux não nao falso nee nej nei nie hayır нет 否 "
    "いいえ 아니요"
)
_TRUTH = dict.fromkeys(_NO, 0) | dict.fromkeys(_YES, 1)
_TICKS = _YES - {"1"}  # A column of ones with gaps may as well be a constant.
_REGIONS = word_set("emea apac latam")


def level_keys(texts: pl.Series) -> pl.Series:
    """Equal for texts that differ only in case, spacing, Unicode form or a full stop, and for 03 and 3.0."""
    key = pl.first().str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    key = key.str.replace_many(["ß", "ς", "i\u0307", "’", "−", "\ufe0f"], ["ss", "σ", "i", "'", "-", ""])
    key = key.str.replace(r"^([^.]+)\.$", "$1").str.replace(r"^(-?[0-9]+),([0-9]{1,2})$", "$1.$2")
    key = key.str.replace(r"^(-?)0*([0-9]+)(?:\.0*|(\.[0-9]*[1-9])0*)?$", "$1$2$3")
    return texts.to_frame().select(key).to_series()


@dataclass(frozen=True)
class Level:
    key: str
    shown: str
    count: int


class Choices:
    """A column seen as a list of levels."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally

    @cached_property
    def keys(self) -> pl.Series:
        return level_keys(self.tally.texts)

    @cached_property
    def distinct(self) -> int:
        """The number of levels, less those that may mean "missing"."""
        return self.keys.filter(~self.tally.missing).n_unique()

    @cached_property
    def _all_levels(self) -> list[Level]:
        """Commonest first, each in its commonest spelling. Ties go by sorting."""
        shown = self.tally.texts.str.replace_all(r"\s+", " ").str.replace(r"^(-?[0-9]+)\.0$", "$1")
        spellings = pl.LazyFrame({"key": self.keys, "shown": shown, "count": self.tally.counts})
        spellings = spellings.group_by("key", "shown").agg(pl.sum("count")).sort(-pl.col("count"), "shown")
        levels = spellings.group_by("key").agg(pl.first("shown"), pl.sum("count"))
        return [Level(*row) for row in levels.sort(-pl.col("count"), "shown").collect().iter_rows()]

    @cached_property
    def filled(self) -> list[Level]:
        """The levels, less every spelling of "missing"."""
        return [level for level in self._all_levels if level.key not in MISSING]

    def category(self) -> Field:
        """Spellings of "missing" are left out, except those that read as an answer beside the others."""
        gaps = MISSING - _answers_among(self.filled)
        kept = [level.shown for level in self._all_levels if level.key not in gaps]
        return Field(self.tally.name, CATEGORY, tuple(kept))

    def yes_no(self) -> Field | None:
        """None unless each level says yes or no and both occur, or the column is a tick box."""
        if self.distinct > len(_TRUTH) or any(level.key not in _TRUTH for level in self.filled):
            return None
        ticks = len(self.filled) == 1 and self.filled[0].key in _TICKS and self.tally.missing.any()
        return self.as_yes_no() if ticks or len({_TRUTH[level.key] for level in self.filled}) == 2 else None

    def as_yes_no(self) -> Field:
        """The best yes/no reading. Two values that say neither are taken in sorted order."""
        no, yes = ([level.shown for level in self.filled if level.key in words] for words in (_NO, _YES))
        if len(self.filled) == 2 and not (no and yes):
            # 1 is the lower of the codes 1 and 2, not a yes.
            pair = sorted(
                self.filled, key=lambda level: (level.key in _TICKS, level.key not in _NO, level.key)
            )
            return Field(self.tally.name, YES_NO, tuple(level.shown for level in pair))
        ticks = bool(yes and not no and self.tally.missing.any())
        return Field(
            self.tally.name, YES_NO, (no[0] if no else "no", yes[0] if yes else "yes"), tick_box=ticks
        )

    def read(self, field: Field) -> Column:
        places = _places(field)
        values = np.full(len(self.keys), np.nan)
        if places:
            values[:] = self.keys.replace_strict(places, default=None, return_dtype=pl.Float64).to_numpy()
        if field.tick_box:
            values[self.tally.missing] = 0
        return self.tally.column(field, values)


def _answers_among(levels: list[Level]) -> set[str]:
    """Among words "None" is an answer; so is "NA" among codes such as "EU", and "-" beside "+"."""
    codes = all(level.shown.isalpha() and level.shown.isupper() for level in levels)
    regions = any(level.key in _REGIONS or (codes and len(level.key) == 2) for level in levels)
    signs = any(level.key == "+" for level in levels)
    words = any(not level.key.isdigit() for level in levels)
    return {key for key, kept in (("none", words), ("na", regions), ("-", signs)) if kept}


def _places(field: Field) -> dict[str, int]:
    """Each key's place among the levels. Any word for yes or no will do where the levels have both."""
    keys = level_keys(pl.Series(field.levels, dtype=pl.String)).to_list()
    places = {key: at for at, key in enumerate(keys)}
    no, yes = ([places[key] for key in keys if key in words] for words in (_NO, _YES))
    if field.kind == YES_NO:
        no, yes = [0], [1]
    if len(no) == len(yes) == 1:
        return dict.fromkeys(_NO, no[0]) | dict.fromkeys(_YES, yes[0]) | places
    return places
