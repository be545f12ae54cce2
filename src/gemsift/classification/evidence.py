"""What led to each prediction: each feature's part in the log odds of the class against the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import identity

from gemsift.classification.learners import Linear
from gemsift.classification.predictor import Predictor
from gemsift.classification.views import (
    CELL_VIEWS,
    STATIC,
    TERMS,
    TRANSFORMER,
    VECTOR_LENGTHS,
    Tallies,
    Views,
    form_weights,
)
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.sparse import sparse_product
from gemsift.features.static import static_vectors
from gemsift.language.tokens import tokenize

TERM, COLUMN, OTHER = "term", "column", "other"


def evidence(predictor: Predictor, tallies: Tallies, texts: Sequence[str]) -> pl.DataFrame:
    """Rows of `place`, `label`, `kind`, `feature` and `weight`; none for a silent record."""
    case = _Case(predictor, tallies)
    biases = predictor.rule.biases
    parts = [case.whole(OTHER, "(baseline)", case.gaps(biases[None], case.rows, 0 * case.rows))]
    parts += [*case.terms(), *case.word_vectors(texts), *case.columns()]
    if TRANSFORMER in case.views:
        parts.append(case.whole(OTHER, "(encoder)", case.lead([TRANSFORMER], case.views)))
    found = pl.concat(parts).group_by(pl.exclude("weight")).agg(pl.sum("weight"))
    found = found.filter((pl.col("weight") != 0) & ~pl.lit(pl.Series(tallies.silent)).gather(pl.col("place")))
    return found.sort("place", -pl.col("weight"), "feature")


class _Case:
    """Some records, with the class of each."""

    def __init__(self, predictor: Predictor, tallies: Tallies) -> None:
        self.predictor, self.tallies, self.rows = predictor, tallies, np.arange(len(tallies.cells))
        self.weights = predictor.rule.weights
        self.views = predictor.weighing.views(tallies, self.rows, self.weights)
        self.labels = predictor.rule.scores(self.views).argmax(axis=1)

    def terms(self) -> Iterator[pl.DataFrame]:
        if (lexicon := self.predictor.reader.lexicon) is None or TERMS not in self.views:
            return
        entries = self.views[TERMS].tocoo()
        leads = entries.data * self.gaps(self.weights[TERMS], entries.row, entries.col)
        named = entries.col < lexicon.bounds[2]
        used, which = np.unique(entries.col[named], return_inverse=True)
        names = pl.Series([" ".join(lexicon.words(column)) for column in used.tolist()], dtype=pl.String)
        yield self._part(entries.row[named], TERM, names.gather(which), leads[named])
        yield self.whole(
            OTHER, "(runs of letters)", np.bincount(entries.row[~named], leads[~named], len(self.rows))
        )

    def word_vectors(self, texts: Sequence[str]) -> Iterator[pl.DataFrame]:
        """A text's static vector is a scaled sum of its words' less a mean, so its score divides too."""
        reader = self.predictor.reader
        if STATIC not in self.views or reader.analyzer is None or reader.lexicon is None:
            return
        terms = reader.analyzer.terms(tokenize(texts))
        uses = form_weights(terms)
        vectors = static_vectors(identity(len(terms.forms), np.float32, "csr"), terms.forms)
        centred = self.tallies.vectors[STATIC] - self.predictor.weighing.means[STATIC]
        lengths = np.linalg.norm(sparse_product(uses, vectors), axis=1) * np.linalg.norm(centred, axis=1)
        scales = VECTOR_LENGTHS[STATIC] / np.where(lengths > 0, lengths, np.inf)
        entries = uses.tocoo()
        leads = (
            entries.data
            * scales[entries.row]
            * self.gaps(vectors @ self.weights[STATIC], entries.row, entries.col)
        )
        names = pl.Series(reader.lexicon.spell(terms), dtype=pl.String)
        yield self._part(entries.row, TERM, names.gather(entries.col), leads)
        rest = self.lead([STATIC], self.views) - np.bincount(entries.row, leads, len(self.rows))
        yield self.whole(OTHER, "(baseline)", rest)

    def columns(self) -> Iterator[pl.DataFrame]:
        """A column's part is what would be lost if its cell were empty."""
        tabular, cells = [view for view in CELL_VIEWS if view in self.views], self.tallies.cells
        if not tabular:
            return
        rest = whole = self.lead(tabular, self.views)
        for at, field in enumerate(self.predictor.reader.fields):
            blanked = replace(self.tallies, cells=np.where(np.arange(cells.shape[1]) == at, np.nan, cells))
            own = whole - self.lead(tabular, self.predictor.weighing.views(blanked, self.rows, tabular))
            rest = rest - own
            yield self.whole(COLUMN, field.name, own)
        yield self.whole(OTHER, "(baseline)", rest)

    def lead(self, chosen: Sequence[str], views: Views) -> Floats:
        """(records,) what the chosen views add to the log odds."""
        rule = Linear({view: self.weights[view] for view in chosen}, np.zeros(len(self.predictor.priors)))
        return self.gaps(rule.scores(views), self.rows, self.rows)

    def whole(self, kind: str, feature: str, weights: Floats | Ints) -> pl.DataFrame:
        return self._part(self.rows, kind, pl.repeat(feature, len(self.rows), eager=True), weights)

    def gaps(self, scores: Floats, places: Ints, rows: Ints) -> Floats:
        """In these rows of scores, how far the class of each of these records leads the others' mean."""
        classes = scores.shape[1]
        return (scores[rows, self.labels[places]] - scores.mean(axis=1)[rows]) * (classes / (classes - 1))

    def _part(self, places: Ints, kind: str, features: pl.Series, weights: Floats | Ints) -> pl.DataFrame:
        numbers = {
            "place": places.astype(np.int64),
            "label": self.labels[places],
        }
        return pl.DataFrame(numbers).with_columns(
            kind=pl.lit(kind), feature=features, weight=weights.astype(np.float64)
        )
