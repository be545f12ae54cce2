"""The analyst's codebook: what the groups are called, and how they should change. See docs/guide.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from gemsift.errors import InputError

DOCUMENT, SENTENCE = "document", "sentence"
#: The fields of an entry that refer to records.
ROW_FIELDS = ("rows", "move", "pin", "ban")


def unit_named(given: Any) -> str | None:
    """DOCUMENT or SENTENCE, from either in any case or in the plural."""
    unit = str(given).strip().lower().removesuffix("s")
    return unit if unit in (DOCUMENT, SENTENCE) else None


@dataclass(frozen=True)
class Entry:
    """One `[[group]]` table. A record is given by its id or row number, and a sentence as "12:2".

    Attributes:
        key: Identifies a group of the linked model. An entry with no key, and a new name, makes a group.
        rows: Examples, which similar records follow, as they do `keywords`. `strength` says how far.
        move: Records that go to this group, with none following.
        pin: Records to quote first, and `ban` those never to quote.
        merge: Keys or names of the groups that join this one.
        split: The number of parts, or True for the group's subgroups.
        places: Where the table and each of its fields stand in a file, for messages.
    """

    key: str = ""
    name: str = ""
    keywords: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    strength: float = 1.0
    move: tuple[str, ...] = ()
    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    merge: tuple[str, ...] = ()
    split: int = 0
    discard: bool = False
    places: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def seeds(self) -> tuple[Any, ...]:
        return self.keywords, self.rows, self.strength

    def said(self, name: str, sentence: str) -> str:
        """A sentence about one of the fields, after its place in the file."""
        return _placed(self.places, name, sentence)

    def mistake(self, name: str, sentence: str) -> InputError:
        return InputError(self.said(name, sentence))


@dataclass(frozen=True)
class Guide:
    """A whole codebook.

    Attributes:
        model: The file of the model whose groups these are, and `model_id` that model's id.
        where: With `unit`, as the options of those names, which override them.
        id: The column whose ids the entries use; "" for row numbers; None to follow --id.
        stop_words: Words that make and name no group, and `keep_words` those that must not be taken
            for the subject's name.
        values: For a column, each new value and the values that it replaces.
    """

    model: str = ""
    model_id: str = ""
    where: str = ""
    unit: str = ""
    id: str | None = None
    stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    values: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    groups: tuple[Entry, ...] = ()
    places: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def said(self, name: str, sentence: str) -> str:
        return _placed(self.places, name, sentence)

    def mistake(self, name: str, sentence: str) -> InputError:
        return InputError(self.said(name, sentence))

    def as_table(self) -> dict[str, Any]:
        """What its file holds, for TOML or JSON: the fields that are not at their defaults."""
        return _changed(self, Guide()) | {"group": [_changed(entry, Entry()) for entry in self.groups]}


def _changed(record: Guide | Entry, plain: Guide | Entry) -> dict[str, Any]:
    names = [own.name for own in fields(record) if own.name not in ("places", "groups")]
    return {name: getattr(record, name) for name in names if getattr(record, name) != getattr(plain, name)}


def _placed(places: Mapping[str, str], name: str, sentence: str) -> str:
    place = places.get(name) or places.get("")
    return f"{place}: {sentence}" if place else sentence[0].upper() + sentence[1:]
