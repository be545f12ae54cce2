"""An index as a manifest and arrays, and back. docs/search.md describes the format."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gemsift import __version__, storage
from gemsift.compute.arrays import Ints
from gemsift.errors import InputError, ModelFileError
from gemsift.features.static import DIMENSIONS
from gemsift.language.terms import Analyzer
from gemsift.retrieval.catalogue import Catalogue
from gemsift.retrieval.collection import Collection
from gemsift.retrieval.latent import Latent, Lsi, Plsi
from gemsift.retrieval.meaning import Meaning
from gemsift.retrieval.parts import NONE, STATIC, Parts
from gemsift.retrieval.postings import Postings
from gemsift.retrieval.strings import Strings
from gemsift.retrieval.vectors import Vectors
from gemsift.storage import Contents
from gemsift.targets import refuse_foreign

KIND = "index"


def check_replaceable(path: Path) -> None:
    """Refuse to write over anything but an index, or an empty file."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder, and an index is one file. Name one, such as docs.index.")
    refuse_foreign(path, lambda own: storage.kind_of(own) == KIND, "a gemsift index")


def write_index(path: Path, parts: Parts, catalogue: Catalogue) -> None:
    check_replaceable(path)
    storage.write_files({path: partial(storage.pack_into, store_parts(parts, catalogue))})


def read_index(path: Path) -> Contents:
    if not os.path.isfile(path):
        raise ModelFileError(f"There is no index at {path}. Make one with gemsift index INPUT -o {path}.")
    if (kind := storage.kind_of(path)) is None:
        raise ModelFileError(
            f"{path} is not a gemsift index, or is damaged. Make one with gemsift index INPUT -o INDEX."
        )
    if kind != KIND:
        raise ModelFileError(f"{path} is a model, and not an index. Make an index with gemsift index.")
    return storage.unpack(path)


def store_parts(parts: Parts, catalogue: Catalogue) -> Contents:
    collection, postings = parts.collection, parts.bm25
    manifest = {
        "kind": KIND,
        "gemsift": __version__,
        storage.MAPPED: True,
        **collection.analyzer.as_json(),
        "detect": parts.detect,
        "encoder": parts.encoder,
        "learned": parts.learned,
        "columns": {"text": catalogue.text, "id": catalogue.id, "title": catalogue.title},
    }
    texts = Strings.of_texts(parts.texts) if isinstance(parts.texts, list) else parts.texts
    arrays = {
        "columns": catalogue.parquet,
        "stems": collection.stems.data,
        "spellings": collection.spellings.data,
        "sequence": collection.sequence,
        "offsets": collection.offsets,
        **{f"bm25_{name}": getattr(postings, name) for name in ("starts", "rows", "impacts", "ceilings")},
    }
    dense = {"lsi": parts.lsi, "plsi": vars(parts).get("plsi"), "static": parts.meaning}
    for name, part in {"texts": texts, **dense, "encoded": parts.encoded}.items():
        arrays |= {} if part is None else _flattened(name, part)
    return Contents(manifest, arrays)


def _flattened(name: str, part: Any) -> dict[str, Any]:
    """The arrays in a dataclass, and in those that it holds, named by their path."""
    if isinstance(part, np.ndarray):
        return {name: part}
    fields = [_flattened(f"{name}_{field}", value) for field, value in vars(part).items()]
    return {key: array for own in fields for key, array in own.items()}


def restore_catalogue(stored: Contents) -> Catalogue:
    columns = stored.manifest["columns"]
    id, title = (None if columns[key] is None else str(columns[key]) for key in ("id", "title"))
    return Catalogue(tuple(map(str, columns["text"])), id, title, stored.take("columns", np.uint8, None))


def restore_parts(stored: Contents) -> Parts:
    """Every shape and index is checked on the way, because the kernels check none."""
    manifest, collection = stored.manifest, _collection(stored)
    count, terms = len(collection), range(len(collection.stems))
    data = stored.take("texts_data", np.uint8, None)
    texts = Strings(data, _offsets(stored, "texts_offsets", count, len(data), least=1))
    encoder, learned = str(manifest["encoder"]), int(manifest["learned"])
    parts = Parts(texts, collection, encoder, bool(manifest["detect"]), learned)
    parts.bm25, parts.lsi = _postings(stored, count, len(terms)), _latent(stored, Lsi, count, terms)
    if "plsi_terms" in stored.arrays:
        parts.plsi = _latent(stored, Plsi, count, terms)
    if encoder != NONE:
        common = stored.take("static_terms", np.int64, None, within=terms)
        parts.meaning = Meaning(
            stored.take("static_mean", np.float32, DIMENSIONS),
            _vectors(stored, "static_vectors", count, DIMENSIONS),
            common,
            _vectors(stored, "static_words", len(common), DIMENSIONS),
        )
    if encoder not in (NONE, STATIC):
        parts.encoded = _vectors(stored, "encoded", count, None)
    return parts


def _collection(stored: Contents) -> Collection:
    stems, spellings = (_words(stored, name) for name in ("stems", "spellings"))
    sequence = stored.take("sequence", np.int32, None, within=range(len(stems)))
    offsets = _offsets(stored, "offsets", None, len(sequence), least=0)
    if len(offsets) < 2 or len(spellings) != len(stems):
        raise ValueError("it lacks documents or words")
    forms = spellings.data.tobytes(), np.arange(len(stems)), np.ones(len(stems))
    return Collection(Analyzer.from_json(stored.manifest), stems, sequence, offsets, *forms)


def _words(stored: Contents, name: str) -> Strings:
    words = Strings.of_lines(stored.take(name, np.uint8, None).tobytes())
    if words.offsets[-1] != len(words.data) or (np.diff(words.offsets) < 2).any():
        raise ValueError(f"its {name} are not lines of words")
    return words


def _offsets(stored: Contents, name: str, runs: int | None, end: int, *, least: int) -> Ints:
    """Offsets of runs that are each `least` long or more, and fill 0 to `end`."""
    offsets = stored.take(name, np.int64, None if runs is None else runs + 1, within=range(end + 1))
    if not len(offsets) or offsets[0] or offsets[-1] != end or (np.diff(offsets) < least).any():
        raise ValueError(f"its array {name} does not fit the rest")
    return offsets


def _postings(stored: Contents, documents: int, terms: int) -> Postings:
    rows = stored.take("bm25_rows", np.int32, None)
    postings = Postings(
        _offsets(stored, "bm25_starts", terms, len(rows), least=1),
        rows,
        stored.take("bm25_impacts", np.float32, len(rows)),
        stored.take("bm25_ceilings", np.float32, terms),
        documents,
    )
    if not postings.is_valid():
        raise ValueError("its postings are out of order")
    return postings


def _vectors(stored: Contents, name: str, count: int, width: int | None) -> Vectors:
    codes = stored.take(f"{name}_codes", np.int8, count, width)
    return Vectors(codes, stored.take(f"{name}_scales", np.float32, count))


def _latent[Model: Latent](stored: Contents, model: type[Model], count: int, terms: range) -> Model:
    name = model.__name__.lower()
    known = stored.take(f"{name}_terms", np.int64, None, within=terms)
    loadings = stored.take(f"{name}_loadings", np.float32, len(known), None)
    if not loadings.shape[1]:
        raise ValueError(f"its {name} has no dimensions")
    weights = stored.take(f"{name}_weights", np.float32, loadings.shape[model is Plsi])
    return model(known, loadings, weights, _vectors(stored, f"{name}_vectors", count, loadings.shape[1]))
