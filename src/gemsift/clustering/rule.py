"""The rule that gives a document its group, and the refinement that learns it.

A document's score for a group adds two kinds of evidence: the cosine of its vector with the group's
centre, and the log-likelihood of its terms under the group's own distribution. The second lets rare,
telling words count, which any reduced space loses.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.centroids import keep_groups
from gemsift.compute.arrays import Floats, Ints, softmax, squared_lengths, sums_of
from gemsift.compute.dense import dense_product, gram
from gemsift.compute.sparse import group_sums, sparse_product
from gemsift.features.space import Features

# Weights of the two kinds of evidence, and of the neighbours' vote. Results are flat within a factor of 2.
_COSINE_WEIGHT, _TERM_WEIGHT, _NEIGHBOUR_WEIGHT = 10.0, 1.2, 2.0
# Mean weight added to each term in each group, half evenly and half by its overall frequency.
_SMOOTHING = 0.01
_ROUNDS = 6
# Fewer documents than this tell too little of how groups vary within.
_LEAST_EVENED = 1000
_SHARPNESSES = np.geomspace(0.02, 3, 24)
_CALIBRATION_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores that are linear in a document's features, so each document is judged on its own.

    Attributes:
        centres: (dimensions, groups) weighted unit centres.
        term_scores: (terms, groups) weighted log-probabilities.
        sharpness: Multiplies the scores to make probabilities of them.
    """

    centres: Floats
    term_scores: Floats
    sharpness: float = 1.0

    def scores(self, features: Features) -> Floats:
        return dense_product(features.vectors, self.centres) + sparse_product(
            features.weights, self.term_scores
        )

    def chances(self, scores: Floats) -> Floats:
        """(documents, groups) the chance that a document with these scores is in each."""
        return beliefs_of(scores * np.float32(self.sharpness))

    def cosines(self, vectors: Floats, labels: Ints) -> Floats:
        """Each document's cosine with the centre of its group."""
        return np.einsum("ij,ij->i", vectors, self.centres.T[labels]) / np.float32(_COSINE_WEIGHT)


def refine(
    features: Features, labels: Ints, graph: csr_matrix, settle: Callable[[Ints], Ints], bias: Floats
) -> Ints:
    """Improve the labels. `settle` may overrule each round's, and `bias` is added to the groups' scores.

    Each round scores every document against groups that leave it out, so that no document holds
    itself in place, and lets its neighbours vote. A group that starts empty stays so.
    """
    count = bias.shape[1]
    bias = np.where(np.bincount(labels, minlength=count) > 0, bias, -np.inf).astype(np.float32)
    shares = (1 / np.asarray(graph.sum(axis=1))).astype(np.float32)
    for _ in range(_ROUNDS):
        beliefs = beliefs_of(left_out_scores(features, labels, count) + bias)
        votes = beliefs + _NEIGHBOUR_WEIGHT * shares * sparse_product(graph, beliefs)
        previous, labels = labels, keep_groups(settle(votes.argmax(axis=1)), labels, count)
        if np.array_equal(previous, labels):
            break
    return labels


def left_out_scores(features: Features, labels: Ints, count: int) -> Floats:
    """(documents, groups) scores by the rule of these labels, with each document left out of its own."""
    return _fit(features, labels, count)[1]


def learn_rule(features: Features, labels: Ints, graph: csr_matrix, known: Ints) -> tuple[Rule, Ints]:
    """Refine the labels, and return the rule with the labels that it was fitted to.

    A document whose group is `known`, not -1, stays in it.
    """
    count = int(labels.max()) + 1
    if (known < 0).any():
        evened = Features(features.weights, _evened(features.vectors, labels, count))
        labels = refine(
            evened, labels, graph, lambda new: np.where(known < 0, new, known), np.zeros((1, count))
        )
    rule = _fit(features, labels, count)[0]
    scores = rule.scores(features.take(np.arange(min(len(labels), _CALIBRATION_ROWS))))
    near = graph[:_CALIBRATION_ROWS]
    observed = sparse_product(near, np.eye(count, dtype=np.float32)[labels])
    return Rule(rule.centres, rule.term_scores, _sharpness(scores, observed)), labels


def _evened(vectors: Floats, labels: Ints, count: int) -> Floats:
    """The vectors, shrunk along the directions in which groups vary within, as in discriminant analysis."""
    if len(vectors) < _LEAST_EVENED:
        return vectors
    sums, whole = group_sums(vectors, labels, count), gram(vectors)
    variances, axes = np.linalg.eigh(whole - sums.T @ (sums / np.bincount(labels).clip(1)[:, None]))
    # Adding the mean variance keeps the directions that hardly vary from being blown up.
    variances = np.maximum(variances, 0)
    mixing = axes / np.sqrt(variances + variances.mean() + 1e-6)
    mixing *= np.sqrt(np.trace(whole) / max((whole @ mixing * mixing).sum(), 1e-12))
    return dense_product(vectors, mixing.astype(vectors.dtype))


def term_likelihood(weights: csr_matrix, labels: Ints) -> float:
    """The mean log-likelihood of each document's terms under the other documents of its group."""
    return float(_fit_terms(weights, labels, int(labels.max()) + 1)[1].mean())


def _fit(features: Features, labels: Ints, count: int) -> tuple[Rule, Floats]:
    """The rule for these labels, and its scores with each document left out of its own group."""
    sums = group_sums(features.vectors, labels, count)
    squares = squared_lengths(sums)
    scales = np.float32(_COSINE_WEIGHT) / np.sqrt(np.maximum(squares, 1e-12))
    term_scores, own_terms = _fit_terms(features.weights, labels, count)
    rule = Rule(np.ascontiguousarray(sums.T * scales), term_scores * np.float32(_TERM_WEIGHT))
    scores, own_cells = dense_product(features.vectors, rule.centres), (np.arange(len(labels)), labels)
    own, length = scores[own_cells] / scales[labels], squared_lengths(features.vectors)
    own_cosines = (own - length) / np.sqrt(np.maximum(squares[labels] - 2 * own + length, 1e-4))
    scores += sparse_product(features.weights, rule.term_scores)
    scores[own_cells] = _COSINE_WEIGHT * own_cosines + _TERM_WEIGHT * own_terms
    return rule, scores


def _fit_terms(weights: csr_matrix, labels: Ints, count: int) -> tuple[Floats, Floats]:
    """Each term's log-probability in each group, and each document's in its own group without itself."""
    cells = weights.indices * np.int64(count) + np.repeat(labels, np.diff(weights.indptr))
    masses = np.bincount(cells, weights.data, weights.shape[1] * count).astype(np.float32).reshape(-1, count)
    overall = masses @ np.ones((count, 1), np.float32)
    masses += _SMOOTHING * (0.5 + 0.5 * overall / np.maximum(overall.mean(), 1e-9))
    totals = np.einsum("ij->j", masses)
    logs = np.log(np.maximum(masses.take(cells) - weights.data, _SMOOTHING / 2)) * weights.data
    mass, logs = (sums_of(values, weights.indptr) for values in (weights.data, logs))
    return np.log(masses / totals), logs - mass * np.log(np.maximum(totals[labels] - mass, _SMOOTHING / 2))


def _sharpness(scores: Floats, observed: Floats) -> float:
    """The multiplier under which the scores best predict the groups of each document's neighbours."""
    fits = [
        (observed * np.log(beliefs_of(scores * np.float32(value)) + 1e-6)).sum() for value in _SHARPNESSES
    ]
    return float(_SHARPNESSES[np.argmax(fits)])


def beliefs_of(scores: Floats) -> Floats:
    # The floor keeps the products clear of subnormal numbers, which are very slow.
    return softmax(scores, -40)[0]
