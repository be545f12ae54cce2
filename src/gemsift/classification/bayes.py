"""Naive Bayes over words and categories: sums by class, and the log weights that follow from them.

The sums of two batches add up to the sums of both, so a batch can be added or taken back, and a fold's
model is the whole less the fold. Labels are places from 0; a row labelled -1 is not counted.
The word models are those of McCallum and Nigam (1998) and of Rennie, Shih, Teevan and Karger (2003).
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import indicator

MULTINOMIAL, BERNOULLI, COMPLEMENT = WORD_MODELS = ("multinomial", "bernoulli", "complement")

# Stands in for alpha = 0. A zero still rules a class out, but if every class has one, the fewest win.
_VANISHING = 1e-250
# A difference this small beside its terms is what rounding left of zero.
_ROUNDING = 1e-11
# Sums a block: its logarithms and their transpose stay in the processor's cache.
_BLOCK_SUMS = 1 << 16


def class_sizes(labels: Ints, classes: int, weights: Floats | None = None) -> Floats:
    """(classes,) the rows of each class, or their weight."""
    return np.bincount(labels + 1, weights, classes + 1)[1:].astype(np.float64)


def presence(counts: Any) -> Any:
    """1 for each positive count, which is all that the Bernoulli model reads. No index may repeat."""
    if issparse(counts):
        return csr_matrix(((counts.data > 0).astype(np.float32), counts.indices, counts.indptr), counts.shape)
    return (counts > 0).astype(np.float32)


def word_sums(counts: Any, labels: Ints, classes: int, weights: Floats | None = None) -> Floats:
    """(classes, words) the sums of a dense or valid CSR matrix's rows."""
    if len(labels) != counts.shape[0] or labels.max(initial=-1) >= classes:
        raise ValueError(f"Each of the {counts.shape[0]} rows needs a label below {classes}.")
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, np.float64)
    if weights.shape != labels.shape:
        raise ValueError(f"Each of the {len(labels)} rows needs one weight.")
    if not issparse(counts):
        return np.asarray(indicator(labels, classes).multiply(weights).tocsr() @ counts)
    sums = np.zeros((classes, counts.shape[1]))
    indptr, indices = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)
    _add_rows(indptr, indices, counts.data, labels.astype(np.int64), weights, sums)
    return sums


def level_sums(codes: Ints, levels: int, labels: Ints, classes: int, weights: Floats | None = None) -> Floats:
    """(classes, levels) how often each class has each level. A code of -1 is a missing cell."""
    cells = (labels.astype(np.int64) + 1) * (levels + 1) + codes + 1
    sums = np.bincount(cells, weights, (classes + 1) * (levels + 1)).astype(np.float64)
    return sums.reshape(classes + 1, levels + 1)[1:, 1:]


def difference(whole: Floats, part: Floats) -> Floats:
    """`whole - part`, and exactly 0 where the part was all of it."""
    rest = whole - part
    return np.where(np.abs(rest) <= _ROUNDING * np.abs(whole), 0.0, rest)


def log_priors(sizes: Floats) -> Floats:
    """(classes,) the log of each class's share. An empty class gets minus infinity."""
    with np.errstate(divide="ignore"):
        return np.log(sizes / sizes.sum())


def word_weights(model: str, sums: Floats, sizes: Floats, alpha: float) -> tuple[Floats, Floats]:
    """(words, classes) weights and (classes,) biases: `counts @ weights + biases` is the log likelihood.

    For the Bernoulli model, both the sums and the counts are those of `presence`. The complement model's
    scores rank the classes but are no likelihood. Without smoothing, a word that no class has says nothing.
    """
    smoothing, words = alpha or _VANISHING, sums.shape[1]
    totals = sums.sum(axis=1)
    if model == COMPLEMENT:
        totals = difference(totals.sum(keepdims=True), totals)
    scales = np.log(totals + smoothing * max(words, 1))[:, None]
    weights = np.empty((words, len(sums)))

    def weigh(block: slice) -> Floats:
        own, biases = sums[:, block], np.zeros(len(sums))
        heard = own.any(axis=0) if alpha == 0 else True
        if model == BERNOULLI:
            absent = np.log(np.maximum(difference(sizes[:, None], own), 0) + smoothing)
            logs = np.log(own + smoothing) - absent
            biases = (absent - np.log(sizes + 2 * smoothing)[:, None]).sum(axis=1, where=heard)
        elif model == COMPLEMENT:
            logs = scales - np.log(own.sum(axis=0) - own + smoothing)
        else:
            logs = np.log(own + smoothing) - scales
        weights[block] = (logs * heard if alpha == 0 else logs).T
        return biases

    return weights, sum(map_blocks(weigh, words, max(1, _BLOCK_SUMS // len(sums))), np.zeros(len(sums)))


def level_weights(sums: Floats, alpha: float) -> Floats:
    """(levels + 1, classes) log P(level | class), to index by code.

    The last row, which -1 finds, is 0, and so is that of a level that was never counted.
    """
    seen = np.flatnonzero(sums.any(axis=0))
    weights = np.zeros((sums.shape[1] + 1, len(sums)))
    weights[seen] = word_weights(MULTINOMIAL, sums[:, seen], sums.sum(axis=1), alpha)[0]
    return weights


@kernel
def _add_rows(indptr: Ints, indices: Ints, data: Floats, labels: Ints, weights: Floats, sums: Floats) -> None:
    """Add each CSR row, times its weight, to its label's row of `sums`."""
    for row in range(len(labels)):
        if labels[row] >= 0:
            own, weight = sums[labels[row]], weights[row]
            for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                own[np.uint32(indices[at])] += weight * data[at]
