"""A transformer's vectors for many texts, a block at a time, here or on a cluster."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.compute.pace import paced
from gemsift.compute.remote import map_parts
from gemsift.features import transformer

# Enough to fill batches of one length, and a few seconds of work.
_BLOCK_ROWS = 2048


def encoded_blocks(encoder: str, texts: Sequence[str], clean: Callable[[str], str] = str) -> Iterator[Floats]:
    """(block's texts, dimensions) vectors of the texts after `clean`, in order."""
    starts = range(0, max(len(texts), 1), _BLOCK_ROWS)
    blocks = (texts[start : start + _BLOCK_ROWS] for start in starts)
    return paced("Encoding", map_parts(_encode, blocks, (encoder, clean)), len(starts))


def transformer_vectors(encoder: str, texts: Sequence[str], clean: Callable[[str], str] = str) -> Floats:
    """(texts, dimensions)"""
    return np.vstack(list(encoded_blocks(encoder, texts, clean)))


def _encode(shared: tuple[str, Callable[[str], str]], texts: Sequence[str]) -> Floats:
    encoder, clean = shared
    return transformer.load_transformer(encoder)(list(map(clean, texts)))
