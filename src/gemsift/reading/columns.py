"""Decide what each column is for, and join the text."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import polars as pl

from gemsift.compute.spool import rewritten
from gemsift.errors import InputError
from gemsift.reading.fields import TEXT
from gemsift.reading.headers import is_blank
from gemsift.reading.kinds import checked_kind
from gemsift.reading.names import name_key
from gemsift.reading.text_column import detect_text, find_title
from gemsift.reading.wording import listed


@dataclass(frozen=True)
class Columns:
    """What each column of a table is for.

    Attributes:
        text: The columns whose text forms the groups.
        table: The other columns that may form them: those named or, with no text, all that are free.
        title: A column to show above a quoted document.
        id: The column that identifies a record.
        outcome: A column to describe the groups by, and `prior` a partly filled one of known groups.
        kinds: The kinds that the user set.
        roles: For every column, "text", "used", "described" or "ignored".
        notes: Sentences for the user about a text column that was detected.
    """

    text: tuple[str, ...]
    table: tuple[str, ...]
    title: str | None
    id: str | None
    outcome: str | None
    prior: str | None
    kinds: Mapping[str, str]
    roles: Mapping[str, str]
    notes: tuple[str, ...]


def choose_columns(
    table: pl.DataFrame,
    *,
    text: Sequence[str] = (),
    use: Sequence[str] = (),
    id: str | None = None,
    ignore: Sequence[str] = (),
    outcome: str | None = None,
    prior: str | None = None,
    kinds: Mapping[str, str] | None = None,
    need_text: bool = False,
) -> Columns:
    """Check the named columns against the table. With none named to group by, look for a column of prose,
    and failing that take all that are free, unless `need_text`."""
    given = {
        "--text": text,
        "--use": use,
        "--ignore": ignore,
        "--id": id,
        "--outcome": outcome,
        "--prior": prior,
    }
    named = {
        option: resolve_columns(table, () if names is None else names, option)
        for option, names in given.items()
    }
    _refuse_clashes(named)
    set_kinds = {
        resolve_columns(table, name, "--kind")[0]: checked_kind(kind) for name, kind in (kinds or {}).items()
    }
    chosen, used, ignored = named["--text"], named["--use"], (*named["--ignore"], *named["--id"])
    free = [
        column for column in table if column.name not in (*ignored, *named["--outcome"], *named["--prior"])
    ]
    notes: tuple[str, ...] = ()
    if not chosen and not used:
        prose = [column for column in free if set_kinds.get(column.name, TEXT) == TEXT]
        chosen, notes = detect_text(prose, table.columns, need_text)
        used = () if chosen else tuple(column.name for column in free)
    roles = {name: "ignored" if name in ignored else "described" for name in table.columns}
    roles |= dict.fromkeys(used, "used") | dict.fromkeys(chosen, "text")
    title = find_title([column for column in table if column.name not in named["--ignore"]], chosen)
    id, outcome, prior = (next(iter(named[option]), None) for option in ("--id", "--outcome", "--prior"))
    return Columns(chosen, used, title, id, outcome, prior, set_kinds, roles, notes)


def _refuse_clashes(named: Mapping[str, tuple[str, ...]]) -> None:
    """An id may also be the text, or be ignored."""
    for (option, names), (other, others) in combinations(named.items(), 2):
        both = [name for name in names if name in others]
        if both and (option, other) not in (("--text", "--id"), ("--ignore", "--id")):
            raise InputError(f"{listed(both)} is given to both {option} and {other}. Leave out one of them.")


def match_text_columns(table: pl.DataFrame, trained: Sequence[str], *, text: Sequence[str] = ()) -> Columns:
    """The text of new data: the columns named in `text`, else those of training, else a detected one."""
    if text:
        return choose_columns(table, text=text)
    present = [name for name in trained if find_column(table, name)]
    missing = [name for name in trained if name not in present]
    columns = choose_columns(table, text=present, need_text=True)
    if not missing or (not present and table.width == 1):
        return columns
    note = f"The model was trained on {listed(missing)}, which this input lacks; used {listed(columns.text)}."
    return replace(columns, notes=(note, *columns.notes))


def join_texts(table: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """Each row's text, "" where it has none. Several columns are joined by a blank line."""
    parts = pl.DataFrame([table[name].alias(str(at)) for at, name in enumerate(columns)])
    return rewritten(parts, _joined).to_series()


def _joined(parts: pl.DataFrame) -> pl.DataFrame:
    """Cells that need no change are shared with the table, not copied."""
    cells = [(part.fill_nan(None) if part.dtype.is_float() else part).cast(pl.String) for part in parts]
    if len(cells) == 1:
        texts = cells[0].set(blank, "") if (blank := is_blank(cells[0])).any() else cells[0]
    else:
        frame = pl.DataFrame([part.set(is_blank(part), None) for part in cells])
        joined = pl.concat_str(pl.all(), separator="\n\n", ignore_nulls=True)
        texts = frame.select(joined.fill_null("")).to_series()
    if texts.str.contains("[\r\0]").any():
        texts = texts.str.replace_all("\0", "", literal=True).str.replace_all("\r\n?", "\n")
    return texts.to_frame("text")


def find_column(table: pl.DataFrame, name: str) -> str | None:
    if name in table.columns:
        return name
    return next((column for column in table.columns if name_key(column) == name_key(name)), None)


def resolve_columns(table: pl.DataFrame, names: Sequence[str], option: str) -> tuple[str, ...]:
    found = []
    for name in [names] if isinstance(names, str) else map(str, names):
        column = find_column(table, name)
        if column is None:
            keys = {name_key(column): column for column in table.columns}
            close = difflib.get_close_matches(name_key(name), keys, n=1)
            guess = f' Did you mean "{keys[close[0]]}"?' if close else ""
            raise InputError(
                f'{option}: there is no column "{name}".{guess} The columns are {listed(table.columns)}.'
            )
        found.append(column)
    return tuple(dict.fromkeys(found))
