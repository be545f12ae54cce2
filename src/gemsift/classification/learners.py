"""The models that compete. Each is linear in some views, so any weighted sum of them is one such model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack, issparse

from gemsift.classification import bayes
from gemsift.classification.bayes_numbers import gaussians
from gemsift.classification.cells import slot_bounds
from gemsift.classification.svm import Rows, fit_svm
from gemsift.classification.views import LEVELS, POWERS, TERMS, Views, Weighing
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.cuts import added, csr_of
from gemsift.compute.dense import gram
from gemsift.compute.jit import kernel
from gemsift.compute.shelf import Shelf
from gemsift.compute.sparse import any_product, group_sums, sparse_product

# In standard units. Keeps a class's log density within what float32 can add up.
_LEAST_VARIANCE = 1e-3
_DENSE_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Linear:
    """(features, classes) weights by view, and (classes,) biases."""

    weights: dict[str, Floats]
    biases: Floats

    def scores(self, views: Views, *, exact: bool = True) -> Floats:
        """(rows, classes). Unless `exact`, their last digits may depend on the other rows."""
        scores = np.tile(self.biases.astype(np.float32), (next(iter(views.values())).shape[0], 1))
        for view, weights in self.weights.items():
            if exact and not issparse(views[view]):
                scores += sparse_product(_as_sparse(views[view]), weights)
            else:
                scores += any_product(views[view], weights)
        return scores


def weighted_sum(models: Sequence[Linear], shares: Floats, biases: Floats) -> Linear:
    weights: dict[str, Floats] = {}
    for model, share in zip(models, shares, strict=True):
        biases = biases + share * model.biases
        for view, own in model.weights.items():
            # Adding one number to every class changes nothing, and small weights lose less to rounding.
            weights[view] = weights.get(view, 0) + np.float32(share) * (own - own.mean(axis=1, keepdims=True))
    return Linear(weights, biases - biases.mean())


class Lesson:
    """Training rows in blocks, with the sums by class that several learners share."""

    def __init__(self, blocks: Sequence[tuple[Views, Ints]], classes: int, weighing: Weighing) -> None:
        self.blocks, self.classes, self.weighing = blocks, classes, weighing
        self.sizes = sum((bayes.class_sizes(labels, classes) for _, labels in blocks), np.zeros(classes))
        self._sums: dict[str, Floats] = {}

    def sums(self, view: str) -> Floats:
        """(classes, features)"""
        if view not in self._sums:
            parts = (self._block_sums(views[view], labels) for views, labels in self.blocks)
            self._sums[view] = added(parts)
        return self._sums[view]

    def summed(self) -> Lesson:
        """The sums of every view, without the rows."""
        views, labels = self.blocks[0]
        bare = Lesson(
            [({view: own[:0].copy() for view, own in views.items()}, labels[:0])], self.classes, self.weighing
        )
        bare.sizes, bare._sums = self.sizes, {view: self.sums(view) for view in views}
        return bare

    def absorb(self, other: Lesson) -> Lesson:
        """Add the sums of another `summed` lesson to this one's."""
        self.sizes = self.sizes + other.sizes
        for view, own in self._sums.items():
            own += other._sums[view]
        return self

    def width(self, view: str) -> int:
        return int(self.blocks[0][0][view].shape[1])

    def spoken(self) -> Floats:
        """The sums of the terms and their pairs. Runs of letters would count each word ten times over."""
        assert self.weighing.terms is not None
        return self.sums(TERMS)[:, : self.weighing.terms.bounds[2]]

    def _block_sums(self, rows: Any, labels: Ints) -> Floats:
        if issparse(rows):
            return bayes.word_sums(rows, labels, self.classes)
        return group_sums(rows.astype(np.float64), labels, self.classes)


def word_bayes(lesson: Lesson, model: str, alpha: float) -> Linear:
    """Naive Bayes on tf-idf weights in place of counts (Rennie et al., 2003), less the prior."""
    weights = np.zeros((lesson.width(TERMS), lesson.classes), np.float32)
    sums = lesson.spoken()
    weights[: sums.shape[1]] = bayes.word_weights(model, sums, lesson.sizes, alpha)[0]
    return Linear({TERMS: weights}, np.zeros(lesson.classes))


def cell_bayes(lesson: Lesson) -> Linear:
    """Naive Bayes with a Gaussian for each number and counts for each level, less the prior."""
    coding, sums = lesson.weighing.cells, lesson.sums(LEVELS)
    assert coding is not None
    levels, bounds = np.zeros(sums.T.shape, np.float32), slot_bounds(coding.fields)
    for start, end in zip(bounds, bounds[1:] - 1, strict=False):
        own = coding.slots[start:end][coding.slots[start:end] >= 0]
        levels[own] = bayes.level_weights(sums[:, own], 1.0)[:-1]
    powers = lesson.sums(POWERS).reshape(lesson.classes, 3, -1).transpose(0, 2, 1)
    bells = gaussians(powers, np.zeros(powers.shape[1]))
    means, variances = bells.means, np.maximum(bells.variances, _LEAST_VARIANCE)
    logs = np.vstack([-0.5 * (means**2 / variances + np.log(variances)), means / variances, -0.5 / variances])
    return Linear({LEVELS: levels, POWERS: np.nan_to_num(logs).astype(np.float32)}, np.zeros(lesson.classes))


def word_centroid(lesson: Lesson) -> Linear:
    """The cosine with each class's mean (Rocchio, 1971)."""
    weights = np.zeros((lesson.width(TERMS), lesson.classes), np.float32)
    weights[: lesson.spoken().shape[1]] = unit_rows(lesson.spoken()).T
    return Linear({TERMS: weights}, np.zeros(lesson.classes))


def discriminant(lesson: Lesson, views: Sequence[str], shrinkage: float) -> Linear:
    """The nearest class mean, by the covariance within classes plus `shrinkage` times its mean variance.

    That is Fisher's discriminant. With infinite shrinkage it is the nearest centroid by plain distance.
    """
    sums = np.hstack([lesson.sums(view) for view in views])
    means = sums / np.maximum(lesson.sizes, 1)[:, None]
    weights = means.T
    if np.isfinite(shrinkage) and len(weights):
        total = sum(map(gram, _dense_rows(lesson, views)), np.zeros((len(weights), len(weights))))
        within = (total - sums.T @ means) / lesson.sizes.sum()
        # The second term is for classes with no spread at all.
        usual = (np.trace(within) + 1e-4 * np.trace(total) / lesson.sizes.sum()) / len(within) or 1.0
        weights = np.linalg.solve(within + shrinkage * usual * np.eye(len(within)), weights)
    return Linear(_by_view(lesson, views, weights), -0.5 * (means * weights.T).sum(axis=1))


def linear_svm(lesson: Lesson, scales: Mapping[str, float], cost: float, *, telling: bool = False) -> Linear:
    """A support vector machine over views, each times its scale.

    With `telling`, a term is first scaled by how far Naive Bayes finds it to favour a class, after Wang and
    Manning (2012).
    """
    first = lesson.blocks[0][0]
    sparse, dense = ([view for view in scales if issparse(first[view]) == kind] for kind in (True, False))
    factors: dict[str, Any] = dict(scales) | ({TERMS: _tellingness(lesson)} if telling else {})

    def rows_of(block: tuple[Views, Ints]) -> Rows:
        views, labels = block
        return Rows(
            _joined([_scaled(views[view], factors[view]) for view in sparse], csr_matrix((len(labels), 0))),
            _joined([_scaled(views[view], factors[view]) for view in dense], np.zeros((len(labels), 0))),
            labels,
        )

    blocks = (
        lesson.blocks.seen_as(rows_of)
        if isinstance(lesson.blocks, Shelf)
        else list(map(rows_of, lesson.blocks))
    )
    weights, biases = fit_svm(blocks, lesson.classes, cost)
    by_view = _by_view(lesson, [*sparse, *dense], weights)
    for view, own in by_view.items():
        own *= np.reshape(factors[view], (-1, 1)).astype(np.float32)
    return Linear(by_view, biases)


def _tellingness(lesson: Lesson) -> Floats:
    """(terms,) the root of the largest log ratio between a term's share in a class and in the others."""
    sums = lesson.sums(TERMS).astype(np.float32)
    totals, uses = sums.sum(axis=1, keepdims=True), sums.sum(axis=0)
    shares = (totals + 1) / (totals + 1).sum()
    # As if each term had been seen a little more, spread over the classes by their size.
    ratios = (sums + shares) * (1 - shares) / ((uses - sums + 1 - shares) * shares)
    factors = np.sqrt(np.log(ratios.max(axis=0).clip(1)))
    return factors / (np.sqrt((factors**2 * uses).sum() / max(uses.sum(), 1e-9)) or np.float32(1))


def _scaled(rows: Any, factor: Any) -> Any:
    if np.ndim(factor):
        data = np.empty(len(rows.data), np.result_type(rows.data, factor))
        _scale_values(rows.data, rows.indices, factor, data)
        return csr_of(data, rows.indices, rows.indptr, rows.shape[1])
    return rows if factor == 1 else rows * np.float32(factor)


@kernel
def _scale_values(values: Floats, columns: Ints, factors: Floats, scaled: Floats) -> None:
    """Multiply each value by its column's factor. NumPy would first widen every index."""
    for at in range(len(values)):
        scaled[at] = values[at] * factors[np.uint32(columns[at])]


def _joined(parts: list[Any], empty: Any) -> Any:
    if len(parts) < 2:
        return parts[0] if parts else empty
    return hstack(parts, "csr") if issparse(empty) else np.hstack(parts)


def _by_view(lesson: Lesson, views: Sequence[str], weights: Floats) -> dict[str, Floats]:
    cuts = np.cumsum([lesson.width(view) for view in views])[:-1]
    return dict(zip(views, np.split(np.ascontiguousarray(weights, np.float32), cuts), strict=True))


def _dense_rows(lesson: Lesson, views: Sequence[str]) -> Iterator[Floats]:
    for own, labels in lesson.blocks:
        for start in range(0, len(labels), _DENSE_ROWS):
            parts = [own[view][start : start + _DENSE_ROWS] for view in views]
            yield np.hstack([part.toarray() if issparse(part) else part for part in parts], dtype=np.float64)


def _as_sparse(rows: Floats) -> csr_matrix:
    """BLAS would add up a row in an order that depends on how many rows there are."""
    count, width = rows.shape
    indices = np.tile(np.arange(width, dtype=np.int32), count)
    return csr_matrix((rows.ravel(), indices, np.arange(count + 1) * width), rows.shape)
