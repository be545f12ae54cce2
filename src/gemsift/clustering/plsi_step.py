"""One EM step of PLSI. The posterior is never stored: one kernel sums it over documents, and over words.

Rows of 5 to 50 topics are too short for the compiler's own vector loops, whose set-up costs more than the
work. So factors are `padded` to whole vectors, and the two inner loops are written in vector instructions.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, offsets_of, ranges
from gemsift.compute.blocks import map_items
from gemsift.compute.jit import kernel

# The product of two probabilities this small is still a normal float32. Subnormal ones are very slow.
_FLOOR = 1e-15
# Divides in place of a probability of 0, whose factors are 0 anyway.
_TINY = 1e-36
# One AVX register of float32. LLVM splits it on processors with narrower ones.
_LANES = 8
# Stored values a block: enough work to hide the cost of a thread's call.
_BLOCK_VALUES = 1 << 18
_FAST = ("reassoc", "contract")
# Numba's annotation does not allow for the first argument, which callers leave out.
_intrinsic: Callable[[Any], Any] = intrinsic


class Side:
    """The rows of a matrix in blocks, with their values as shares of each row's entry in `totals`.

    Entries are stored in fours, filled up with shares of 0, so that the kernel has no remainder to handle.
    """

    def __init__(self, counts: csr_matrix, totals: Floats) -> None:
        lengths = np.diff(counts.indptr)
        self.indptr, self.totals = offsets_of((lengths + 3) // 4), totals
        places, shape = ranges(4 * self.indptr[:-1], lengths)[0], (self.indptr[-1], 4)
        self.indices, self.shares = np.zeros(shape, np.uint32), np.zeros(shape, counts.dtype)
        self.indices.ravel()[places] = counts.indices
        self.shares.ravel()[places] = counts.data / np.repeat(totals + (totals == 0), lengths)
        cuts = np.searchsorted(counts.indptr, np.arange(_BLOCK_VALUES, counts.nnz, _BLOCK_VALUES))
        self.blocks = [slice(*ends) for ends in pairwise([0, *cuts, counts.shape[0]])]


def padded(factors: Floats, dtype: Any) -> Floats:
    """A copy with columns of zeros up to a whole number of vectors."""
    wide = np.zeros((len(factors), -(-factors.shape[1] // _LANES) * _LANES), dtype)
    wide[:, : factors.shape[1]] = factors
    return wide


def step(updates: list[tuple[Side, Floats, Floats]], measure: bool = False) -> tuple[list[Floats], float]:
    """For each (side, its padded factors, the other side's), its next factors. If asked, the objective."""
    results = [np.empty_like(own) for _, own, _ in updates]

    def run(task: tuple[int, slice]) -> float:
        which, rows = task
        side, own, other = updates[which]
        arrays = side.indptr[rows.start : rows.stop + 1], side.indices, side.shares, side.totals[rows]
        return _expect(*arrays, own[rows], other, results[which][rows], measure and not which)

    tasks = [(which, rows) for which, (side, _, _) in enumerate(updates) for rows in side.blocks]
    return results, sum(map_items(run, tasks))


@kernel
def _expect(
    indptr: Ints,
    indices: Ints,
    shares: Floats,
    totals: Floats,
    own: Floats,
    other: Floats,
    out: Floats,
    measure: bool,
) -> float:
    """Set each row of `out` to the sum over its entries of share × posterior. No positive factor becomes 0.

    The posterior is the product of the row of `own` and the entry's row of `other`, over its sum p. Entries
    with p = 0 add nothing. If asked, returns Σ value × ln p.
    """
    zero, tiny, floor = np.float32(0), np.float32(_TINY), np.float32(_FLOOR)
    total, after, before = 0.0, out.reshape(-1), own.reshape(-1)
    for place in range(len(after)):
        after[place] = 0
    for row in range(len(own)):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            four = indices[at, 0], indices[at, 1], indices[at, 2], indices[at, 3]
            p, q, r, s = chances = _dots(own, row, other, four)
            if measure:
                for place in range(4):
                    if chances[place] > 0:
                        total += totals[row] * shares[at, place] * np.log(chances[place])
            p, q = shares[at, 0] / max(p, tiny), shares[at, 1] / max(q, tiny)
            r, s = shares[at, 2] / max(r, tiny), shares[at, 3] / max(s, tiny)
            _add(out, row, other, four, (p, q, r, s))
    for place in range(len(after)):
        after[place] = max(after[place] * before[place], floor if before[place] > 0 else zero)
    return total


class _Rows:
    """For an intrinsic whose arguments are (matrix, row, other matrix, its rows): those rows, as vectors."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        own, other = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2))
        width, number = builder.extract_value(own.shape, 1), context.get_value_type(signature.args[0].dtype)
        self.builder, self.vector = builder, ir.VectorType(number, _LANES)
        self.count = builder.udiv(width, width.type(_LANES))

        def start(matrix: Any, row: Any) -> Any:
            place = builder.gep(matrix.data, [builder.mul(row, width)])
            return builder.bitcast(place, self.vector.as_pointer())

        self.own = start(own, arguments[1])
        self.others = [
            start(other, builder.zext(row, width.type)) for row in cgutils.unpack_tuple(builder, arguments[3])
        ]

    def load(self, row: Any, index: Any) -> Any:
        return self.builder.load(self.builder.gep(row, [index]), align=4)

    def add_product(self, total: Any, left: Any, right: Any) -> Any:
        return self.builder.fadd(total, self.builder.fmul(left, right, flags=_FAST), flags=_FAST)

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), _LANES)(lanes))


@_intrinsic
def _dots(_: Any, own: Any, row: Any, other: Any, rows: Any) -> Any:
    """`other[rows] @ own[row]` as a tuple, for padded C-ordered matrices of one dtype."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        at, dots = _Rows(context, builder, signature, arguments), []
        sums = [cgutils.alloca_once_value(builder, at.vector(None)) for _ in at.others]
        with cgutils.for_range(builder, at.count) as loop:
            mine = at.load(at.own, loop.index)
            for total, theirs in zip(sums, at.others, strict=True):
                builder.store(at.add_product(builder.load(total), mine, at.load(theirs, loop.index)), total)
        for vector in map(builder.load, sums):
            for distance in 4, 2, 1:
                vector = builder.fadd(vector, at.shuffle(vector, [lane ^ distance for lane in range(_LANES)]))
            dots.append(builder.extract_element(vector, ir.IntType(32)(0)))
        return context.make_tuple(builder, signature.return_type, dots)

    return types.UniTuple(own.dtype, len(rows))(own, row, other, rows), generate


@_intrinsic
def _add(_: Any, out: Any, row: Any, other: Any, rows: Any, weights: Any) -> Any:
    """`out[row] += weights @ other[rows]`, for padded C-ordered matrices of one dtype."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        at = _Rows(context, builder, signature, arguments)
        factors = [
            at.shuffle(builder.insert_element(at.vector(None), weight, ir.IntType(32)(0)), [0] * _LANES)
            for weight in cgutils.unpack_tuple(builder, arguments[4])
        ]
        with cgutils.for_range(builder, at.count) as loop:
            total = at.load(at.own, loop.index)
            for factor, theirs in zip(factors, at.others, strict=True):
                total = at.add_product(total, factor, at.load(theirs, loop.index))
            builder.store(total, builder.gep(at.own, [loop.index]), align=4)
        return context.get_dummy_value()

    return types.none(out, row, other, rows, weights), generate
