"""What encoders and classifiers share: a model's files, from the hub or a folder, and its batches."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.compute.blocks import map_items
from gemsift.errors import InputError, MissingExtraError

_EXTRA = "'gemsift[transformers]'"
#: Pieces in a batch: enough to keep the matrix products efficient, and few enough to stay in the cache.
BATCH_PIECES = 1024


def require(module: str, reason: str = "A transformer was asked for", package: str = _EXTRA) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(f"{reason}, which needs another package. Install {package}.") from error


@dataclass(frozen=True)
class ModelFiles:
    """A folder, or a repository on the hub whose files are fetched one at a time, as they are asked for.

    Attributes:
        role, advice: What an error calls the model, and what it tells the user to choose instead.
    """

    name: str
    role: str
    advice: str

    def __post_init__(self) -> None:
        # Every repository has this file, so a wrong name or a lost connection shows here.
        self._fetch("config.json", needed=True)

    def find(self, *files: str) -> Path | None:
        """The first of these files that the model has."""
        return next(filter(None, map(self._fetch, files)), None)

    def settings(self, file: str) -> dict[str, Any]:
        """What a JSON file holds, or nothing if the model lacks it."""
        path = self.find(file)
        return json.loads(path.read_bytes()) if path else {}

    def graph(self) -> Path | None:
        return self.find("onnx/model.onnx", "model.onnx")

    def tokenizer(self) -> Path | None:
        return self.find("tokenizer.json", "onnx/tokenizer.json")

    def _fetch(self, file: str, needed: bool = False) -> Path | None:
        if Path(self.name).is_dir():
            return path if (path := Path(self.name, file)).is_file() else None
        hub, errors = require("huggingface_hub"), require("huggingface_hub.errors")
        try:
            return Path(hub.hf_hub_download(self.name, file))
        except (OSError, ValueError, errors.EntryNotFoundError) as error:
            if isinstance(error, errors.EntryNotFoundError) and not needed:
                return None
            raise InputError(
                f"The {self.role} {self.name!r} is not a folder, and could not be fetched from the Hugging "
                f"Face hub ({str(error).splitlines()[0]}). {self.advice}"
            ) from error


class OnnxModel:
    """A function from rows of pieces to the graph's first output. Each call runs on one thread."""

    def __init__(self, graph: Path) -> None:
        runtime = require("onnxruntime")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = runtime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        # A quantised model scales its activations over the whole batch.
        self.batch_pieces = 1 if b"DynamicQuantize" in graph.read_bytes() else BATCH_PIECES

    def __call__(self, ids: Ints) -> Floats:
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self.session.run(None, {given.name: feeds[given.name] for given in self.session.get_inputs()})[
            0
        ]


def run_in_batches(run: Callable[[Ints], Floats], pieces: Sequence[list[int]], batch_pieces: int) -> Floats:
    """One row of `run` for each row of pieces. A batch holds rows of one length, so that none is padded."""
    lengths = np.array([len(row) for row in pieces])
    batches = [
        rows[start : start + step]
        for length, rows in enumerate(members_of(lengths, lengths.max() + 1))
        for step in [max(1, batch_pieces // max(length, 1))]
        for start in range(0, len(rows), step)
    ]
    outputs = map_items(lambda rows: run(np.array([pieces[row] for row in rows], np.int64)), batches)
    return np.concatenate(outputs)[np.argsort(np.concatenate(batches))]
