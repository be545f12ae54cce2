"""From documents to the summary and the key phrases of each set of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints, offsets_of
from gemsift.describe.key_phrases import phrases_of
from gemsift.describe.passages import Passages, places_within
from gemsift.describe.summaries import Length, choose_sentences
from gemsift.language.sentences import split_sentences
from gemsift.language.terms import Analyzer

# Characters analysed at once. That bounds the memory, and is plenty to tell rare words from common ones.
_BATCH = 20_000_000


@dataclass(frozen=True, eq=False)
class Abstracts:
    """The summaries and key phrases of some units.

    Attributes:
        sentences: The `unit`, `document`, `start`, `end` and `text` of each chosen sentence. Those of a
            unit of one document are in reading order, and those of any other the best first.
        phrases: Each unit's key phrases.
    """

    sentences: pl.DataFrame
    phrases: list[list[str]]


def abstract(
    texts: Sequence[str], units: Ints, length: Length, phrases: int, analyzer: Analyzer | None = None
) -> Abstracts:
    """Summarise the texts of each unit. There must be a text, and `units` must rise from 0 without a gap."""
    firsts = offsets_of(np.bincount(units))
    characters = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))[firsts]
    # Equal batches, so that none is too small to judge words by.
    marks = np.linspace(0, characters[-1], characters[-1] // _BATCH + 2)[:-1]
    tables, found = [], []
    for start, end in pairwise(np.unique([*np.searchsorted(characters, marks), len(firsts) - 1]).tolist()):
        own = slice(firsts[start], firsts[end])
        batch = _batch(texts[own], units[own] - start, length, phrases, analyzer)
        tables.append(batch.sentences.with_columns(pl.col("unit") + start, pl.col("document") + own.start))
        found += batch.phrases
    return Abstracts(pl.concat(tables), found)


def _batch(
    texts: Sequence[str], units: Ints, length: Length, phrases: int, analyzer: Analyzer | None
) -> Abstracts:
    split = split_sentences(texts)
    sentences = Passages.of(split.texts, units[split.owners], int(units[-1]) + 1, analyzer)
    positions = places_within(split.owners)
    chosen = choose_sentences(sentences, positions, length)
    alone = (np.bincount(units) == 1)[sentences.units[chosen]]
    chosen[alone] = np.sort(chosen[alone])
    table = pl.DataFrame(
        {
            "unit": sentences.units[chosen],
            "document": split.owners[chosen],
            "start": split.starts[chosen],
            "end": split.ends[chosen],
            "text": pl.Series([split.texts[at] for at in chosen.tolist()], dtype=pl.String),
        }
    )
    offsets = sentences.words.terms.tokens.offsets[:-1]
    return Abstracts(
        table, phrases_of(sentences, phrases, offsets - offsets[np.arange(len(split)) - positions])
    )
