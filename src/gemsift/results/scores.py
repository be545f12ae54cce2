"""What `evaluate` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True, eq=False)
class Scores(Mapping[str, float]):
    """Each measure by name, as in `scores["ARI"]` or `scores["MAP"]`.

    Attributes:
        classes: With known labels, a row for each: its size, its group or predictions, and their figures.
        notes: Sentences on what was scored.
        queries: For a run, and on request, the measures of each judged query.
        curve: For a run, the mean interpolated `precision` at 11 levels of `recall`.
    """

    measures: dict[str, float]
    classes: pl.DataFrame | None
    notes: tuple[str, ...]
    queries: pl.DataFrame | None = None
    curve: pl.DataFrame | None = None

    def __getitem__(self, name: str) -> float:
        return self.measures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.measures)

    def __len__(self) -> int:
        return len(self.measures)
