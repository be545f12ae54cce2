"""The edits of a guide, as methods of a result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import polars as pl

from gemsift.errors import InputError
from gemsift.jobs.assign import Model
from gemsift.jobs.guiding.linking import Linked
from gemsift.reading.guide import ROW_FIELDS, Entry, Guide
from gemsift.reading.guide_file import entry_from
from gemsift.reading.names import name_key
from gemsift.reading.wording import excerpt, listed
from gemsift.results.grouping import Grouping
from gemsift.results.segments import Segmentation

#: A group's number, name or key.
type Which = int | str
#: Row numbers from 1 or, under `id`, ids. "12:2" is a sentence.
type Rows = int | str | Iterable[int | str]


class Corrections:
    """Each method returns a new result, and leaves this one as it is. Groups are numbered afresh by size."""

    model: Model
    grouping: Grouping | Segmentation
    again: Callable[[Linked], Any]

    @property
    def guide(self) -> Guide:
        """What guide.toml holds."""
        return self.grouping.review.guide

    def linked(self, guide: Guide | None = None) -> Linked:
        return Linked(guide or self.guide, (self.model.sorter, self.model.codebook))

    def rename(self, group: Which | Mapping[Which, str], name: str = "") -> Self:
        """Name a group, or several by a dict. Groups that get one name are merged."""
        names = group if isinstance(group, Mapping) else {group: name}
        if not all(str(own).strip() for own in names.values()):
            raise InputError("A group's name cannot be blank.")
        return self._with({self._find(which): {"name": own} for which, own in names.items()})

    def merge(self, group: Which, *others: Which, name: str | None = None) -> Self:
        """Join other groups to the first, which keeps its name unless given another."""
        if not others:
            raise InputError("merge needs at least two groups, as in result.merge(3, 7).")
        keys = [self.guide.groups[self._find(other)].key or str(other) for other in others]
        return self._with({self._find(group): {"merge": keys} | ({"name": name} if name else {})})

    def split(self, group: Which, parts: int = 2) -> Self:
        """Divide a group into so many parts or, with True, into its subgroups."""
        return self._with({self._find(group): {"split": parts if isinstance(parts, bool) else _plain(parts)}})

    def discard(self, *groups: Which) -> Self:
        """Set aside these groups' records, and any new ones like them."""
        return self._with({self._find(group): {"discard": True} for group in groups})

    def create(
        self, name: str, keywords: str | Iterable[str] = (), rows: Rows = (), strength: float = 1.0
    ) -> Self:
        """Make a group from keywords or example rows, which similar records follow; or add them to one."""
        at = self._place(name)
        known = Entry() if at is None else self.guide.groups[at]
        seeds = {"keywords": [*known.keywords, *_items(keywords)], "rows": [*known.rows, *_items(rows)]}
        fields = seeds | {"name": known.name or name, "strength": strength}
        return self._with({len(self.guide.groups) if at is None else at: fields}, _items(rows))

    def move(self, rows: Rows, group: Which) -> Self:
        """Put records in a group, with none following."""
        return self._add("move", {self._find(group): _items(rows)})

    def pin(self, rows: Rows) -> Self:
        """Quote these records first in their groups."""
        return self._add("pin", self._by_group(rows))

    def ban(self, rows: Rows) -> Self:
        """Never quote these records."""
        return self._add("ban", self._by_group(rows))

    def merge_values(self, column: str, values: str | Iterable[Any], into: str) -> Self:
        """Read several values of a column as one."""
        merged, olds = dict(self.guide.values.get(column, {})), _items(values)
        earlier = [old for new in (str(into), *olds) for old in merged.pop(new, ())]
        merged[str(into)] = tuple(dict.fromkeys([*earlier, *olds]))
        return self.again(self.linked(replace(self.guide, values={**self.guide.values, column: merged})))

    def add_stop_words(self, words: str | Iterable[str]) -> Self:
        """Keep words out of the terms, and out of the making and naming of any new group."""
        united = tuple(dict.fromkeys([*self.guide.stop_words, *_items(words)]))
        return self.again(self.linked(replace(self.guide, stop_words=united)))

    def _add(self, field: str, rows: Mapping[int, list[str]]) -> Self:
        changes = {at: {field: [*getattr(self.guide.groups[at], field), *own]} for at, own in rows.items()}
        taken = [row for own in rows.values() for row in own]
        return self._with(changes, taken, ("pin",) if field == "ban" else ROW_FIELDS[: 3 + (field == "pin")])

    def _with(
        self,
        changes: Mapping[int, Mapping[str, Any]],
        taken: Iterable[str] = (),
        fields: Iterable[str] = ROW_FIELDS[:3],
    ) -> Self:
        """Change some entries. What `fields` said of the `taken` rows elsewhere no longer holds."""
        tables: list[dict[str, Any]] = [*self.guide.as_table()["group"], {}]
        taken = set(taken)
        for at, table in enumerate(tables):
            table |= {name: [row for row in table.get(name, ()) if row not in taken] for name in fields}
            table.update(changes.get(at, {}))
        groups = tuple(
            entry_from(table) for at, table in enumerate(tables) if at in changes or table.get("name")
        )
        return self.again(self.linked(replace(self.guide, groups=groups)))

    def _place(self, word: str) -> int | None:
        places = {
            name_key(own): at
            for at, entry in enumerate(self.guide.groups)
            for own in (entry.name, entry.key)
            if own
        }
        return places.get(name_key(word))

    def _find(self, group: Which) -> int:
        names = [own.name for own in self.grouping.groups]
        if isinstance(group, Integral) and 1 <= group <= len(names):
            return int(group) - 1
        if isinstance(group, str) and (at := self._place(group)) is not None:
            return at
        raise InputError(
            f"There is no group {group!r}. Give a number up to {len(names)}, or one of {listed(names, 10)}."
        )

    def _by_group(self, rows: Rows) -> dict[int, list[str]]:
        table, ids = self.grouping.assignments, self.grouping.review.ids
        references = table["row"].cast(pl.String) if ids is None else ids.str.strip_chars()
        groups = dict(zip(references, table["group"], strict=True))
        if isinstance(self.grouping, Grouping) and self.grouping.sentences is not None:
            own = self.grouping.sentences.select("row", "sentence", "group").rows()
            groups = {f"{references[row - 1]}:{number}": group for row, number, group in own} | groups
        found: dict[int, list[str]] = {}
        for row in _items(rows):
            if not groups.get(row):
                raise InputError(
                    f"Row {excerpt(row)} is in no group, so it is never quoted. Move it to one first."
                )
            found.setdefault(groups[row] - 1, []).append(row)
        return found


def _plain(number: Any) -> Any:
    return int(number) if isinstance(number, Integral) else number


def _items(given: Any) -> list[str]:
    return [str(item).strip() for item in ([given] if isinstance(given, str | Integral) else given)]
