"""Sentence vectors from a transformer on the Hugging Face hub or in a folder."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import GemsiftError, InputError
from gemsift.features.hub import ModelFiles, OnnxModel, require, run_in_batches
from gemsift.features.pieces import PieceTokenizer

type Encode = Callable[[Sequence[str]], Floats]

_ADVICE = "Choose static, none, a folder, or a hub name such as Xenova/all-MiniLM-L6-v2."
# Pieces read from each text when the model does not say; sentence encoders are trained on no more.
_LONGEST = 256
# No piece is longer than this, so the rest of a long text need not be split.
_CHARACTERS_A_PIECE = 16


@lru_cache(maxsize=2)
def load_transformer(name: str) -> Encode:
    """A function from texts to vectors: ONNX Runtime, or sentence-transformers if there is no ONNX file."""
    files = ModelFiles(name, "encoder", _ADVICE)
    try:
        if graph := files.graph():
            return _OnnxEncoder(files, graph)
        library = require("sentence_transformers", f"{name} has no ONNX file", "sentence-transformers")
        model = library.SentenceTransformer(name, device="cpu")
    except GemsiftError:
        raise
    except Exception as error:  # These libraries share no base class for a bad model.
        raise InputError(f"The encoder {name!r} is not a usable sentence encoder: {error}") from error
    return lambda texts: np.asarray(model.encode(list(texts)), np.float32)


class _OnnxEncoder:
    """Batches hold texts of one length and run on one thread each, so no text affects another's vector."""

    def __init__(self, files: ModelFiles, graph: Path) -> None:
        self.model = OnnxModel(graph)
        self.longest = files.settings("sentence_bert_config.json").get("max_seq_length") or _LONGEST
        self.first_piece_only = files.settings("1_Pooling/config.json").get("pooling_mode_cls_token", False)
        if not (tokenizer := files.tokenizer()):
            raise FileNotFoundError("it has no tokenizer.json")
        self.tokenizer = PieceTokenizer(tokenizer, self.longest)

    def __call__(self, texts: Sequence[str]) -> Floats:
        openings = [
            text[: self.longest * _CHARACTERS_A_PIECE].encode(errors="replace").decode() for text in texts
        ]
        return run_in_batches(
            self._run, self.tokenizer.pieces(openings, special=True), self.model.batch_pieces
        )

    def _run(self, ids: Ints) -> Floats:
        states = self.model(ids)
        if states.ndim == 3:
            states = states[:, 0] if self.first_piece_only else states.sum(axis=1) / max(ids.shape[1], 1)
        return np.array(states, np.float32)
