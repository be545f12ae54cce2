"""Hashes of content. They choose and order samples, so that row order never affects a result."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from gemsift.compute.arrays import Ints
from gemsift.compute.blake import blake2b

if TYPE_CHECKING:
    import polars as pl

# Records whose bytes are laid end to end at a time.
_RUN_RECORDS = 2**14


def content_hashes(records: Iterable[bytes]) -> Ints:
    """A 64-bit hash of each record, the same on every platform."""
    rest = iter(records)
    runs = iter(lambda: list(islice(rest, _RUN_RECORDS)), [])
    return np.concatenate([blake2b(b"", []), *(blake2b(b"".join(run), list(map(len, run))) for run in runs)])


def column_hashes(texts: "pl.Series") -> Ints:
    """The `content_hashes` of a block of texts with no nulls, in UTF-8, without making an object of each."""
    import polars as pl  # Estimators on matrices need not wait for it.

    return blake2b(texts.str.join("").cast(pl.Binary).item(), texts.str.len_bytes().to_numpy())


def scramble(values: Ints, seed: int = 0) -> Ints:
    """Map uint64 values one to one onto well-mixed ones (by SplitMix64), differently for each seed."""
    mixed = values + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)
