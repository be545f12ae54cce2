"""Records as matrices of features, in two stages: what is counted once, and what each fold learns anew."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.classification.cells import CellCoding, learn_cells
from gemsift.classification.lexicon import Lexicon, learn_lexicon
from gemsift.classification.term_weights import TermWeights, learn_term_weights, whole_weights
from gemsift.compute.arrays import Flags, Floats, Ints, unit_rows
from gemsift.compute.blocks import side_by_side
from gemsift.compute.sparse import count_matrix
from gemsift.features.encoded_blocks import transformer_vectors
from gemsift.features.static import static_vectors
from gemsift.features.weighting import tfidf
from gemsift.language.cleaning import strip_markup
from gemsift.language.detection import detect_languages
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize
from gemsift.reading.fields import Field

TERMS, STATIC, TRANSFORMER = "terms", "static", "transformer"
#: Each is the method of `CellCoding` that makes it.
NUMBERS, POWERS, LEVELS, BANDED, NEARNESS = CELL_VIEWS = ("numbers", "powers", "levels", "bands", "nearness")
#: Beside terms of length 1. Longer static vectors drown the terms; a transformer's deserve to.
VECTOR_LENGTHS = {STATIC: 0.7, TRANSFORMER: 1.4}
#: Records that are read and scored at a time.
BLOCK_ROWS = 20_000

type Views = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Tallies:
    """What each record holds, whatever the others do.

    Attributes:
        counts: (records, lexicon's columns), or None without text.
        vectors: Of unit length, by view.
        cells: (records, columns) as `Column.values`.
        worded: (records,) whether the text has a word.
    """

    counts: csr_matrix | None
    vectors: dict[str, Floats]
    cells: Floats
    worded: Flags

    @property
    def silent(self) -> Flags:
        """(records,) those with no word and no cell."""
        return ~self.worded & np.isnan(self.cells).all(axis=1)


@dataclass(frozen=True, eq=False)
class Reader:
    """Turns records into `Tallies`.

    Attributes:
        encoders: Each encoder's name, by its view.
    """

    analyzer: Analyzer | None
    lexicon: Lexicon | None
    encoders: dict[str, str]
    fields: tuple[Field, ...]

    def read(self, texts: Sequence[str], cells: Floats) -> Tallies:
        if self.analyzer is None or self.lexicon is None:
            return Tallies(None, {}, cells, np.zeros(len(cells), bool))
        terms, lexicon = self.analyzer.terms(tokenize(texts)), self.lexicon
        counts, vectors = side_by_side(lambda: lexicon.count(terms), lambda: _static(self.encoders, terms))
        return _tallies(counts, vectors, self.encoders, texts, terms, cells)


def learn_reader(
    texts: Sequence[str] | None,
    cells: Floats,
    fields: tuple[Field, ...],
    encoders: dict[str, str],
    language: str | None,
    stop_words: frozenset[str] | None,
    stemmer: str,
) -> tuple[Reader, Tallies]:
    """Function words are kept unless there are `stop_words`: "not" and "how" can decide a class."""
    if texts is None:
        reader = Reader(None, None, {}, fields)
        return reader, reader.read((), cells)
    tokens = tokenize(texts)
    analyzer = Analyzer(
        (language,) if language else detect_languages(tokens), stop_words or frozenset(), stemmer
    )
    terms = analyzer.terms(tokens)
    learned, vectors = side_by_side(lambda: learn_lexicon(terms), lambda: _static(encoders, terms))
    lexicon, counts = learned
    return Reader(analyzer, lexicon, encoders, fields), _tallies(
        counts, vectors, encoders, texts, terms, cells
    )


@dataclass(frozen=True, eq=False)
class Weighing:
    """All that the features take from the training rows.

    Attributes:
        means: Each encoder's mean vector, by view.
    """

    terms: TermWeights | None
    means: dict[str, Floats]
    cells: CellCoding | None

    def views(self, tallies: Tallies, rows: Ints, wanted: Collection[str]) -> Views:
        """The wanted matrices of these rows."""
        views: Views = {}
        if self.terms is not None and TERMS in wanted:
            views[TERMS] = self.terms.weigh(tallies.counts, rows)
        for view in (view for view in self.means if view in wanted):
            lengths = tallies.worded[rows, None] * np.float32(VECTOR_LENGTHS[view])
            views[view] = unit_rows(tallies.vectors[view][rows] - self.means[view]) * lengths
        cells = tallies.cells[rows]
        return views | {view: getattr(self.cells, view)(cells) for view in CELL_VIEWS if view in wanted}


def learn_weighing(reader: Reader, tallies: Tallies, rows: Ints, classes: int) -> Weighing:
    """From these rows alone."""
    worded = rows[tallies.worded[rows]]
    return Weighing(
        learn_term_weights(reader.lexicon, tallies.counts, rows, classes) if reader.lexicon else None,
        {view: own[worded].sum(axis=0) / max(len(worded), 1) for view, own in tallies.vectors.items()},
        learn_cells(reader.fields, tallies.cells[rows]) if reader.fields else None,
    )


def narrowed(reader: Reader, weighing: Weighing, wanted: Collection[str]) -> tuple[Reader, Weighing]:
    """A pair that gives the same wanted views, and neither counts nor encodes anything else."""
    encoders = {view: name for view, name in reader.encoders.items() if view in wanted}
    reader = replace(reader, encoders=encoders)
    weighing = replace(weighing, means={view: weighing.means[view] for view in encoders})
    if reader.lexicon is None or weighing.terms is None:
        return reader, weighing
    lexicon = reader.lexicon.keep(np.flatnonzero(weighing.terms.places >= 0))
    return replace(reader, lexicon=lexicon), replace(
        weighing, terms=whole_weights(lexicon, weighing.terms.idf)
    )


def form_weights(terms: Terms) -> csr_matrix:
    """(documents, forms) how much each word's static vector counts: 1 + ln count, or 0 for a stop word."""
    counts = count_matrix(terms.tokens.ids, terms.tokens.offsets, terms.word_forms, len(terms.forms))
    return tfidf(counts, (terms.form_terms >= 0).astype(np.float32), unit=False)


def _static(encoders: dict[str, str], terms: Terms) -> dict[str, Floats]:
    if STATIC not in encoders:
        return {}
    return {STATIC: unit_rows(static_vectors(form_weights(terms), terms.forms))}


def _tallies(
    counts: csr_matrix,
    vectors: dict[str, Floats],
    encoders: dict[str, str],
    texts: Sequence[str],
    terms: Terms,
    cells: Floats,
) -> Tallies:
    if TRANSFORMER in encoders:
        encoded = transformer_vectors(encoders[TRANSFORMER], texts, strip_markup)
        vectors = vectors | {TRANSFORMER: unit_rows(encoded)}
    return Tallies(counts, vectors, cells, terms.per_document(terms.form_terms >= 0) > 0)
