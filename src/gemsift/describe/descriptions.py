"""Describe one level of a grouping: its families, its groups or its subgroups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.centroids import centres
from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.describe.examples import typical_documents
from gemsift.describe.names import Embed, distinct_names, name_groups
from gemsift.describe.phrases import find_phrases
from gemsift.describe.terms import top_terms
from gemsift.describe.words import Words

_TERMS_SHOWN = 10
_FALLBACK_WORDS = 5


@dataclass(frozen=True)
class Description:
    """What is said of a group.

    Attributes:
        name_terms: The stems in its name.
        examples: Places among the documents, the medoid first.
    """

    name: str
    name_terms: frozenset[int]
    terms: tuple[str, ...]
    frequent_terms: tuple[str, ...]
    examples: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Describer:
    """Holds what all levels are described from: the documents' words and vectors, and their main language."""

    words: Words
    vectors: Floats
    embed: Embed
    language: str

    def describe(
        self, labels: Ints, examples: int, parents: Ints | None = None, above: Sequence[Description] = ()
    ) -> list[Description]:
        """Describe groups numbered from 0, each against those with the same parent.

        Documents labelled -1 take no part. `above` describes the parents, whose names are not reused.
        """
        count = int(labels.max()) + 1
        if not count:
            return []
        parents = np.zeros(count, np.int64) if parents is None else parents
        tops = top_terms(self.words.presence, labels, parents)
        directions = centres(self.vectors, labels, count)
        taken = [{parent.name_terms} for parent in above] or [set()]
        named = name_groups(
            self.words,
            find_phrases(self.words, labels, tops),
            directions,
            parents,
            self.embed,
            self.language,
            taken,
        )
        typical = [typical_documents(self.vectors, rows, examples) for rows in members_of(labels, count)]
        names = [name or self._opening(rows[0]) for (name, _), rows in zip(named, typical, strict=True)]
        for siblings in members_of(parents, len(taken)):
            for group, name in zip(
                siblings, distinct_names([names[group] for group in siblings]), strict=True
            ):
                names[group] = name
        return [
            Description(name, terms, self._spelt(top.distinguishing), self._spelt(top.frequent), tuple(rows))
            for name, (_, terms), top, rows in zip(names, named, tops, typical, strict=True)
        ]

    def _spelt(self, stems: Ints) -> tuple[str, ...]:
        return tuple(map(self.words.term, stems[:_TERMS_SHOWN].tolist()))

    def _opening(self, document: int) -> str:
        """A name for a group with no content words of its own, such as one of "thanks a lot"."""
        return self.words.terms.tokens.text(document, _FALLBACK_WORDS)
