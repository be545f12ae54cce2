"""Set a guided run beside the run that wrote the guide."""

from collections.abc import Iterator

import numpy as np

from gemsift.compute.arrays import Flags, Ints
from gemsift.features.units import Units
from gemsift.jobs.guiding.following import Following
from gemsift.reading.guide import Entry, Guide
from gemsift.reading.wording import counted, listed
from gemsift.results.model import Codebook
from gemsift.results.review import GroupChange

_ROW_EDITS = {
    "move": "Moved {} to",
    "pin": "Pinned {} as quotes of",
    "ban": "Banned {} as quotes of",
    "rows": "Gave {} as examples of",
}


def describe_edits(guide: Guide, before: Codebook, following: Following) -> Iterator[str]:
    """A sentence for each way in which the guide differs from the one that was written with its model."""
    stored = before.memory.guide
    for at, entry in enumerate(following.plan.entries):
        sources = [stored.groups[label] for label in np.flatnonzero(following.plan.inherited == at)]
        yield from _group_edits(entry, sources, int((following.origins == at).sum()))
    if words := [word for word in guide.stop_words if word not in stored.stop_words]:
        yield f"Ignored the words {listed(words, 10)}."
    for column, merges in guide.values.items():
        for new, olds in merges.items():
            if stored.values.get(column, {}).get(new) != olds:
                yield f'Merged {listed(olds, 5)} into "{new}" in "{column}".'


def _group_edits(entry: Entry, sources: list[Entry], parts: int) -> Iterator[str]:
    name = f'"{entry.name}"'
    if not (sources or parts):
        return
    if not sources:
        yield f"Created {name}."
    elif len(sources) > 1:
        yield f"Merged {listed([own.name for own in sources], 5)} into {name}."
    elif sources and sources[0].name != entry.name:
        yield f'Renamed "{sources[0].name}" to {name}.'
    if parts > 1:
        yield f"Split {name} into {parts} groups."
    if entry.discard != all(own.discard for own in sources or [Entry()]):
        yield f"Discarded {name}." if entry.discard else f"Brought back {name}."
    if parts and (words := _added(entry, sources, "keywords")):
        yield f"Gave {name} the keywords {listed(words, 10)}."
    for field, wording in _ROW_EDITS.items():
        if rows := _added(entry, sources, field):
            yield f"{wording.format(counted(len(rows), 'row'))} {name}."


def _added(entry: Entry, sources: list[Entry], field: str) -> list[str]:
    known = {item for source in sources for item in getattr(source, field)}
    return [item for item in getattr(entry, field) if item not in known]


def group_changes(
    before: Codebook, codebook: Codebook, following: Following, units: Units, labels: Ints, new: Flags
) -> tuple[GroupChange, ...]:
    """`labels` are the units', and `new` flags the records that the earlier file lacked."""
    assert following.earlier is not None
    inherited, count, places = following.plan.inherited, len(codebook.numbers), len(following.plan.entries)
    start, now = inherited[following.earlier.labels], np.append(following.origins, -1)[labels]
    moved = (start != now) | (now < 0)
    fresh = units.sizes(np.where(new[units.owners], labels, -1), count)
    gained, lost = (
        units.sizes(np.where(moved, labels, -1), count),
        units.sizes(np.where(moved, start, -1), places),
    )
    changes = []
    for label in np.argsort(codebook.numbers)[count - len(codebook.names) :].tolist():
        at, number = int(following.origins[label]), int(codebook.numbers[label])
        sources = np.flatnonzero(inherited[:-1] == at).tolist()
        whole = sources and not following.parts[label]
        changes.append(
            GroupChange(
                group=number,
                name=codebook.names[number - 1],
                former=tuple(before.memory.guide.groups[source].name for source in sources),
                before=sum(before.memory.sizes[source] for source in sources) if whole else None,
                size=codebook.memory.sizes[label],
                new=int(fresh[label]),
                gained=int(gained[label]),
                lost=int(lost[at]) if whole else 0,
            )
        )
    return tuple(changes)
