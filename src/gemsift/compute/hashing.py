"""Hashes of content. They choose and order samples, so that row order never affects a result."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from gemsift.compute.arrays import Ints


def content_hashes(records: Iterable[bytes]) -> Ints:
    """A 64-bit hash of each record, the same on every platform."""
    fresh, digests = blake2b(digest_size=8).copy, []
    for record in records:
        (state := fresh()).update(record)  # A copy is made in half the time of a new one.
        digests.append(state.digest())
    return np.frombuffer(b"".join(digests), "<u8")


def scramble(values: Ints, seed: int = 0) -> Ints:
    """Map uint64 values one to one onto well-mixed ones (by SplitMix64), differently for each seed."""
    mixed = values + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)
