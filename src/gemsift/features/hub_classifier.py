"""Sentiment from a text classifier on the Hugging Face hub or in a folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax

from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import GemsiftError, InputError
from gemsift.features.hub import BATCH_PIECES, ModelFiles, OnnxModel, require, run_in_batches
from gemsift.features.hub_labels import are_unnamed, card_languages, label_values
from gemsift.features.pieces import PieceTokenizer

_ADVICE = (
    "Choose a folder or a hub name such as distilbert/distilbert-base-uncased-finetuned-sst-2-english, "
    "or leave out --model."
)
# Attention costs the square of a window, and sentiment classifiers are trained on no longer texts.
_LONGEST = 512
# RoBERTa keeps two of its positions for padding.
_SPARE_POSITIONS = 2
# Texts whose pieces are held at once.
_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class _Engine:
    """A tokenizer, which marks the ends of a text on request, and a function from pieces to logits."""

    pieces: Callable[[Sequence[str], bool], list[list[int]]]
    logits: Callable[[Ints], Floats]
    batch_pieces: int


@dataclass(frozen=True, eq=False)
class Classifier:
    """A loaded model.

    Attributes:
        values: (labels,) the sentiment that each label stands for.
        languages: The codes that its card lists, or none if the card sets no limit.
        longest: The pieces in a window.
    """

    name: str
    labels: tuple[str, ...]
    values: Floats
    languages: tuple[str, ...]
    longest: int
    engine: _Engine

    @property
    def notes(self) -> list[str]:
        """What had to be assumed about the model."""
        order = [self.labels[at] for at in np.argsort(self.values)]
        assumed = {
            f"The model's labels have no names. Took {order[0]} as the most negative and {order[-1]} as the "
            "most positive.": are_unnamed(self.labels),
            "The model's card names no particular languages, so every text was scored.": not self.languages,
        }
        return [note for note, holds in assumed.items() if holds]

    def score(self, texts: Sequence[str]) -> Floats:
        """Each text's expected sentiment. That of a long one is the mean over windows of equal length."""
        places = {text: at for at, text in enumerate(sorted(set(texts)))}
        distinct = [text.encode(errors="replace").decode() for text in places]
        with _blaming(self.name):
            blocks = [self._score(distinct[at : at + _BLOCK]) for at in range(0, len(distinct), _BLOCK)]
        return np.concatenate([np.zeros(0), *blocks])[[places[text] for text in texts]]

    def _score(self, texts: Sequence[str]) -> Floats:
        opening, closing = self._marks()
        room = max(self.longest - len(opening) - len(closing), 1)
        windows, owners = [], []
        for owner, row in enumerate(self.engine.pieces(texts, False)):
            count = -(-len(row) // room)
            for start, end in pairwise(len(row) * at // max(count, 1) for at in range(count + 1)):
                windows.append([*opening, *row[start:end], *closing])
                owners.append(owner)
        if not windows:
            return np.full(len(texts), np.nan)
        logits = run_in_batches(self.engine.logits, windows, self.engine.batch_pieces)
        if logits.shape[1:] != self.values.shape:
            raise ValueError(f"it gives outputs of shape {logits.shape[1:]} for {len(self.labels)} labels")
        scores = (softmax(logits.astype(np.float64), axis=1) * self.values).sum(axis=1)
        counts = np.bincount(owners, minlength=len(texts))
        return np.bincount(owners, scores, len(texts)) / np.where(counts, counts, np.nan)

    def _marks(self) -> tuple[list[int], list[int]]:
        """The pieces that the tokenizer puts before and after a text."""
        (bare,), (marked,) = (self.engine.pieces(["a"], special) for special in (False, True))
        start = marked.index(bare[0])
        return marked[:start], marked[start + len(bare) :]


@lru_cache(maxsize=1)
def load_classifier(name: str) -> Classifier:
    """Run by ONNX Runtime, or by transformers and PyTorch if there is no ONNX file.

    The labels are checked before any weights are fetched.
    """
    files = ModelFiles(name, "model", _ADVICE)
    with _blaming(name):
        config = files.settings("config.json")
        labels = _labels(config)
        values = label_values(labels)
        if values is None:
            shown = ", ".join(labels[:10]) + (", ..." if len(labels) > 10 else "")
            raise ValueError(f"its labels ({shown}) do not run from negative to positive")
        longest = min(
            _LONGEST,
            config.get("max_position_embeddings", _LONGEST) - _SPARE_POSITIONS,
            files.settings("tokenizer_config.json").get("model_max_length", _LONGEST),
        )
        engine = _onnx_engine(files) or _torch_engine(name)
        return Classifier(name, labels, values, card_languages(files), int(longest), engine)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except GemsiftError, MemoryError:
        raise
    except Exception as error:  # These libraries share no base class for a bad model.
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The model {name!r} is not a usable sentiment classifier: {reason}. {_ADVICE}"
        ) from error


def _labels(config: dict[str, Any]) -> tuple[str, ...]:
    """The labels in the order of the logits. A saved model leaves them out when they are the default two."""
    if not config:
        raise ValueError("it has no config.json")
    kinds = config.get("architectures") or []
    if not any(kind.endswith("ForSequenceClassification") for kind in kinds) and (
        kinds or "id2label" not in config
    ):
        raise ValueError(
            f"it is a {', '.join(kinds) or 'model without labels'}, which does not classify texts"
        )
    labels = config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
    return tuple(str(labels[key]) for key in sorted(labels, key=int))


def _onnx_engine(files: ModelFiles) -> _Engine | None:
    graph = files.graph()
    if graph is None or (path := files.tokenizer()) is None:
        return None
    model, tokenizer = OnnxModel(graph), PieceTokenizer(path)
    return _Engine(lambda texts, special: tokenizer.pieces(texts, special=special), model, model.batch_pieces)


def _torch_engine(name: str) -> _Engine:
    missing = f"{name} has no ONNX file with a tokenizer.json", "transformers and torch"
    torch, library = require("torch", *missing), require("transformers", *missing)
    tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    model = library.AutoModelForSequenceClassification.from_pretrained(
        name, trust_remote_code=False, dtype=torch.float32
    )

    def pieces(texts: Sequence[str], special: bool) -> list[list[int]]:
        return tokenizer(list(texts), add_special_tokens=special, verbose=False)["input_ids"]

    def logits(ids: Ints) -> Floats:
        # The batches are spread over threads already.
        torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                rows = torch.from_numpy(ids)
                return model(input_ids=rows, attention_mask=torch.ones_like(rows)).logits.numpy()
        finally:
            torch.set_num_threads(usual_threads)

    usual_threads = torch.get_num_threads()
    return _Engine(pieces, logits, BATCH_PIECES)
