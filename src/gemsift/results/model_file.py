"""A fitted clustering as a manifest and arrays, and back. docs/files.md describes the format."""

import json
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from gemsift import __version__, storage
from gemsift.clustering.levels import Subgroups
from gemsift.clustering.rule import Rule
from gemsift.features.documents import Preparation
from gemsift.features.pairs import Pairs
from gemsift.features.space import LSI, STATIC, Space, View
from gemsift.features.static import DIMENSIONS
from gemsift.features.vocabulary import Vocabulary
from gemsift.language.lexicons import lexicon
from gemsift.language.numbering import split_lines
from gemsift.language.terms import Analyzer
from gemsift.results.model import Codebook, Sorter

MODEL_FILE = "model.gemsift"
_KIND = "text clustering"


def model_id(sorter: Sorter, codebook: Codebook) -> str:
    """A short name for these groups, by which a guide finds its model."""
    return blake2b(
        sorter.rule.centres.tobytes() + json.dumps(codebook.names).encode(), digest_size=6
    ).hexdigest()


def group_keys(sorter: Sorter, codebook: Codebook) -> list[str]:
    """A lasting key for each group, in group order. It does not change with the group's name or number."""
    prefix = model_id(sorter, codebook)[:4]
    return [f"{prefix}-{label + 1}" for label in np.argsort(codebook.numbers).tolist()]


def pack_model(sorter: Sorter, codebook: Codebook, written: Mapping[str, str]) -> bytes:
    """`written` holds the checksums of the files saved beside the model."""
    space, analyzer = sorter.space, sorter.preparation.analyzer
    groups = zip(group_keys(sorter, codebook), codebook.names, codebook.families, strict=True)
    manifest = {
        "kind": _KIND,
        "gemsift": __version__,
        "id": model_id(sorter, codebook),
        "written": dict(written),
        "text_columns": codebook.text_columns,
        "languages": analyzer.languages,
        "stop_words": None if analyzer.stop_words is None else sorted(analyzer.stop_words),
        "views": [{"name": view.name, "weight": view.weight} for view in space.views],
        "sharpness": sorter.rule.sharpness,
        "groups": [{"key": key, "name": name, "family": family} for key, name, family in groups],
    }
    arrays = {
        "stems": np.frombuffer("".join(f"{stem}\n" for stem in space.vocabulary.stems).encode(), np.uint8),
        "idf": space.vocabulary.idf,
        "pair_hashes": space.pairs.hashes,
        "pair_idf": space.pairs.idf,
        "boilerplate": sorter.preparation.boilerplate,
        "term_axes": space.term_axes,
        "axes": space.axes,
        "centres": sorter.rule.centres,
        "term_scores": sorter.rule.term_scores,
        "subgroup_centres": sorter.subgroups.centres,
        "subgroup_owners": sorter.subgroups.owners,
        "pinned_hashes": sorter.pinned_hashes,
        "pinned_labels": sorter.pinned_labels,
        "numbers": codebook.numbers,
        "subnumbers": codebook.subnumbers,
    }
    for at, view in enumerate(space.views):
        arrays |= {f"means_{at}": view.means, f"probe_{at}": view.probe}
    return storage.pack(manifest, arrays)


def read_model(path: Path) -> tuple[Sorter, Codebook]:
    manifest, arrays = storage.unpack(path)
    try:
        if manifest["kind"] != _KIND:
            raise ValueError(f"it holds a {manifest['kind']}")
        return _rebuild(manifest, arrays)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise storage.damaged(path, error) from error


def _rebuild(manifest: dict[str, Any], arrays: storage.Arrays) -> tuple[Sorter, Codebook]:
    """Every shape and index is checked here, because the kernels check none."""

    def take(name: str, dtype: type, *shape: int | None, within: range | None = None) -> Any:
        array: Any = arrays[name].astype(dtype, casting="same_kind", copy=False)
        fits = array.ndim == len(shape) and all(
            size in (None, actual) for size, actual in zip(shape, array.shape, strict=True)
        )
        if (
            not fits
            or not np.isfinite(array).all()
            or (within is not None and not np.isin(array, within).all())
        ):
            raise ValueError(f"its array {name} does not fit the rest")
        return array

    stems = split_lines(take("stems", np.uint8, None).tobytes())
    groups, count = manifest["groups"], len(manifest["groups"])
    term_axes = take("term_axes", np.float32, len(stems), None)
    widths = {LSI: term_axes.shape[1], STATIC: DIMENSIONS}
    views = tuple(
        View(
            str(view["name"]),
            take(f"means_{at}", np.float32, len(manifest["languages"]), widths.get(view["name"])),
            float(view["weight"]),
            take(f"probe_{at}", np.float32, None),
        )
        for at, view in enumerate(manifest["views"])
    )
    languages = tuple(lexicon(code).code for code in manifest["languages"])
    if not (count and views and languages):
        raise ValueError("it lacks groups, views or languages")
    axes = take("axes", np.float32, sum(view.means.shape[1] for view in views), None)
    owners, pins = (
        take("subgroup_owners", np.int64, None, within=range(count)),
        take("pinned_hashes", np.uint64, None),
    )
    stop_words = None if manifest["stop_words"] is None else frozenset(map(str, manifest["stop_words"]))
    pairs = Pairs(
        take("pair_hashes", np.uint64, None), take("pair_idf", np.float32, arrays["pair_hashes"].size)
    )
    sorter = Sorter(
        Preparation(Analyzer(languages, stop_words), take("boilerplate", np.uint64, None)),
        Space(Vocabulary(stems, take("idf", np.float32, len(stems))), pairs, term_axes, views, axes),
        Rule(
            take("centres", np.float32, axes.shape[1], count),
            take("term_scores", np.float32, len(stems) + len(pairs.idf), count),
            float(manifest["sharpness"]),
        ),
        Subgroups(take("subgroup_centres", np.float32, len(owners), axes.shape[1]), owners),
        pins,
        take("pinned_labels", np.int64, len(pins), within=range(count)),
    )
    codebook = Codebook(
        take("numbers", np.int64, count, within=range(1, count + 1)),
        take("subnumbers", np.int64, len(owners)),
        tuple(str(group["name"]) for group in groups),
        tuple(group["family"] and int(group["family"]) for group in groups),
        tuple(map(str, manifest["text_columns"])),
    )
    return sorter, codebook
