"""Extractive summaries: the few sentences that between them cover the most of what a unit keeps saying.

A unit's concepts are its terms and its pairs of neighbouring words, weighted by its use of them against
the other units'. Sentences are taken greedily by the weight that they newly cover, for their length. That
is budgeted maximum coverage: a sentence that repeats an earlier one gains little, and no two sentences are
ever compared.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_items
from gemsift.compute.hashing import scramble
from gemsift.describe.passages import Block, Passages
from gemsift.describe.words import CONTENT
from gemsift.language.scanner import GAP_BREAK

# A document's first sentence counts this much more than a late one, and its nth 1/n of that.
_LEAD = 3.0
# A pair of words gets this share of the weight of its terms.
_PAIR = 0.5
# What a sentence costs beside its words. Without it, fragments of two words would win.
_OVERHEAD = 20
# Added to a term's share of the other units' sentences, so that being absent from them is not enough.
_FLOOR = 0.01
# A covered concept keeps this share of its weight, which holds the later sentences to the subject.
_REMAINS = 0.1
# A sentence with fewer words than this is a heading or an exclamation, and counts for less.
_SHORT = 5
# A sentence is a repetition unless this share of its terms is new to the summary.
_LEAST_NEW = 0.4
# Sentences that open with one of these lean on the sentence before, which the summary may not have.
_DANGLING = frozenset(
    """he she they his her their but and however also so yet then meanwhile therefore otherwise plus
    er aber doch dabei zudem außerdem mais cependant pero además""".split()  # noqa: SIM905
)
_DANGLES = 0.7
# Signs of code, tables, addresses and rules. Each weighs against a sentence as much as this many words.
_SYMBOL, _SYMBOL_COST = r"[=|/\\_{}\[\]<>@#*^~]|---", 4


@dataclass(frozen=True)
class Length:
    """The most sentences and the most words that a summary may have. It always gets one sentence."""

    sentences: int
    words: int | None = None


@dataclass(frozen=True, eq=False)
class _Concepts:
    """What the sentences of a block say. No two units share a concept.

    Attributes:
        held: (sentences, concepts) ones where a sentence holds a concept.
        terms: (concepts,) 1 for a term and 0 for a pair of words.
    """

    held: csr_matrix
    weights: Floats
    terms: Floats


def choose_sentences(
    sentences: Passages, positions: Ints, length: Length, barred: Flags | None = None
) -> Ints:
    """The sentences of each unit's summary, unit after unit, and the best first within each.

    Args:
        positions: (sentences,) each sentence's place in its document.
        barred: (sentences,) those that count towards the weights, but may not be chosen.
    """
    terms = sentences.words.terms
    merits = _fitness(sentences) / (sentences.lengths + _OVERHEAD)
    # Signatures and pasted sentences count once in a unit, however often they come.
    prints = terms.per_document(terms.form_hashes) + scramble(sentences.units.astype(np.uint64))
    distinct = np.zeros(len(prints), bool)
    distinct[np.unique(prints, return_index=True)[1]] = True
    counts = distinct * (1 + _LEAD / (1 + positions))
    free = distinct & (sentences.lengths > 0) & (True if barred is None else ~barred)

    def choose(block: Block) -> Ints:
        own = block.passages
        concepts = _concepts(sentences, block, counts[own])
        return own.start + _cover(
            concepts, block.owners, merits[own], sentences.lengths[own], free[own], length
        )

    return np.concatenate([np.zeros(0, np.int64), *map_items(choose, sentences.blocks())])


def _fitness(sentences: Passages) -> Floats:
    """(sentences,) from 0 to 1, how well each would read by itself."""
    terms, lengths = sentences.words.terms, sentences.lengths
    dangling = np.array([form in _DANGLING for form in terms.forms] + [False])
    openers = np.append(terms.form_ids, -1)[terms.tokens.offsets[:-1]]
    symbols = pl.Series(sentences.texts, dtype=pl.String).str.count_matches(_SYMBOL).to_numpy()
    prose = lengths / np.maximum(lengths + _SYMBOL_COST * symbols.astype(float), 1)
    return np.where(dangling[openers], _DANGLES, 1) * prose * np.minimum(lengths / _SHORT, 1) ** 2


def _concepts(sentences: Passages, block: Block, counts: Floats) -> _Concepts:
    terms = sentences.words.terms
    forms = terms.form_ids[block.tokens]
    stems, content = terms.form_terms[forms], sentences.words.kinds[forms] == CONTENT
    units = block.owners[block.holders]
    singles = np.flatnonzero(content)
    joined = terms.tokens.gaps[block.tokens][1:] != GAP_BREAK
    pairs = np.flatnonzero(joined & (content[:-1] | content[1:]))
    marks = np.where(content, stems, -1 - forms).astype(np.uint64)
    keys = scramble(scramble(units.astype(np.uint64)) + marks)
    distinct, concepts = np.unique(
        np.append(keys[singles], scramble(keys[pairs] + marks[pairs + 1])), return_inverse=True
    )
    holders = block.holders[np.append(singles, pairs)]
    held = csr_matrix((np.ones(len(holders)), (holders, concepts)), (len(counts), len(distinct)))
    held.data[:] = 1

    own, stress = concepts[: len(singles)], np.zeros(len(forms))
    sizes = np.bincount(block.owners)[units[singles]]
    stress[singles] = _contrast(sentences, stems[singles], np.bincount(held.indices)[own], sizes)
    factors, is_term = np.zeros(len(distinct)), np.zeros(len(distinct))
    factors[concepts] = np.append(stress[singles], _PAIR * (stress[pairs] + stress[pairs + 1]))
    is_term[own] = 1
    return _Concepts(held, factors * (counts @ held), is_term)


def _contrast(sentences: Passages, stems: Ints, held: Ints, sizes: Ints) -> Floats:
    """How far terms set their units apart, given that `held` of a unit's `sizes` sentences hold each."""
    outside = (sentences.frequencies[stems] - held) / np.maximum(len(sentences.units) - sizes, 1)
    return np.log1p(held / sizes / (outside + _FLOOR))


def _cover(
    concepts: _Concepts, units: Ints, merits: Floats, lengths: Ints, free: Flags, length: Length
) -> Ints:
    """Each round gives every unit its next sentence. Sentences that can no longer be chosen drop out."""
    rows = np.flatnonzero(free)
    if not len(rows):
        return rows
    held, sizes = concepts.held[rows], concepts.held @ concepts.terms
    weights, unsaid = concepts.weights.copy(), concepts.terms.copy()
    room = np.full(units[-1] + 1, length.words or lengths.sum())
    chosen: list[Ints] = []
    while len(rows) and len(chosen) < length.sentences:
        # Single precision makes ties of sums that differ only by their order, and a tie goes to the earlier.
        gains = ((held @ weights + 1e-6) * merits[rows]).astype(np.float32)
        best = _best_of_each(units[rows], np.where(lengths[rows] <= room[units[rows]], gains, -1 / gains))
        chosen.append(rows[best])
        covered = held[best].indices
        weights[covered] *= _REMAINS
        unsaid[covered] = 0
        room[units[rows[best]]] -= lengths[rows[best]]
        new = held @ unsaid
        kept = (new >= np.maximum(_LEAST_NEW * sizes[rows], 1)) & (lengths[rows] <= room[units[rows]])
        rows, held = rows[kept], held[kept]
    found = np.concatenate(chosen)
    return found[np.argsort(units[found], kind="stable")]


def _best_of_each(units: Ints, scores: Floats) -> Ints:
    """The first place of the highest score in each run of equal units."""
    new = np.append(True, units[1:] != units[:-1])
    runs = np.cumsum(new) - 1
    leaders = np.flatnonzero(scores == np.maximum.reduceat(scores, np.flatnonzero(new))[runs])
    return leaders[np.diff(runs[leaders], prepend=-1) > 0]
