"""The files of an output folder, written without harm to anything of the user's."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError, ModelFileError, OutputError
from gemsift.reading.wording import counted
from gemsift.report import render_report
from gemsift.results.assignments import as_csv
from gemsift.results.entities import GRAPH_FILE
from gemsift.results.grouping import Group, Grouping
from gemsift.results.model import Codebook
from gemsift.results.model_file import MODEL_FILE, AnySorter, group_keys, model_id, pack_model
from gemsift.results.segments import Segmentation
from gemsift.results.structures import Taxon
from gemsift.storage import unpack, write_files

REPORT_FILE, _GUIDE, _NEW_GUIDE = "report.html", "guide.toml", "guide.new.toml"
_FILES = (REPORT_FILE, "assignments.csv", "groups.json", _GUIDE, MODEL_FILE)
_TAXONOMY = "taxonomy.json"
# The files that only some runs write.
_OPTIONAL = (_TAXONOMY, GRAPH_FILE)


def refuse_overwriting(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    for output in filter(os.path.exists, outputs):
        if _is_input(output, inputs):
            raise InputError(f"Writing {output} would overwrite the input. Choose another place with -o.")


def _is_input(path: Path, inputs: Sequence[Path]) -> bool:
    return any(os.path.exists(source) and path.samefile(source) for source in inputs)


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Refuse a folder that cannot take the results, before any work is done."""
    if os.path.exists(folder) and not folder.is_dir():
        raise OutputError(f"{folder} is a file, but the results need a folder. Choose another with -o.")
    refuse_overwriting((folder / name for name in _FILES), inputs)


def taxonomy_of(grouping: Grouping | Segmentation) -> Taxon | None:
    return grouping.taxonomy if isinstance(grouping, Grouping) else None


@fork_safe
def save(
    folder: Path,
    grouping: Grouping | Segmentation,
    sorter: AnySorter,
    codebook: Codebook,
    inputs: Sequence[Path],
) -> tuple[str, ...]:
    """Write the files. Returns notes on what was done to spare the user's files."""
    check_folder(folder, inputs)
    files = {
        REPORT_FILE: render_report(grouping).encode(),
        "assignments.csv": as_csv(grouping.assignments),
        "groups.json": _groups_json(grouping).encode(),
        _GUIDE: _guide(grouping, model_id(sorter, codebook), group_keys(sorter, codebook)).encode(),
    }
    if taxonomy := taxonomy_of(grouping):
        files[_TAXONOMY] = _json(asdict(taxonomy)).encode()
    if isinstance(grouping, Grouping) and grouping.graph:
        files[GRAPH_FILE] = grouping.graph.as_graphml()
    refuse_overwriting((folder / name for name in files), inputs)
    absent = [folder / name for name in _OPTIONAL if name not in files]
    try:
        previous = _previous_manifest(folder / MODEL_FILE)
        copies, notes = _spare_users_files(folder, files, previous, model_id(sorter, codebook))
        stale, remarks = _earlier_files(absent, previous, inputs)
    except OSError as error:
        raise OutputError(
            f"Could not read {error.filename}: {error.strerror}. Choose another folder."
        ) from error
    files[MODEL_FILE] = pack_model(
        sorter, codebook, {name: _checksum(content) for name, content in files.items()}
    )
    write_files({folder / name: content for name, content in (copies | files).items()}, stale)
    return (*notes, *remarks)


def _earlier_files(
    paths: Sequence[Path], previous: Mapping[str, Any], inputs: Sequence[Path]
) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    """Of the files that this result lacks: those to remove, as gemsift wrote them, and notes on the rest."""
    present = [path for path in paths if path.is_file() and not _is_input(path, inputs)]
    written = previous.get("written", {})
    stale = tuple(path for path in present if written.get(path.name) == _checksum(path.read_bytes()))
    kept = (path.name for path in present if path not in stale)
    return stale, tuple(f"{name} is untouched, and does not describe this run's groups." for name in kept)


def _spare_users_files(
    folder: Path, files: dict[str, bytes], previous: Mapping[str, Any], new_id: str
) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """Find the files that are not as gemsift last wrote them, by the checksums in the last model.

    An edited guide stays in place, so the new one is renamed in `files`. Of any other, a copy is returned.
    """
    notes, copies = [], {}

    def is_users(name: str) -> bool:
        path = folder / name
        ours = (previous.get("written", {}).get(name), _checksum(files[name]))
        return path.is_file() and _checksum(path.read_bytes()) not in ours

    def keep(name: str, copy: str) -> None:
        copies[copy] = (folder / name).read_bytes()
        notes.append(f"The earlier {name} is kept as {copy}.")

    if is_users(_GUIDE):
        files[_NEW_GUIDE] = files.pop(_GUIDE)
        notes.append(f"{_GUIDE} has been edited, so it is untouched; this run's guide is {_NEW_GUIDE}.")
        old_id = str(previous.get("id", new_id))
        if old_id != new_id and old_id.isalnum() and old_id.encode() in (folder / _GUIDE).read_bytes():
            keep(MODEL_FILE, f"model.{old_id}.gemsift")
    foreign_model = [MODEL_FILE] if not previous and (folder / MODEL_FILE).is_file() else []
    for name in [*filter(is_users, files), *foreign_model]:
        stem, _, suffix = name.rpartition(".")
        options = (f"{stem}.kept-{copy}.{suffix}" for copy in count(1))
        keep(name, next(option for option in options if not os.path.lexists(folder / option)))
    return copies, tuple(notes)


def _previous_manifest(path: Path) -> Mapping[str, Any]:
    try:
        manifest = unpack(path).manifest
    except ModelFileError:
        return {}
    return manifest if isinstance(manifest.get("written"), dict) else {}


def _checksum(content: bytes) -> str:
    return sha256(content).hexdigest()


def _groups_json(grouping: Grouping | Segmentation) -> str:
    taxonomy = taxonomy_of(grouping)
    document = {
        "groups": [_group_fields(group, isinstance(grouping, Grouping)) for group in grouping.groups],
        "families": [asdict(family) for family in grouping.families],
        **({"taxonomy": asdict(taxonomy)} if taxonomy else {}),
        "columns": dict(grouping.columns),
        **({"kinds": dict(grouping.kinds)} if isinstance(grouping, Segmentation) else {}),
        "notes": grouping.notes,
        "run": asdict(grouping.run),
    }
    return _json(document)


def _group_fields(group: Group, of_documents: bool) -> dict[str, Any]:
    """Only co-clusters have `words`, and only groups of documents a summary and a sentiment."""
    wanted = {"words": group.words is not None, "summary": of_documents, "sentiment": of_documents}
    wanted["entities"] = group.entities is not None
    return {key: value for key, value in asdict(group).items() if wanted.get(key, True)}


def _json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _guide(grouping: Grouping | Segmentation, model: str, keys: Sequence[str]) -> str:
    lines = [
        "# The codebook of these groups. Once you edit it, gemsift never overwrites it.",
        "# A key identifies a group of this model, whatever the group is called.",
        f'model = "{MODEL_FILE}"',
        f'model_id = "{model}"',
    ]
    for group, key in zip(grouping.groups, keys, strict=True):
        lines += [
            "",
            f"# Group {group.group}, {counted(group.size, 'record')}: {_escaped(', '.join(group.terms))}",
            "[[group]]",
            f'key = "{key}"',
            f'name = "{_escaped(group.name)}"',
        ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    """For a TOML string or comment. Its escapes are JSON's, but it also forbids the delete character."""
    return json.dumps(text, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f")
