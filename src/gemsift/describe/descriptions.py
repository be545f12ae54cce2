"""Describe one level of a grouping: its families, its groups or its subgroups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.centroids import centres
from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.describe.examples import typical_documents
from gemsift.describe.names import Namer, distinct_names
from gemsift.describe.terms import top_terms

_TERMS_SHOWN = 10
# A group with no content words of its own, such as one of "thanks a lot", is named by its medoid's opening.
_OPENING_WORDS = 5


@dataclass(frozen=True)
class Description:
    """What is said of a group.

    Attributes:
        name_stems: The stems in its name.
        examples: Places among the documents, the medoid first.
    """

    name: str
    name_stems: frozenset[int]
    terms: tuple[str, ...]
    frequent_terms: tuple[str, ...]
    examples: tuple[int, ...]


def describe_level(
    namer: Namer,
    vectors: Floats,
    labels: Ints,
    examples: int,
    parents: Ints | None = None,
    above: Sequence[Description] = (),
) -> list[Description]:
    """Describe groups numbered from 0, each against those with the same parent.

    Documents labelled -1 take no part. `above` describes the parents, whose names are not reused.
    """
    count, words = int(labels.max()) + 1, namer.words
    if not count:
        return []
    parents = np.zeros(count, np.int64) if parents is None else parents
    tops = top_terms(words.presence, labels, parents)
    taken = [{parent.name_stems} for parent in above] or [set()]
    named = namer.name(labels, tops, centres(vectors, labels, count), parents, taken)
    members = members_of(labels, count)
    typical = [typical_documents(vectors, rows[namer.quotable[rows]], examples) for rows in members]
    names = [
        name.text or words.terms.tokens.text([*rows, *own[:1], 0][0], _OPENING_WORDS)
        for name, rows, own in zip(named, typical, members, strict=True)
    ]
    for siblings in members_of(parents, len(taken)):
        for group, text in zip(siblings, distinct_names([names[group] for group in siblings]), strict=True):
            names[group] = text

    def spelt(stems: Ints) -> tuple[str, ...]:
        return tuple(map(words.term, stems[:_TERMS_SHOWN].tolist()))

    return [
        Description(text, name.stems, spelt(top.distinguishing), spelt(top.frequent), tuple(rows))
        for text, name, top, rows in zip(names, named, tops, typical, strict=True)
    ]
