"""A fitted clustering as a manifest and arrays, and back. docs/files.md describes the format."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path

import numpy as np

from gemsift import __version__, storage
from gemsift.reading.fields import field_from_json
from gemsift.results.model import Codebook, Sorter
from gemsift.results.table_file import restore_table_sorter, store_table_sorter
from gemsift.results.table_model import TableSorter
from gemsift.results.text_file import restore_sorter, store_sorter
from gemsift.storage import Contents

MODEL_FILE = "model.gemsift"
_TEXT, _TABLE = "text clustering", "table clustering"

AnySorter = Sorter | TableSorter


def model_id(sorter: AnySorter, codebook: Codebook) -> str:
    """A short name for these groups, by which a guide finds its model."""
    if isinstance(sorter, Sorter):
        centres = sorter.rule.centres.tobytes()
    else:
        centres = sorter.model.mixture.means.tobytes() + sorter.model.mixture.log_shares.tobytes()
    return blake2b(centres + json.dumps(codebook.names).encode(), digest_size=6).hexdigest()


def group_keys(sorter: AnySorter, codebook: Codebook) -> list[str]:
    """A lasting key for each group, in group order. It does not change with the group's name or number."""
    prefix = model_id(sorter, codebook)[:4]
    return [f"{prefix}-{label + 1}" for label in np.argsort(codebook.numbers).tolist()]


def pack_model(sorter: AnySorter, codebook: Codebook, written: Mapping[str, str]) -> bytes:
    """`written` holds the checksums of the files saved beside the model."""
    groups = zip(group_keys(sorter, codebook), codebook.names, codebook.families, strict=True)
    manifest = {
        "kind": _TEXT if isinstance(sorter, Sorter) else _TABLE,
        "gemsift": __version__,
        "id": model_id(sorter, codebook),
        "written": dict(written),
        "text_columns": codebook.text_columns,
        "prior": None if codebook.prior is None else asdict(codebook.prior),
        "groups": [{"key": key, "name": name, "family": family} for key, name, family in groups],
    }
    arrays = {
        "pinned_hashes": sorter.pinned_hashes,
        "pinned_labels": sorter.pinned_labels,
        "numbers": codebook.numbers,
        "subnumbers": codebook.subnumbers,
    }
    own = store_sorter(sorter) if isinstance(sorter, Sorter) else store_table_sorter(sorter)
    return storage.pack(Contents(manifest, arrays) | own)


def read_model(path: Path) -> tuple[AnySorter, Codebook]:
    stored = storage.unpack(path)
    try:
        return _rebuild(stored)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise storage.damaged(path, error) from error


def _rebuild(stored: Contents) -> tuple[AnySorter, Codebook]:
    """Every shape and index is checked on the way, because the kernels check none."""
    manifest, take = stored.manifest, stored.take
    if manifest["kind"] not in (_TEXT, _TABLE):
        raise ValueError(f"it holds a {manifest['kind']}")
    groups, count = manifest["groups"], len(manifest["groups"])
    prior = None if manifest["prior"] is None else field_from_json(manifest["prior"])
    if count < max(len(prior.levels) if prior else 0, 1):
        raise ValueError("it lacks groups")
    hashes = take("pinned_hashes", np.uint64, None)
    pins = hashes, take("pinned_labels", np.int64, len(hashes), within=range(count))
    sorter = (restore_sorter if manifest["kind"] == _TEXT else restore_table_sorter)(stored, count, pins)
    codebook = Codebook(
        take("numbers", np.int64, count, within=range(1, count + 1)),
        take("subnumbers", np.int64, len(sorter.subgroups.owners) if isinstance(sorter, Sorter) else 0),
        tuple(str(group["name"]) for group in groups),
        tuple(group["family"] and int(group["family"]) for group in groups),
        tuple(map(str, manifest["text_columns"])),
        prior,
    )
    return sorter, codebook
