"""A table's cells as features. A missing cell is a feature of its own, and otherwise says nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix, hstack

from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.compute.sparse import sparse_product
from gemsift.reading.fields import CHOICES, Field

#: A number is also read as one of this many bands of equal size, so that its effect need not be straight.
BANDS = 6
# Values beyond these quantiles are pulled in, so that one absurd cell cannot flatten its column.
_TAIL = 0.002
# The discriminant's time grows with the square of the levels, and with that of the landmarks.
_MOST_LEVELS, _LANDMARKS = 1000, 256


@dataclass(frozen=True, eq=False)
class CellCoding:
    """How the columns become features. Each column's slots are its levels, if any, then one for "missing".

    Attributes:
        ranges: (4, quantities) each one's lowest and highest value, its centre, and its spread.
        edges: (quantities, BANDS - 1) in standard units.
        slots: (slots,) each one's place among those that were kept, or -1.
        landmarks: (landmarks, quantities + kept slots) training rows to which others are compared.
        reach: The squared distance at which nearness falls to 1/e.
    """

    fields: tuple[Field, ...]
    ranges: Floats
    edges: Floats
    slots: Ints
    landmarks: Floats
    reach: float

    @property
    def level_count(self) -> int:
        return int(self.slots.max(initial=-1)) + 1

    def standard(self, cells: Floats) -> Floats:
        """(rows, quantities) in standard units, NaN where missing."""
        low, high, centre, spread = self.ranges
        return ((cells[:, quantities(self.fields)].clip(low, high) - centre) / spread).astype(np.float32)

    def numbers(self, cells: Floats) -> Floats:
        return np.nan_to_num(self.standard(cells))

    def powers(self, cells: Floats) -> Floats:
        """(rows, 3 × quantities) 1, x and x² of each filled cell: a Gaussian's log is linear in these."""
        standard = self.standard(cells)
        return np.nan_to_num(np.hstack([standard * 0 + 1, standard, standard**2]))

    def levels(self, cells: Floats) -> csr_matrix:
        """(rows, kept slots) ones."""
        return _ones(np.append(self.slots, -1)[_slots(self.fields, cells)], self.level_count)

    def bands(self, cells: Floats) -> csr_matrix:
        """(rows, BANDS × quantities) ones."""
        standard = self.standard(cells)
        bands = (standard[:, :, None] > self.edges).sum(axis=2) + BANDS * np.arange(len(self.edges))
        return _ones(np.where(np.isnan(standard), -1, bands), BANDS * len(self.edges))

    def nearness(self, cells: Floats) -> Floats:
        """(rows, landmarks) a Gaussian kernel, in which a linear rule can draw curved borders."""
        points = self.points(cells)
        squares = sparse_product(points.multiply(points).tocsr(), np.ones((points.shape[1], 1), np.float32))
        distances = squares - 2 * sparse_product(points, self.landmarks.T) + (self.landmarks**2).sum(axis=1)
        return np.exp(distances.clip(0) / np.float32(-self.reach))

    def points(self, cells: Floats) -> csr_matrix:
        return hstack([csr_matrix(self.numbers(cells)), self.levels(cells)], "csr", np.float32)

    def level_names(self) -> list[str]:
        """The kept slots, in words."""
        names = [
            name
            for field in self.fields
            for name in (*(f"{field.name} = {level}" for level in field.levels), f"no {field.name}")
        ]
        return [name for name, place in zip(names, self.slots.tolist(), strict=True) if place >= 0]


def quantities(fields: Sequence[Field]) -> Flags:
    return np.array([field.kind not in CHOICES for field in fields], bool)


def slot_bounds(fields: Sequence[Field]) -> Ints:
    return offsets_of([len(field.levels) + 1 for field in fields])


def learn_cells(fields: tuple[Field, ...], cells: Floats) -> CellCoding:
    """From rows in random order."""
    summaries = np.reshape([_summary(column) for column in cells[:, quantities(fields)].T], (-1, 3 + BANDS))
    ranges, edges = summaries.T[:4], summaries[:, 4:]
    slots = _slots(fields, cells)
    uses = np.bincount(slots[slots >= 0], minlength=slot_bounds(fields)[-1])
    kept = np.sort(np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), _MOST_LEVELS)])
    places = np.full(len(uses), -1)
    places[kept] = np.arange(len(kept))
    coding = CellCoding(fields, ranges, edges, places, np.zeros((0, 0), np.float32), 1.0)
    # The first rows are those of rare classes; the rest are spread over the sample.
    landmarks = coding.points(cells[:: -(-len(cells) // _LANDMARKS)]).toarray()
    return replace(coding, landmarks=landmarks, reach=float(landmarks.var(axis=0).sum()) or 1.0)


def _summary(column: Floats) -> Floats:
    filled = column[np.isfinite(column)]
    filled = filled if len(filled) else np.zeros(1)
    low, high = np.quantile(filled, _TAIL, method="higher"), np.quantile(filled, 1 - _TAIL, method="lower")
    # A column that is nearly constant says all that it has to say in its tails.
    low, high = (low, high) if low < high else (filled.min(), filled.max())
    filled = filled.clip(low, high)
    unit = np.abs(filled).max() or 1.0  # Keeps the squares of huge or tiny values in range.
    centre, spread = (filled / unit).mean() * unit, (filled / unit).std() * unit or 1.0
    edges = np.quantile((filled - centre) / spread, np.arange(1, BANDS) / BANDS)
    return np.array([low, high, centre, spread, *edges])


def _slots(fields: Sequence[Field], cells: Floats) -> Ints:
    """(rows, columns) each cell's slot; -1 for a number that is there."""
    bounds, missing = slot_bounds(fields), np.isnan(cells)
    levels = np.where(quantities(fields) | missing, -1, cells + bounds[:-1]).astype(np.int64)
    return np.where(missing, bounds[1:] - 1, levels)


def _ones(columns: Ints, width: int) -> csr_matrix:
    used = columns >= 0
    return csr_matrix(
        (np.ones(used.sum(), np.float32), columns[used], offsets_of(used.sum(axis=1))), (len(columns), width)
    )
