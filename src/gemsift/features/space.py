"""The space that documents are grouped in: several views of them, weighted, joined and reduced."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix, hstack

from gemsift.compute.arrays import Floats, Ints, squared_lengths, unit_rows
from gemsift.compute.blocks import map_blocks
from gemsift.compute.dense import gram_of, leading_axes
from gemsift.compute.sparse import count_matrix, indicator, sparse_product
from gemsift.errors import InputError
from gemsift.features.documents import Documents
from gemsift.features.encoded_blocks import transformer_vectors
from gemsift.features.encoders import STATIC
from gemsift.features.pairs import Pairs, learn_pairs
from gemsift.features.static import preload, static_vectors
from gemsift.features.svd import truncated_svd
from gemsift.features.transformer import load_transformer
from gemsift.features.vocabulary import Vocabulary, learn_vocabulary
from gemsift.features.weighting import tfidf

#: With STATIC, the views that have fixed names. Any other view is a transformer's name or folder.
LSI, GIVEN = "lsi", "given"
# LSI helps by merging terms, so it needs far fewer dimensions than there are documents.
_LSI_DIMENSIONS, _DOCUMENTS_A_DIMENSION = 200, 5
# Grouping needs the subspace only roughly.
_SVD_ROUNDS, _SVD_OVERSAMPLES = 2, 8
# Half as many dimensions cost 0.02 of AMI; more gain nothing.
_DIMENSIONS = 256
# "Where is my card" and "what is my card" differ only in function words, so these still count.
_FUNCTION_WORD_WEIGHT = 0.4
# Pairs count for less than terms, since they repeat the terms' evidence.
_PAIR_WEIGHT = 0.4
# Documents on which the views are compared.
_TRIAL_ROWS = 3000
_BLOCK_ROWS = 512

type Weigh = Callable[[csr_matrix, dict[str, Floats]], dict[str, float]]


@dataclass(frozen=True, eq=False)
class Features:
    """Documents as sparse `weights` of their terms and pairs, and as `vectors` of length 1 or 0."""

    weights: csr_matrix
    vectors: Floats

    def take(self, rows: Ints) -> Features:
        return Features(self.weights[rows], self.vectors[rows])


@dataclass(frozen=True, eq=False)
class View:
    """One way of seeing a document, and its weight in the whole.

    Attributes:
        means: (languages, dimensions) taken from each language's documents, or the gap between
            languages would dwarf the gaps between subjects.
        probe: A transformer's vector for one fixed sentence, which shows if the encoder has changed.
    """

    name: str
    means: Floats
    weight: float
    probe: Floats

    def place(self, raw: Floats, languages: Ints) -> Floats:
        """Centred rows of length `weight`. A document that this view cannot see stays at zero."""
        placed = unit_rows(raw).astype(np.float32, copy=False)
        seen = squared_lengths(placed) > 0
        placed -= self.means[languages]
        lengths = np.sqrt(squared_lengths(placed))
        placed *= (seen * np.float32(self.weight) / np.where(lengths > 0, lengths, 1))[:, None]
        return placed


@dataclass(frozen=True, eq=False)
class _Joined:
    """The views of some documents side by side, made a block at a time so that they stay in the cache."""

    views: tuple[View, ...]
    raw: dict[str, Floats]
    languages: Ints

    def block(self, rows: Ints | slice) -> Floats:
        return np.hstack([view.place(self.raw[view.name][rows], self.languages[rows]) for view in self.views])

    def gram(self, rows: Ints) -> Floats:
        return gram_of(lambda block: self.block(rows[block]), len(rows))

    def directions(self, axes: Floats) -> Floats:
        """Every document's unit vector on these axes."""
        vectors = np.empty((len(self.languages), axes.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            unit_rows(np.matmul(self.block(rows), axes, out=vectors[rows]), in_place=True)

        map_blocks(fill, len(vectors), _BLOCK_ROWS)
        return vectors


@dataclass(frozen=True, eq=False)
class Space:
    """Maps each document, on its own, to its `Features`.

    Attributes:
        term_axes: (stems, LSI dimensions) right singular vectors.
        axes: (all views' dimensions, dimensions) principal axes of the joined views.
    """

    vocabulary: Vocabulary
    pairs: Pairs
    term_axes: Floats
    views: tuple[View, ...]
    axes: Floats

    def features(self, documents: Documents) -> Features:
        for view in self.views:
            _check(view, documents)
        weights = self.vocabulary.weights(documents.terms)
        raw = {view.name: _raw(view.name, documents, weights, self.term_axes) for view in self.views}
        return self._finish(documents, weights, _Joined(self.views, raw, documents.terms.languages))

    def _finish(self, documents: Documents, weights: csr_matrix, joined: _Joined) -> Features:
        pairs = self.pairs.weights(documents.terms) * np.float32(_PAIR_WEIGHT)
        return Features(hstack([weights, pairs], "csr"), joined.directions(self.axes))


def preload_views(names: Iterable[str]) -> None:
    """Start to load what these views will need."""
    if STATIC in names:
        preload()


def learn_space(
    documents: Documents, rows: Ints, names: Sequence[str], weigh: Weigh, seed: int
) -> tuple[Space, Features]:
    """Learn a space of the named views from the given rows, and place all the documents in it.

    `weigh` is shown the rows' term weights and each view of them, and returns the views' weights.
    """
    preload_views(names)
    vocabulary = learn_vocabulary(documents.terms, rows)
    weights = vocabulary.weights(documents.terms)
    term_axes = np.zeros((weights.shape[1], 0), np.float32)
    if LSI in names:
        count = int(np.clip(len(rows) // _DOCUMENTS_A_DIMENSION, 10, _LSI_DIMENSIONS))
        term_axes = truncated_svd(
            weights[rows], count, rounds=_SVD_ROUNDS, oversamples=_SVD_OVERSAMPLES, seed=seed
        )[1]
    raw = {name: _raw(name, documents, weights, term_axes) for name in names}
    languages, trial = documents.terms.languages, rows[:_TRIAL_ROWS]
    plain = [View(name, _means(name, raw[name], rows, documents), 1.0, probe_vector(name)) for name in names]
    chosen = weigh(
        weights[trial], {view.name: view.place(raw[view.name][trial], languages[trial]) for view in plain}
    )
    views = tuple(replace(view, weight=chosen[view.name]) for view in plain)
    joined = _Joined(views, raw, languages)
    axes = leading_axes(joined.gram(rows), min(_DIMENSIONS, len(rows)))[1].astype(np.float32)
    space = Space(vocabulary, learn_pairs(documents.terms, rows), term_axes, views, axes)
    return space, space._finish(documents, weights, joined)


def _means(view: str, raw: Floats, rows: Ints, documents: Documents) -> Floats:
    """Of the unit vectors of these rows. The caller's own vectors have one mean for all languages.

    An imagined zero row keeps a lone document from being centred away.
    """
    labels, count = np.full(len(raw), -1), documents.terms.language_count
    labels[rows] = 0 if view == GIVEN else documents.terms.languages[rows]
    members, lengths = indicator(labels, count), np.sqrt(squared_lengths(raw))
    members.data = 1 / np.where(lengths > 0, lengths, 1)[members.indices]
    means = sparse_product(members, raw) / (np.diff(members.indptr)[:, None] + 1)
    return (means[[0] * count] if view == GIVEN else means).astype(np.float32)


def probe_vector(view: str) -> Floats:
    if view in (LSI, STATIC, GIVEN):
        return np.zeros(0, np.float32)
    return unit_rows(load_transformer(view)(["A short sentence shows which encoder this is."]))[0]


def _check(view: View, documents: Documents) -> None:
    """Refuse vectors of another kind than those that the space was learned from."""
    width = 0 if documents.vectors is None else documents.vectors.shape[1]
    if view.name == GIVEN and width != view.means.shape[1]:
        raise InputError(
            f"This model was fitted on your own vectors of {view.means.shape[1]} dimensions. "
            "In Python, pass vectors= of that kind for the new documents too."
        )
    if view.name != GIVEN and width:
        raise InputError("This model was not fitted on your own vectors. Leave out vectors=.")
    probe = probe_vector(view.name)
    if probe.shape != view.probe.shape or not np.allclose(probe, view.probe, atol=0.02):
        raise InputError(
            f"The encoder {view.name!r} has changed since this model was fitted. Restore it, or fit again."
        )


def _raw(view: str, documents: Documents, weights: csr_matrix, term_axes: Floats) -> Floats:
    if view == LSI:
        return sparse_product(weights, term_axes)
    if view == GIVEN:
        assert documents.vectors is not None
        return documents.vectors
    if view != STATIC:
        return transformer_vectors(view, documents.prose())
    terms = documents.terms
    counts = count_matrix(terms.form_ids, terms.tokens.offsets, np.arange(len(terms.forms)), len(terms.forms))
    strengths = np.where(terms.form_terms < 0, _FUNCTION_WORD_WEIGHT, 1).astype(np.float32)
    return static_vectors(tfidf(counts, strengths, unit=False), terms.forms)
