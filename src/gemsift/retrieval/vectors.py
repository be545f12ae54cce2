"""Unit vectors at one byte a dimension, and their cosines with a query."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel

#: Rounding to bytes moves a cosine by about 0.001, so one below this may really be 0.
LEAST_COSINE = 0.01
# About three milliseconds of work for a thread.
_SCAN_ROWS = 262_144


@dataclass(frozen=True, eq=False)
class Vectors:
    """Row i is `codes[i] * scales[i]`, of length 1 or 0. The codes are int8."""

    codes: Ints
    scales: Floats

    @staticmethod
    def of(rows: Floats) -> Vectors:
        """The rows' directions."""
        vectors = Vectors(np.zeros(rows.shape, np.int8), np.zeros(len(rows), np.float32))
        _round(np.ascontiguousarray(rows, np.float32), vectors.codes, vectors.scales)
        return vectors

    def followed_by(self, parts: Iterable[Vectors], total: int) -> Vectors:
        """These rows and then the parts', `total` in all. Each part is dropped once it is copied."""
        joined, done = None, len(self.scales)
        for part in parts:
            if joined is None:
                joined = Vectors(np.empty((total, part.codes.shape[1]), np.int8), np.empty(total, np.float32))
                if done:
                    joined.codes[:done], joined.scales[:done] = self.codes, self.scales
            rows = slice(done, done + len(part.scales))
            joined.codes[rows], joined.scales[rows], done = part.codes, part.scales, rows.stop
        return joined or self

    def take(self, rows: Ints) -> Floats:
        return self.codes[rows] * self.scales[rows, None]

    def add_products(self, query: Floats, scores: Floats) -> Floats:
        """Add each row's product with `query` to float32 `scores`, and return them."""
        if query.shape != self.codes.shape[1:] or scores.shape != self.scales.shape:
            raise ValueError(f"Cannot multiply shapes {self.codes.shape} and {query.shape}.")
        query = np.ascontiguousarray(query, np.float32)

        def scan(rows: slice) -> None:
            _scan(self.codes[rows], self.scales[rows], query, scores[rows])

        map_blocks(scan, len(scores), _SCAN_ROWS)
        return scores

    def cosines(self, query: Floats) -> Floats:
        """(rows,) float32, for a query of length 1 or 0."""
        return self.add_products(query, np.zeros(len(self.scales), np.float32))


@kernel
def _round(rows: Floats, codes: Ints, scales: Floats) -> None:
    """Scale each row so that its largest entry is ±127, round it, and note what makes its length 1."""
    for row in range(len(rows)):
        own, out, largest, squares = rows[row], codes[row], np.float32(0), np.float32(0)
        for column in range(len(own)):
            largest = max(largest, abs(own[column]))
        if largest > 1e-20:
            factor = np.float32(127) / largest
            for column in range(len(own)):
                code = np.rint(own[column] * factor)
                out[column] = np.int32(code)
                squares += code * code
            scales[row] = 1 / np.sqrt(squares)


@kernel
def _scan(codes: Ints, scales: Floats, query: Floats, scores: Floats) -> None:
    for row in range(len(codes)):
        own, total = codes[row], np.float32(0)
        for column in range(len(query)):
            total += np.float32(own[column]) * query[column]
        scores[row] += total * scales[row]
