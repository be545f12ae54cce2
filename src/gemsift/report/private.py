"""A result without its records, for a report that will be shared."""

import re
from dataclasses import replace

from gemsift.reading.wording import counted
from gemsift.results.grouping import Group, Grouping
from gemsift.results.segments import Segmentation

# A note that names a row may quote its cell or its id.
_ABOUT_A_ROW = re.compile(r"\b(?:rows?|lines?) \d|passed over", re.IGNORECASE)


def without_records[Result: (Grouping, Segmentation)](result: Result) -> Result:
    """Take out what the cards and notes quote. The picture of co-clusters has a line for each document."""
    notes = [note for note in result.notes if not _ABOUT_A_ROW.search(note)]
    if withheld := len(result.notes) - len(notes):
        notes.append(
            f"{counted(withheld, 'note')} on single rows {'are' if withheld > 1 else 'is'} left out."
        )
    if isinstance(result, Segmentation):
        segments = tuple(replace(own, examples=(), borderline=None) for own in result.groups)
        return replace(result, portrait=replace(result.portrait, groups=segments), notes=tuple(notes))
    return replace(result, groups=tuple(map(_unquoted, result.groups)), notes=tuple(notes), matrix=None)


def _unquoted(group: Group) -> Group:
    parts = tuple(replace(part, examples=(), quotes=()) for part in group.subgroups)
    return replace(group, examples=(), quotes=(), summary=(), subgroups=parts)
