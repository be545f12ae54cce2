"""A fitted clustering as a manifest and arrays, and back. docs/files.md describes the format."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path

import numpy as np

from gemsift import __version__, storage
from gemsift.reading.fields import field_from_json
from gemsift.reading.guide_file import guide_from
from gemsift.results.model import Codebook, Memory, Sorter
from gemsift.results.table_file import restore_table_sorter, store_table_sorter
from gemsift.results.table_model import TableSorter
from gemsift.results.text_file import restore_sorter, store_sorter
from gemsift.storage import Contents

MODEL_FILE = "model.gemsift"
_TEXT, _TABLE = "text clustering", "table clustering"

type AnySorter = Sorter | TableSorter


def kept_model_file(id: str) -> str:
    """The name under which a model is kept when a later run takes its place."""
    return f"model.{id}.gemsift"


def model_id(sorter: AnySorter, codebook: Codebook) -> str:
    """A short name for these groups of these rows, by which a guide finds its model."""
    memory = codebook.memory
    digest = blake2b(_centres(sorter) + json.dumps(memory.guide.as_table()).encode(), digest_size=6)
    digest.update(np.ascontiguousarray(memory.row_hashes).data)
    return digest.hexdigest()


def key_prefix(sorter: AnySorter) -> str:
    """Starts the keys of the groups that this model is the first to have."""
    return blake2b(_centres(sorter), digest_size=2).hexdigest()


def _centres(sorter: AnySorter) -> bytes:
    if isinstance(sorter, Sorter):
        return sorter.rule.centres.tobytes()
    return sorter.model.mixture.means.tobytes() + sorter.model.mixture.log_shares.tobytes()


def pack_model(sorter: AnySorter, codebook: Codebook, written: Mapping[str, str]) -> bytes:
    """`written` holds the checksums of the files saved beside the model."""
    groups, memory = zip(codebook.names, codebook.families, strict=True), codebook.memory
    manifest = {
        "kind": _TEXT if isinstance(sorter, Sorter) else _TABLE,
        "gemsift": __version__,
        "id": model_id(sorter, codebook),
        "written": dict(written),
        "text_columns": codebook.text_columns,
        "prior": None if codebook.prior is None else asdict(codebook.prior),
        "groups": [{"name": name, "family": family} for name, family in groups],
        "guide": memory.guide.as_table(),
        "rows": len(memory.row_hashes),
        "sizes": memory.sizes,
        "low_fits": memory.low_fits,
    }
    arrays = {
        "pinned_hashes": sorter.pinned_hashes,
        "pinned_labels": sorter.pinned_labels,
        "numbers": codebook.numbers,
        "subnumbers": codebook.subnumbers,
        "row_hashes": memory.row_hashes,
    }
    own = store_sorter(sorter) if isinstance(sorter, Sorter) else store_table_sorter(sorter)
    return storage.pack(Contents(manifest, arrays) | own)


def read_model(path: Path) -> tuple[AnySorter, Codebook]:
    return storage.restored(path, restore_model)


def restore_model(stored: Contents) -> tuple[AnySorter, Codebook]:
    """Every shape and index is checked on the way, because the kernels check none."""
    manifest, take = stored.manifest, stored.take
    if manifest["kind"] not in (_TEXT, _TABLE):
        raise ValueError(f"it holds a {manifest['kind']}")
    groups, count = manifest["groups"], len(manifest["sizes"])
    prior = None if manifest["prior"] is None else field_from_json(manifest["prior"])
    guide, sizes = guide_from(manifest["guide"]), tuple(map(int, manifest["sizes"]))
    lowest, low = map(float, manifest["low_fits"])
    memory = Memory(guide, take("row_hashes", np.uint64, int(manifest["rows"])), sizes, (lowest, low))
    if not groups or not len(guide.groups) >= count >= (len(prior.levels) if prior else 0):
        raise ValueError("it lacks groups")
    hashes = take("pinned_hashes", np.uint64, None)
    pins = (
        hashes,
        take("pinned_labels", np.int64, len(hashes), within=range(-(manifest["kind"] == _TEXT), count)),
    )
    sorter = (restore_sorter if manifest["kind"] == _TEXT else restore_table_sorter)(stored, count, pins)
    families = [group["family"] for group in groups]
    if not all(own is None or (type(own) is int and 0 < own <= count) for own in families):
        raise ValueError("its families do not fit its groups")
    codebook = Codebook(
        take("numbers", np.int64, count, within=range(len(groups) + 1)),
        take("subnumbers", np.int64, len(sorter.subgroups.owners) if isinstance(sorter, Sorter) else 0),
        tuple(str(group["name"]) for group in groups),
        tuple(families),
        tuple(map(str, manifest["text_columns"])),
        prior,
        memory,
    )
    return sorter, codebook
