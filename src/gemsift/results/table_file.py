"""The parts of a saved model that read a table."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gemsift.clustering.gem.coding import Coding
from gemsift.clustering.gem.model import GroupMixture
from gemsift.clustering.gem.records import SHAPES, Mixture
from gemsift.features.scales import Scale
from gemsift.features.table import TableSpace
from gemsift.reading.fields import CHOICES, Field, field_from_json
from gemsift.results.table_model import TableSorter, TextAxes
from gemsift.results.text_file import restore_space, store_space
from gemsift.storage import Contents

# JSON and the check for damage both want finite numbers, and a fence may be infinite.
_LARGEST = np.finfo(np.float64).max


def store_table_sorter(sorter: TableSorter) -> Contents:
    model, coding = sorter.model, sorter.model.coding
    columns = zip(sorter.space.fields, sorter.space.scales, strict=True)
    manifest = {
        "columns": [{"field": asdict(field), "scale": asdict(scale)} for field, scale in columns],
        "shape": SHAPES[model.mixture.shape[0]],
    }
    arrays = {f"coding_{name}": array for name, array in asdict(coding).items()}
    arrays |= {f"mixture_{name}": array for name, array in model.mixture._asdict().items() if name != "shape"}
    arrays |= {
        "coding_fences": coding.fences.clip(-_LARGEST, _LARGEST),
        "owners": model.owners,
        "voters": model.voters,
    }
    if sorter.text is None:
        return Contents(manifest, arrays)
    text = store_space(sorter.text.preparation, sorter.text.space)
    return text | Contents(manifest, arrays | {"text_axes": sorter.text.axes})


def restore_table_sorter(stored: Contents, count: int, pins: tuple[Any, Any]) -> TableSorter:
    fields = tuple(field_from_json(column["field"]) for column in stored.manifest["columns"])
    scales = tuple(
        _scale(column["scale"], field)
        for column, field in zip(stored.manifest["columns"], fields, strict=True)
    )
    space, text = TableSpace(fields, scales), None
    if not fields:
        raise ValueError("it has no columns")
    if stored.manifest["text_columns"]:
        preparation, words = restore_space(stored)
        text = TextAxes(preparation, words, stored.take("text_axes", np.float32, words.axes.shape[1], None))
    coding = _coding(stored, len(space.categorical) + (text.axes.shape[1] if text else 0))
    owners = stored.take("owners", np.int64, None, within=range(count))
    voters = stored.take("voters", np.bool_, len(owners))
    if len(np.unique(owners[voters])) != count or (np.diff(owners) < 0).any():
        raise ValueError("its components do not match its groups")
    return TableSorter(
        space, text, GroupMixture(coding, _mixture(stored, coding, len(owners)), owners, voters), *pins
    )


def _scale(data: dict[str, Any], field: Field) -> Scale:
    spike, floor = (None if data[name] is None else float(data[name]) for name in ("spike", "floor"))
    codes = tuple(None if code is None else int(code) for code in data["codes"])
    steps, edges = (tuple(map(float, data[name])) for name in ("steps", "edges"))
    scale = Scale(steps, codes, spike, floor, float(data["offset"]), edges)
    if len(codes) != (len(field.levels) if field.kind in CHOICES else 0) or (
        floor is not None and scale.offset <= 0
    ):
        raise ValueError(f"the scale of {field.name} does not fit it")
    return scale


def _coding(stored: Contents, features: int) -> Coding:
    numeric, categorical = (
        stored.take(f"coding_{name}", np.int64, None) for name in ("numeric", "categorical")
    )
    levels = stored.take("coding_levels", np.float64, None)
    starts = stored.take("coding_starts", np.int64, len(categorical) + 1)
    centres, scales = (
        stored.take(f"coding_{name}", np.float64, len(numeric)) for name in ("centres", "scales")
    )
    in_order = starts[0] == 0 and starts[-1] == len(levels) and (np.diff(starts) >= 0).all()
    if not in_order or sorted([*numeric, *categorical]) != list(range(features)) or (scales <= 0).any():
        raise ValueError("its coding does not fit its columns")
    fences = stored.take("coding_fences", np.float64, 2, len(numeric))
    return Coding(numeric, centres, scales, fences, categorical, levels, starts)


def _mixture(stored: Contents, coding: Coding, components: int) -> Mixture:
    like = Mixture.standard(1, len(coding.numeric), len(coding.levels))
    arrays = [
        stored.take(f"mixture_{name}", np.float64, components, *array.shape[1:])
        for name, array in zip(like._fields[:-2], like, strict=False)
    ]
    strengths = stored.take("mixture_strengths", np.float64, len(SHAPES))
    return Mixture._make([*arrays, strengths, np.array([SHAPES.index(stored.manifest["shape"])])])
