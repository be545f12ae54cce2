"""The files of an output folder, written without harm to anything of the user's."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from gemsift.compute.forks import fork_safe
from gemsift.compute.spool import trimming
from gemsift.errors import OutputError
from gemsift.jobs.guiding.linking import GUIDE_FILE
from gemsift.jobs.sparing import Content, EarlierRun, pieces, summed
from gemsift.reading.wording import counted
from gemsift.report import render_report
from gemsift.results.entities import GRAPH_FILE
from gemsift.results.grouping import Group, Grouping
from gemsift.results.guide_text import guide_text
from gemsift.results.model import Codebook
from gemsift.results.model_file import MODEL_FILE, AnySorter, pack_model
from gemsift.results.segments import Segmentation
from gemsift.results.sheets import csv_pieces
from gemsift.results.structures import Taxon
from gemsift.storage import write_files
from gemsift.targets import refuse_overwriting

REPORT_FILE, _WORKBOOK = "report.html", "groups.xlsx"
_TAXONOMY, _SENTENCES = "taxonomy.json", "sentences.csv"
_FILES = (REPORT_FILE, "assignments.csv", "groups.json", GUIDE_FILE, MODEL_FILE)
# The files that only some runs write.
_OPTIONAL = (_TAXONOMY, GRAPH_FILE, _SENTENCES, _WORKBOOK)


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Refuse a folder that cannot take the results, before any work is done."""
    if os.path.exists(folder) and not folder.is_dir():
        raise OutputError(f"{folder} is a file, but the results need a folder. Choose another with -o.")
    refuse_overwriting((folder / name for name in _FILES), inputs)


def taxonomy_of(grouping: Grouping | Segmentation) -> Taxon | None:
    return grouping.taxonomy if isinstance(grouping, Grouping) else None


def sentences_of(grouping: Grouping | Segmentation) -> pl.DataFrame | None:
    return grouping.sentences if isinstance(grouping, Grouping) else None


@fork_safe
@trimming()
def save(
    folder: Path,
    grouping: Grouping | Segmentation,
    sorter: AnySorter,
    codebook: Codebook,
    inputs: Sequence[Path],
    followed: Path | None,
    *,
    records: bool,
    xlsx: bool,
) -> tuple[str, ...]:
    """Write the files, and return notes on any that were spared. `followed` is this run's guide."""
    check_folder(folder, inputs)
    files = _files(grouping, records, xlsx)
    refuse_overwriting((folder / name for name in files), inputs)
    try:
        earlier = EarlierRun.of(folder)
        copies, notes = earlier.spare(files, grouping.review.guide.model_id, followed)
        stale, remarks = earlier.leftovers([name for name in _OPTIONAL if name not in files], inputs)
    except OSError as error:
        raise OutputError(
            f"Could not read {error.filename}: {error.strerror}. Choose another folder."
        ) from error
    checksums: dict[str, str] = {}
    written = {name: pieces(content) for name, content in copies.items()}
    written |= {name: summed(content, name, checksums) for name, content in files.items()}
    # The model comes last, and is packed only when the checksums are known.
    written[MODEL_FILE] = map(partial(pack_model, sorter, codebook), [checksums])
    write_files({folder / name: content for name, content in written.items()}, stale)
    return (*notes, *remarks)


def _files(grouping: Grouping | Segmentation, records: bool, xlsx: bool) -> dict[str, Content]:
    remarks = {
        own.key: f"Group {own.group}, {counted(own.size, 'record')}: {', '.join(own.terms)}"
        for own in grouping.groups
    }
    files: dict[str, Content] = {
        REPORT_FILE: render_report(grouping, records=records).encode(),
        "assignments.csv": partial(csv_pieces, grouping.assignments),
        "groups.json": _groups_json(grouping).encode(),
        GUIDE_FILE: guide_text(grouping.review.guide, remarks).encode(),
    }
    if taxonomy := taxonomy_of(grouping):
        files[_TAXONOMY] = _json(asdict(taxonomy)).encode()
    if isinstance(grouping, Grouping) and grouping.graph:
        files[GRAPH_FILE] = grouping.graph.as_graphml()
    if (sentences := sentences_of(grouping)) is not None:
        files[_SENTENCES] = partial(csv_pieces, sentences)
    if xlsx:
        from gemsift.report.workbook import workbook_pieces

        files[_WORKBOOK] = partial(workbook_pieces, grouping)
    return files


def _groups_json(grouping: Grouping | Segmentation) -> str:
    taxonomy, review = taxonomy_of(grouping), grouping.review
    document = {
        "groups": [_group_fields(group, isinstance(grouping, Grouping)) for group in grouping.groups],
        "families": [asdict(family) for family in grouping.families],
        **({"taxonomy": asdict(taxonomy)} if taxonomy else {}),
        "columns": dict(grouping.columns),
        **({"kinds": dict(grouping.kinds)} if isinstance(grouping, Segmentation) else {}),
        "findings": [asdict(own) for own in (*review.contrasts.findings, *review.contrasts.trends)],
        "limits": review.contrasts.limits,
        **({"changes": asdict(review.changes)} if review.changes else {}),
        "notes": grouping.notes,
        "run": asdict(grouping.run),
    }
    return _json(document)


def _group_fields(group: Group, of_documents: bool) -> dict[str, Any]:
    """Only co-clusters have `words`, and only groups of documents a summary and a sentiment."""
    wanted = {
        "words": group.words is not None,
        "summary": of_documents,
        "sentiment": of_documents,
        "quotes": of_documents,
    }
    wanted["entities"] = group.entities is not None
    return {key: value for key, value in asdict(group).items() if wanted.get(key, True)}


def _json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
