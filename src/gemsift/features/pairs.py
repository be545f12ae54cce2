"""Pairs of successive terms, which tell "card payment" from "payment card" and mend over-split Chinese."""

import zlib
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, places_in, ranges
from gemsift.compute.hashing import scramble
from gemsift.compute.sparse import count_matrix
from gemsift.features.vocabulary import commonest_columns
from gemsift.features.weighting import tfidf
from gemsift.language.terms import Terms

# A long document's words say enough without pairs, so only its first terms are paired.
_OPENING = 60


@dataclass(frozen=True, eq=False)
class Pairs:
    """The sorted hashes of the known pairs, and their idf."""

    hashes: Ints
    idf: Floats

    def weights(self, terms: Terms) -> csr_matrix:
        """(documents, pairs) log tf-idf rows of unit length."""
        hashes, ids, offsets = _pairs(terms)
        columns = places_in(self.hashes, hashes)
        return tfidf(count_matrix(ids, offsets, columns, len(self.hashes)), self.idf)


def learn_pairs(terms: Terms, rows: Ints) -> Pairs:
    """The pairs that link at least two of the given documents."""
    hashes, ids, offsets = _pairs(terms)
    kept, idf = commonest_columns(count_matrix(ids, offsets, np.arange(len(hashes)), len(hashes))[rows], 2)
    return Pairs(hashes[kept], idf)


def _pairs(terms: Terms) -> tuple[Ints, Ints, Ints]:
    """The sorted distinct hashes, each pair's place among them, and each document's first pair."""
    stems = terms.form_terms.take(terms.form_ids)
    places = np.flatnonzero(stems >= 0)
    firsts = np.searchsorted(places, terms.tokens.offsets)
    lefts, offsets = ranges(firsts[:-1], (np.diff(firsts) - 1).clip(0, _OPENING))
    codes = np.fromiter(map(zlib.crc32, terms.stem_lines.split(b"\n")), np.uint64)
    keys = scramble(codes[stems[places[lefts]]] << np.uint64(32) | codes[stems[places[lefts + 1]]])
    return *np.unique(keys, return_inverse=True), offsets
