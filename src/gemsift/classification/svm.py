"""A linear support vector machine for each class against the rest, all solved in one sweep over the rows.

It minimises |w|²/2 + cost × Σ max(0, 1 - y w·x)², as LIBLINEAR does, by dual coordinate descent (Hsieh et
al., ICML 2008). Reading a sparse row's weights for every class costs little more than reading them for one.
"""

from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.compute.shelf import Shelf

# The root mean square of the gradient at which to stop. Predictions settle long before the weights do.
TOLERANCE = 0.04
_MOST_SWEEPS = 40
# A row this far on the right side of a class's margin is set aside for that class until the last sweep.
_CLEAR = 0.25
#: The intercept is the weight of a constant feature of this size. A larger one slows the descent.
CONSTANT = 0.5


@dataclass(frozen=True, eq=False)
class Rows:
    """A block of training rows: their sparse features, their dense ones in float32, and their classes."""

    sparse: csr_matrix
    dense: Floats
    labels: Ints


def fit_svm(
    blocks: Sequence[Rows],
    classes: int,
    cost: float,
    tolerance: float = TOLERANCE,
    sweeps: int = _MOST_SWEEPS,
) -> tuple[Floats, Floats]:
    """(features, classes) weights, of the sparse features and then the dense, and (classes,) intercepts.

    Two classes are one problem, whose weights are mirrored. If the rows are on a shelf, so are their duals.
    """
    problems = 1 if classes == 2 else classes
    sparse = np.zeros((blocks[0].sparse.shape[1], problems), np.float32)
    dense = np.zeros((problems, blocks[0].dense.shape[1]), np.float32)
    biases = np.zeros(problems, np.float32)
    zeros = (np.zeros((len(block.labels), problems), np.float32) for block in blocks)
    generator, everything = np.random.default_rng(0), True
    with closing(Shelf(zeros)) if isinstance(blocks, Shelf) else nullcontext(list(zeros)) as duals:
        for sweep in range(sweeps):
            totals = np.zeros(2)
            for flat, own in zip(map(_flat, blocks), duals, strict=True):
                order = generator.permutation(len(own))
                _sweep(*flat, order, 0.5 / cost, everything, own, sparse, dense, biases, totals)
            settled = totals[0] <= tolerance**2 * totals[1]
            if settled and everything:
                break
            # The first sweep's margins are those of weights that had seen few rows.
            everything = bool(settled) or sweep == 0
    weights = np.vstack([sparse, dense.T])
    if classes == 2:
        return np.hstack([weights, -weights]), np.hstack([biases, -biases])
    return weights, biases


def _flat(block: Rows) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    return (
        block.sparse.indptr.astype(np.int64),
        block.sparse.indices.astype(np.int32, copy=False).view(np.uint32),
        block.sparse.data.astype(np.float32, copy=False),
        np.ascontiguousarray(block.dense, np.float32),
        block.labels.astype(np.int64),
    )


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    vectors: Floats,
    labels: Ints,
    order: Ints,
    ridge: float,
    everything: bool,
    duals: Floats,
    sparse: Floats,
    dense: Floats,
    biases: Floats,
    totals: Floats,
) -> None:
    """Minimise over each row's duals in turn, and keep the weights equal to Σ dual × sign × row.

    A dual of -1 stands for a zero that is set aside, and is only visited if `everything`. `totals` gains
    the squared projected gradients, and the number of them that were free to move.
    """
    classes, width = dense.shape
    scores, steps = np.zeros(classes, np.float32), np.zeros(classes, np.float32)
    moved = np.zeros(classes, np.uint32)
    for row in order:
        own, vector, live = duals[row], vectors[row], 0
        for label in range(classes):
            live += own[label] >= 0
            scores[label] = biases[label]
        if live == 0 and not everything:
            continue
        columns, values = indices[indptr[row] : indptr[row + 1]], data[indptr[row] : indptr[row + 1]]
        squares, whole = np.float32(CONSTANT**2), len(values) - len(values) % 4
        for at in range(0, whole, 4):
            a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for label in range(classes):
                scores[label] += (
                    p * sparse[a, label] + q * sparse[b, label] + r * sparse[c, label] + s * sparse[d, label]
                )
        for at in range(whole, len(values)):
            for label in range(classes):
                scores[label] += values[at] * sparse[columns[at], label]
        for at in range(len(values)):
            squares += values[at] * values[at]
        for at in range(width):
            squares += vector[at] * vector[at]

        count = 0
        for label in range(classes):
            if own[label] < 0 and not everything:
                continue
            score = scores[label]
            for at in range(width):
                score += vector[at] * dense[label, at]
            sign, dual = (1.0 if labels[row] == label else -1.0), max(own[label], 0.0)
            gradient = sign * score - 1 + ridge * dual
            if dual == 0 and gradient >= 0:
                own[label] = -1 if gradient > _CLEAR else 0
                continue
            totals[0] += gradient * gradient
            totals[1] += 1
            own[label] = max(dual - gradient / (squares + ridge), 0.0)
            step = np.float32((own[label] - dual) * sign)
            for at in range(width):
                dense[label, at] += step * vector[at]
            biases[label] += step * CONSTANT**2
            moved[count], steps[count] = label, step
            count += 1
        for move in range(count):
            target, step = moved[move], steps[move]
            for at in range(len(values)):
                sparse[columns[at], target] += step * values[at]
