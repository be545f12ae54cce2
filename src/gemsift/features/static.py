"""Static word vectors: the token embeddings that ship in the wordllama wheel.

The wheel's two files are read directly. Importing wordllama is slow and changes the root logger, and
its own loader goes to the network.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, offsets_of
from gemsift.compute.sparse import sparse_product
from gemsift.errors import MissingExtraError
from gemsift.features.pieces import PieceTokenizer

DIMENSIONS = 256

_loading = threading.Lock()


def preload() -> None:
    """Start to load the vectors on another thread, which needs little Python. Their first use waits."""

    def attempt() -> None:
        with suppress(Exception):  # The first use tries again, and reports the fault.
            _load()

    if not _read.cache_info().currsize:
        threading.Thread(target=attempt).start()


def _load() -> tuple[PieceTokenizer, Floats]:
    with _loading:
        return _read()


@cache
def _read() -> tuple[PieceTokenizer, Floats]:
    spec = find_spec("wordllama")
    if spec is None or spec.origin is None:
        raise MissingExtraError("The word vectors are missing. Reinstall gemsift, or use --encoder none.")
    folder = Path(spec.origin).parent
    table = load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    return PieceTokenizer(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"), table


def static_vectors(weights: csr_matrix, words: Sequence[str]) -> Floats:
    """(rows, 256) each row's weighted sum of the vectors of `words`. A word is the sum of its pieces."""
    tokenizer, table = _load()
    pieces = tokenizer.pieces(words, special=False)
    offsets = offsets_of([len(word) for word in pieces])
    used, ids = np.unique(np.fromiter(chain.from_iterable(pieces), np.int32), return_inverse=True)
    spelling = csr_matrix((np.ones(len(ids), np.float32), ids, offsets), (len(words), len(used)))
    return sparse_product(weights, sparse_product(spelling, table[used].astype(np.float32)))


def word_vectors(words: Sequence[str]) -> Floats:
    """(words, 256) the vectors of words that are not empty, at little cost for each call."""
    tokenizer, table = _load()
    pieces = tokenizer.pieces(words, special=False)
    offsets = offsets_of([len(word) for word in pieces])
    parts = table[np.fromiter(chain.from_iterable(pieces), np.int32)].astype(np.float32)
    return np.add.reduceat(parts, offsets[:-1])
