"""A table's columns as the matrix that a mixture is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.compute.long_tables import Stacked, excerpt, picked, spaced_rows, table_hashes
from gemsift.features.redundancy import Sampled, find_repeats, shared_levels
from gemsift.features.scales import Scale, in_bands, learn_scale
from gemsift.reading.fields import CHOICES, Column, Field

# Enough to place a quantile. Comparing every pair of columns takes fewer, the more columns there are.
_SAMPLE_ROWS, _COMPARED_CELLS, _FEWEST_COMPARED = 20_000, 100_000, 1000
# Spikes in the mean row. Each leaves a gap among the numbers, and gaps take time as their cube.
_MOST_SPIKES = 6


@dataclass(frozen=True, eq=False)
class TableSpace:
    """The used columns, and how each is modelled."""

    fields: tuple[Field, ...]
    scales: tuple[Scale, ...]

    @property
    def categorical(self) -> Flags:
        """(features,)"""
        return np.array([flag for scale in self.scales for flag in scale.categorical], bool)

    @property
    def firsts(self) -> Ints:
        """(columns,) each one's first feature."""
        return offsets_of([len(scale.categorical) for scale in self.scales])[:-1]

    def matrix(self, columns: Sequence[Column]) -> Floats:
        """(records, features) from the columns, read by `fields`."""
        return Features(self, columns, np.zeros((len(columns[0].values), 0)))[:]


@dataclass(frozen=True, eq=False)
class Features:
    """The matrix of some columns, whose rows are made when they are needed, with `further` numbers beside."""

    space: TableSpace
    columns: Sequence[Column]
    further: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.further), len(self.space.categorical) + self.further.shape[1]

    def __getitem__(self, rows: slice | Ints) -> Floats:
        pairs = zip(self.space.scales, self.columns, strict=True)
        parts = [part for scale, column in pairs for part in scale.features(picked(column.values, rows))]
        return np.array([*parts, *self.further[rows].T], np.float64).T


def learn_table_space(columns: Sequence[Column], rows: Ints, seed: int) -> tuple[TableSpace, dict[str, str]]:
    """Learn from these rising rows. Also returns a phrase for each column that is left out or changed."""
    table = excerpt(Stacked([column.values for column in columns]), rows)
    values = table[spaced_rows(table_hashes(table), seed, -(-table.shape[0] // _SAMPLE_ROWS))]
    fields = {column.field.name: column.field for column in columns}
    scales = {
        name: learn_scale(field, own) for (name, field), own in zip(fields.items(), values.T, strict=True)
    }
    compared = values[:: -(-len(values) // max(_COMPARED_CELLS // len(columns), _FEWEST_COMPARED))]
    sampled = [
        Sampled(name, True, scale.features(own)[0])
        if fields[name].kind in CHOICES
        else Sampled(name, False, own)
        for (name, scale), own in zip(scales.items(), np.ascontiguousarray(compared.T), strict=True)
    ]
    reasons = find_repeats(sampled)
    scales = {name: scale for name, scale in scales.items() if name not in reasons}
    scales |= _banded(scales, dict(zip(fields, values.T, strict=True)))
    reasons |= {name: scale.treatment for name, scale in scales.items() if scale.treatment}
    for name, code, owner in shared_levels([column for column in sampled if column.name in scales]):
        codes = scales[name].codes
        reasons[name] = f"“{fields[name].levels[codes.index(code)]}” repeats {owner}"
        scales[name] = replace(scales[name], codes=tuple(None if own == code else own for own in codes))
    return TableSpace(tuple(fields[name] for name in scales), tuple(scales.values())), reasons


def _banded(scales: dict[str, Scale], values: dict[str, Floats]) -> dict[str, Scale]:
    """New scales for the columns with a spike, if the gaps that their spikes leave are too many."""
    spiked = {name: scale for name, scale in scales.items() if scale.spike is not None}
    if sum(np.mean(values[name] == scale.spike) for name, scale in spiked.items()) <= _MOST_SPIKES:
        return {}
    return {name: in_bands(scale, values[name]) for name, scale in spiked.items()}
