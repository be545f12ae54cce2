"""The space that documents are grouped in: several views of them, weighted, joined and reduced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix, hstack

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.blocks import map_blocks
from gemsift.compute.dense import dense_product, principal_axes
from gemsift.compute.sparse import count_matrix, group_sums, sparse_product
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

Weigh = Callable[[csr_matrix, dict[str, Floats]], dict[str, float]]


@dataclass(frozen=True, eq=False)
class Features:
    """Documents as sparse `weights` of their terms and pairs, and as `vectors` of length 1 or 0."""

    weights: csr_matrix
    vectors: Floats

    def take(self, rows: Ints) -> "Features":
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
        placed = np.empty(raw.shape, np.float32)

        def fill(rows: slice) -> None:
            lengths = raw[rows].any(axis=1, keepdims=True) * np.float32(self.weight)
            placed[rows] = unit_rows(unit_rows(raw[rows]) - self.means[languages[rows]]) * lengths

        map_blocks(fill, len(raw), _BLOCK_ROWS)
        return placed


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
        languages = documents.terms.languages
        parts = [
            view.place(_raw(view.name, documents, weights, self.term_axes), languages) for view in self.views
        ]
        return self._finish(documents, weights, np.hstack(parts))

    def _finish(self, documents: Documents, weights: csr_matrix, joined: Floats) -> Features:
        pairs = self.pairs.weights(documents.terms) * np.float32(_PAIR_WEIGHT)
        return Features(hstack([weights, pairs], "csr"), unit_rows(dense_product(joined, self.axes)))


def learn_space(
    documents: Documents, rows: Ints, names: Sequence[str], weigh: Weigh, seed: int
) -> tuple[Space, Features]:
    """Learn a space of the named views from the given rows, and place all the documents in it.

    `weigh` is shown the rows' term weights and each view of them, and returns the views' weights.
    """
    if STATIC in names:
        preload()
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
    plain = [
        View(
            name,
            _means(name, raw[name][rows], languages[rows], documents.terms.language_count),
            1.0,
            probe_vector(name),
        )
        for name in names
    ]
    chosen = weigh(
        weights[trial], {view.name: view.place(raw[view.name][trial], languages[trial]) for view in plain}
    )
    views = tuple(replace(view, weight=chosen[view.name]) for view in plain)
    joined = np.hstack([view.place(raw[view.name], languages) for view in views])
    axes = principal_axes(joined[rows], min(_DIMENSIONS, len(rows)))[1]
    space = Space(vocabulary, learn_pairs(documents.terms, rows), term_axes, views, axes)
    return space, space._finish(documents, weights, joined)


def _means(view: str, raw: Floats, languages: Ints, count: int) -> Floats:
    """The caller's own vectors have one mean for all languages. An imagined zero row keeps a lone
    document from being centred away."""
    labels = np.zeros_like(languages) if view == GIVEN else languages
    means = group_sums(unit_rows(raw), labels, count) / (np.bincount(labels, minlength=count)[:, None] + 1)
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
