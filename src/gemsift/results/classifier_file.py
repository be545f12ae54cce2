"""A fitted classifier as a manifest and arrays, and back. docs/classification.md describes the format."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gemsift import __version__, storage
from gemsift.classification.calibration import Calibration
from gemsift.classification.cells import BANDS, CellCoding, quantities, slot_bounds
from gemsift.classification.learners import Linear
from gemsift.classification.lexicon import Lexicon
from gemsift.classification.predictor import Predictor
from gemsift.classification.term_weights import whole_weights
from gemsift.classification.views import CELL_VIEWS, STATIC, TERMS, TRANSFORMER, Reader, Weighing
from gemsift.compute.arrays import Bytes, Floats
from gemsift.features.static import DIMENSIONS
from gemsift.language.numbering import split_lines
from gemsift.language.terms import Analyzer
from gemsift.reading.fields import CHOICES, QUANTITIES, Field, field_from_json
from gemsift.storage import Contents

CLASSIFIER = "classifier"


@dataclass(frozen=True, eq=False)
class SavedClassifier:
    """What a model file holds.

    Attributes:
        classes: Their names, largest first.
        method: The name of the candidate that won.
        probe: A transformer's vector for one fixed sentence, which shows if the encoder has changed.
    """

    predictor: Predictor
    classes: tuple[str, ...]
    text_columns: tuple[str, ...]
    label: str
    method: str
    probe: Floats


def pack_classifier(saved: SavedClassifier) -> bytes:
    predictor = saved.predictor
    reader, weighing = predictor.reader, predictor.weighing
    manifest = {
        "kind": CLASSIFIER,
        "gemsift": __version__,
        "label": saved.label,
        "method": saved.method,
        "classes": saved.classes,
        "text_columns": saved.text_columns,
        "analyzer": reader.analyzer and reader.analyzer.as_json(),
        "encoders": reader.encoders,
        "columns": [asdict(field) for field in reader.fields],
        "views": list(predictor.rule.weights),
    }
    arrays: dict[str, Any] = {
        "priors": predictor.priors,
        "biases": predictor.rule.biases,
        "calibration": np.array([predictor.calibration.slope, predictor.calibration.shift]),
        "probe": saved.probe,
        **{f"weights_{view}": own for view, own in predictor.rule.weights.items()},
        **{f"mean_{view}": own for view, own in weighing.means.items()},
    }
    if (lexicon := reader.lexicon) and weighing.terms:
        arrays |= {"stems": _lines(lexicon.stems), "spellings": _lines(lexicon.spellings)}
        arrays |= {"pairs": lexicon.pairs, "letters": lexicon.letters, "idf": weighing.terms.idf}
    if cells := weighing.cells:
        arrays |= {name: np.array(getattr(cells, name)) for name in ("ranges", "edges", "slots", "landmarks")}
        arrays["reach"] = np.array([cells.reach])
    return storage.pack(Contents(manifest, arrays))


def restore_classifier(stored: Contents) -> SavedClassifier:
    """Every shape and index is checked on the way, because the kernels check none."""
    manifest, take = stored.manifest, stored.take
    classes, text_columns = tuple(map(str, manifest["classes"])), tuple(map(str, manifest["text_columns"]))
    reader, weighing = _features(stored, bool(text_columns))
    widths = {view: len(mean) for view, mean in weighing.means.items()}
    if weighing.terms:
        widths[TERMS] = len(weighing.terms.idf)
    if weighing.cells:
        empty = np.full((1, len(reader.fields)), np.nan)
        widths |= {view: getattr(weighing.cells, view)(empty).shape[1] for view in CELL_VIEWS}
    weights = {
        view: take(f"weights_{view}", np.float32, widths[view], len(classes)) for view in manifest["views"]
    }
    priors = take("priors", np.float64, len(classes))
    if len(set(classes)) < max(len(classes), 2) or not weights.keys() >= weighing.means.keys() or not weights:
        raise ValueError("it lacks classes or weights")
    if (priors < 0).any() or not np.isclose(priors.sum(), 1):
        raise ValueError("its priors are not shares")
    rule = Linear(weights, take("biases", np.float64, len(classes)))
    calibration = Calibration(*take("calibration", np.float64, 2).tolist())
    probe = take("probe", np.float32, widths.get(TRANSFORMER, 0))
    predictor = Predictor(reader, weighing, rule, calibration, priors)
    return SavedClassifier(
        predictor, classes, text_columns, str(manifest["label"]), str(manifest["method"]), probe
    )


def _features(stored: Contents, text: bool) -> tuple[Reader, Weighing]:
    fields = tuple(map(field_from_json, stored.manifest["columns"]))
    cells = _cells(stored, fields) if fields else None
    if not text:
        return Reader(None, None, {}, fields), Weighing(None, {}, cells)
    encoders = {str(view): str(name) for view, name in stored.manifest["encoders"].items()}
    widths = {STATIC: DIMENSIONS, TRANSFORMER: None}
    means = {view: stored.take(f"mean_{view}", np.float32, widths[view]) for view in encoders}
    lexicon = _lexicon(stored)
    idf = stored.take("idf", np.float32, int(lexicon.bounds[-1]))
    if (idf < 1).any():
        raise ValueError("its idf is out of range")
    reader = Reader(Analyzer.from_json(stored.manifest["analyzer"]), lexicon, encoders, fields)
    return reader, Weighing(whole_weights(lexicon, idf), means, cells)


def _lexicon(stored: Contents) -> Lexicon:
    stems, spellings = (
        split_lines(stored.take(name, np.uint8, None).tobytes()) for name in ("stems", "spellings")
    )
    lexicon = Lexicon(
        stems, spellings, stored.take("pairs", np.int64, None), stored.take("letters", np.uint64, None)
    )
    halves = np.concatenate(lexicon.halves(np.arange(len(lexicon.pairs))))
    rising = all((keys[1:] > keys[:-1]).all() for keys in (lexicon.pairs, lexicon.letters))
    if (
        not (rising and len(set(stems)) == len(stems) == len(spellings))
        or ((halves < 0) | (halves >= len(stems))).any()
    ):
        raise ValueError("its terms do not fit each other")
    return lexicon


def _cells(stored: Contents, fields: tuple[Field, ...]) -> CellCoding:
    numbers, count = int(quantities(fields).sum()), int(slot_bounds(fields)[-1])
    slots = stored.take("slots", np.int64, count, within=range(-1, count))
    ranges, reach = (
        stored.take("ranges", np.float64, 4, numbers),
        float(stored.take("reach", np.float64, 1)[0]),
    )
    if (
        reach <= 0
        or (ranges[3] <= 0).any()
        or any(field.kind not in (*CHOICES, *QUANTITIES) for field in fields)
    ):
        raise ValueError("its columns cannot be measured")
    landmarks = stored.take("landmarks", np.float32, None, numbers + int(slots.max()) + 1)
    return CellCoding(
        fields, ranges, stored.take("edges", np.float64, numbers, BANDS - 1), slots, landmarks, reach
    )


def _lines(words: list[str]) -> Bytes:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)
