"""More texts than are read at once: their blocks, and their languages."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from gemsift.compute.arrays import Ints, offsets_of
from gemsift.compute.cuts import even_cuts
from gemsift.language.detection import detect_languages
from gemsift.language.tokens import tokenize

# A further language needs one document in a hundred, which this many measure to within a tenth.
_SAMPLE = 10_000
# Characters of each: long documents show their language in their opening.
_OPENING = 2000
# A block's characters, with so many more for each text. Each block stems its own words, so it is large.
_BLOCK_CHARACTERS, _TEXT_COST = 40_000_000, 400


def text_cuts(lengths: Ints) -> list[slice]:
    """Blocks of texts of these lengths: some 60,000 short ones, or fewer long ones."""
    return even_cuts(offsets_of(lengths + _TEXT_COST), _BLOCK_CHARACTERS)


def sampled_languages(texts: Sequence[str], encoded: Iterable[bytes | memoryview]) -> tuple[str, ...]:
    """Detected in distinct texts that are chosen by a hash of their bytes, and so not by their order."""
    hashes = np.fromiter(map(zlib.crc32, encoded), np.uint32, len(texts))
    rows = np.unique(hashes, return_index=True)[1][:_SAMPLE]
    return detect_languages(tokenize([texts[row][:_OPENING] for row in rows.tolist()]))
