"""A transformer's vectors for many texts, a block at a time, here or on a cluster."""

from collections.abc import Iterator, Sequence

from gemsift.compute.arrays import Floats, unit_rows
from gemsift.compute.pace import paced
from gemsift.compute.remote import map_parts
from gemsift.features import transformer
from gemsift.language.cleaning import strip_markup

# Enough to fill batches of one length, and a few seconds of work.
_BLOCK_ROWS = 2048


def encoded_blocks(encoder: str, texts: Sequence[str]) -> Iterator[Floats]:
    """(block's texts, dimensions) unit vectors, in order."""
    starts = range(0, len(texts), _BLOCK_ROWS)
    blocks = (texts[start : start + _BLOCK_ROWS] for start in starts)
    return paced("Encoding", map_parts(encode, blocks, encoder), len(starts))


def encode(encoder: str, texts: Sequence[str]) -> Floats:
    """(texts, dimensions) unit vectors."""
    return unit_rows(transformer.load_transformer(encoder)([strip_markup(text) for text in texts]))
