"""Sentence vectors from a transformer on the Hugging Face hub or in a folder."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.compute.blocks import map_items
from gemsift.errors import InputError, MissingExtraError
from gemsift.features.pieces import PieceTokenizer

Encode = Callable[[Sequence[str]], Floats]

_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_SETTINGS, _POOLING = "sentence_bert_config.json", "1_Pooling/config.json"
# Pieces read from each text when the model does not say; sentence encoders are trained on no more.
_LONGEST = 256
# No piece is longer than this, so the rest of a long text need not be split.
_CHARACTERS_A_PIECE = 16
_BATCH_PIECES = 1024


@lru_cache(maxsize=2)
def load_transformer(name: str) -> Encode:
    """A function from texts to vectors: ONNX Runtime, or sentence-transformers if there is no ONNX file."""
    folder = Path(name) if Path(name).is_dir() else _download(name)
    graph = next((folder / file for file in _ONNX_FILES if (folder / file).is_file()), None)
    try:
        if graph is not None:
            return _OnnxEncoder(folder, graph)
        model = _require("sentence_transformers", f"{name} has no ONNX file").SentenceTransformer(
            name, device="cpu"
        )
    except MissingExtraError:
        raise
    except Exception as error:  # These libraries share no base class for a bad model.
        raise InputError(f"The encoder {name!r} is not a usable sentence encoder: {error}") from error
    return lambda texts: np.asarray(model.encode(list(texts)), np.float32)


def _require(module: str, reason: str = "A transformer encoder was asked for") -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        package = "sentence-transformers" if module == "sentence_transformers" else "'gemsift[transformers]'"
        raise MissingExtraError(f"{reason}, which needs another package. Install {package}.") from error


def _download(name: str) -> Path:
    """Fetch the files that encoding needs, by name, and return their folder."""
    hub, errors = _require("huggingface_hub"), _require("huggingface_hub.errors")

    def fetch(file: str) -> bool:
        try:
            hub.hf_hub_download(name, file)
        except errors.EntryNotFoundError:
            return False
        return True

    try:
        folder = Path(hub.hf_hub_download(name, "config.json")).parent
        if any(map(fetch, _ONNX_FILES)):
            for file in ("tokenizer.json", _SETTINGS, _POOLING):
                fetch(file)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name!r} is not a folder, and could not be fetched from the Hugging Face hub "
            f"({str(error).splitlines()[0]}). Choose static, none, a folder, or a hub name such as "
            "Xenova/all-MiniLM-L6-v2."
        ) from error
    return folder


def _settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}


class _OnnxEncoder:
    """Batches hold texts of one length and run on one thread each, so no text affects another's vector."""

    def __init__(self, folder: Path, graph: Path) -> None:
        runtime = _require("onnxruntime")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = runtime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self.longest = _settings(folder / _SETTINGS).get("max_seq_length") or _LONGEST
        self.first_piece_only = _settings(folder / _POOLING).get("pooling_mode_cls_token", False)
        self.tokenizer = PieceTokenizer(folder / "tokenizer.json", self.longest)
        # A quantised model scales its activations over the whole batch.
        self.batch_pieces = 1 if b"DynamicQuantize" in graph.read_bytes() else _BATCH_PIECES

    def __call__(self, texts: Sequence[str]) -> Floats:
        openings = [
            text[: self.longest * _CHARACTERS_A_PIECE].encode(errors="replace").decode() for text in texts
        ]
        pieces = self.tokenizer.pieces(openings, special=True)
        batches = [
            rows[start : start + step]
            for length, rows in enumerate(
                members_of(np.array([len(row) for row in pieces]), self.longest + 1)
            )
            for step in [max(1, self.batch_pieces // max(length, 1))]
            for start in range(0, len(rows), step)
        ]
        vectors = map_items(
            lambda rows: self._run(np.array([pieces[row] for row in rows], np.int64)), batches
        )
        return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]

    def _run(self, ids: Ints) -> Floats:
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self.session.run(
            None, {given.name: feeds[given.name] for given in self.session.get_inputs()}
        )[0]
        if states.ndim == 3:
            states = states[:, 0] if self.first_piece_only else states.sum(axis=1) / max(ids.shape[1], 1)
        return np.array(states, np.float32)
