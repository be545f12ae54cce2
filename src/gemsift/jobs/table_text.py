"""The text's part in grouping a table: a few numbers for each record, and words for each segment."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from gemsift.clustering.agreement import cross_table
from gemsift.clustering.methods import GRAPH
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.dense import principal_axes
from gemsift.compute.sparse import group_sums
from gemsift.describe.descriptions import describe_level
from gemsift.features.corpus import Corpus, gather_corpus
from gemsift.jobs.describing import namer_for
from gemsift.jobs.fitting import Fit, fit
from gemsift.jobs.request import Progress, Request
from gemsift.reading import join_texts
from gemsift.results.table_model import TextAxes

# With more axes, the text would outweigh a table of the usual width.
_MOST_AXES = 8
# A segment is named by its words too if its mean is this many standard deviations from everyone's.
_APART = 0.4


@dataclass(frozen=True, eq=False)
class TableText:
    """Each record's text, its distinct documents, their own groups, and the axes that part those."""

    texts: pl.Series
    corpus: Corpus
    fit: Fit
    axes: TextAxes

    def placed(self) -> tuple[Floats, Corpus]:
        """Each record's place on the axes, and the documents. The sample is not encoded again."""
        sample = self.axes.project(self.fit.vectors, self.fit.sample.reasons)
        return self.axes.place(self.corpus, sample), self.corpus

    def words(self, labels: Ints, places: Floats) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
        """Each segment's name and terms, from the records' labels and places; blank for ordinary text."""
        count, learned = int(labels.max()) + 1, self.fit.learned
        rows = np.flatnonzero((labels >= 0) & ~np.isnan(places[:, 0]))
        scores = (places[rows] - places[rows].mean(axis=0)) / np.maximum(places[rows].std(axis=0), 1e-9)
        means = (
            group_sums(scores, labels[rows], count)
            / np.maximum(np.bincount(labels[rows], minlength=count), 1)[:, None]
        )
        # A text that several segments share speaks for the one that has it most.
        owners = cross_table(self.corpus.places[rows], labels[rows], len(self.corpus.texts)).argmax(axis=1)
        present, compact = np.unique(owners[learned], return_inverse=True)
        spread = np.full(len(self.fit.vectors), -1)
        spread[learned] = compact
        described = describe_level(namer_for(self.fit), self.fit.vectors, spread, 1)
        apart = np.abs(means).max(axis=1) >= _APART
        found = {label: own for label, own in zip(present.tolist(), described, strict=True) if apart[label]}
        names = tuple(found[label].name if label in found else "" for label in range(count))
        return names, tuple(found[label].terms if label in found else () for label in range(count))


def learn_text(request: Request, progress: Progress) -> TableText:
    settings = replace(request.settings, k=None, method=GRAPH)
    texts = join_texts(request.records.table, request.columns.text)
    corpus = gather_corpus(texts, request.records.readable, request.vectors, settings.seed)
    fitted = fit(corpus, settings, progress)
    labels, vectors = fitted.partition.labels, fitted.vectors[fitted.learned]
    sizes = np.bincount(labels)[:, None]
    spreads = (group_sums(vectors - vectors.mean(axis=0), labels, len(sizes)) / np.sqrt(sizes)).astype(
        np.float32
    )
    axes = principal_axes(spreads, int(np.clip(len(sizes) - 1, 1, _MOST_AXES)))[1]
    return TableText(texts, corpus, fitted, TextAxes(fitted.sorter.preparation, fitted.sorter.space, axes))
