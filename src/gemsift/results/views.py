"""The numbers behind the charts of a table's report."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.reading.fields import Field
from gemsift.results.findings import SearchRecord


@dataclass(frozen=True)
class Scale:
    """The axis that a column is drawn on.

    Attributes:
        low: With `high`, the ends, in the column's units. They differ.
        knee: Where a log-like axis turns from linear to logarithmic; 0 for a linear axis.
        step: The gap between the values of a column that has few; else 0.
    """

    low: float
    high: float
    knee: float = 0
    step: float = 0

    def place(self, values: Floats) -> Floats:
        """From 0 to 1 along the axis. What lies beyond an end is put at that end, and NaN stays."""
        ends = np.array([self.low, self.high])
        if self.knee:
            values, ends = np.arcsinh(values / self.knee), np.arcsinh(ends / self.knee)
        return np.clip((values - ends[0]) / (ends[1] - ends[0]), 0, 1)


@dataclass(frozen=True)
class Facet:
    """A used or described column, over all the grouped rows.

    Attributes:
        strength: From 0 to 1, how well it tells the segments apart.
        missing: The share of rows without a value.
        grain: The least difference worth showing between two of its values.
    """

    field: Field
    used: bool
    strength: float
    missing: float
    scale: Scale
    grain: float


@dataclass(frozen=True, eq=False)
class Plotted:
    """A column at the plotted points: (points,) values, NaN where missing."""

    facet: Facet
    values: Floats


@dataclass(frozen=True, eq=False)
class Correlation:
    """(groups,) Pearson's r of membership with a quantity, or with having a level; NaN where undefined."""

    column: str
    level: str | None
    values: Floats


@dataclass(frozen=True, eq=False)
class Smooth:
    """Membership against a column: (places,) along its scale, and (places, groups) memberships there."""

    column: Plotted
    places: Floats
    memberships: Floats


@dataclass(frozen=True, eq=False)
class Views:
    """What the charts draw. The points are a sample of the distinct rows, and carry no row numbers.

    Attributes:
        labels: (points,) each point's group, from 0.
        log_memberships: (points, groups).
        scatter: The most telling used columns.
        path_columns: The one or two most telling quantities that have centroid paths, if any do.
        correlations: Of the most telling columns, over `correlated` rows.
    """

    labels: Ints
    log_memberships: Floats
    scatter: tuple[Plotted, ...]
    path_columns: tuple[Plotted, ...]
    correlations: tuple[Correlation, ...]
    correlated: int
    smooths: tuple[Smooth, ...]
    search: SearchRecord
