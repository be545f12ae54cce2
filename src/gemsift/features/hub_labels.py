"""What a hub classifier says of itself: the sentiment that each label stands for, and its languages."""

import re
from collections.abc import Sequence

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.features.hub import ModelFiles, require
from gemsift.language.lexicons import language_codes, lexicon

_POLES = {
    -1: r"neg|negativ[eo]?|négatif|bearish|bad",
    0: r"neu|neutral|neutr[eo]|mixed",
    1: r"pos|positiv[eo]?|positif|bullish|good",
}
_STRENGTHS = {"very": 2.0, "strongly": 2.0, "extremely": 2.0, "": 1.0, "somewhat": 0.5, "slightly": 0.5}
_NUMBERED = re.compile(r"(?:label )?(\d+)")
_STARS = re.compile(r"(\d+) ?stars?")
# Sentiment is labelled in two, three or five steps. Other counts of unnamed labels are topics or emotions.
_USUAL_STEPS = (2, 3, 5)


def _plain(label: str) -> str:
    return re.sub(r"[\s_-]+", " ", label.strip().lower())


def are_unnamed(labels: Sequence[str]) -> bool:
    """Whether the labels are bare numbers, as LABEL_0 is."""
    return all(_NUMBERED.fullmatch(_plain(label)) for label in labels)


def label_values(labels: Sequence[str]) -> Floats | None:
    """Each label's sentiment from -1 to 1, or None if the labels are not a scale of sentiment."""
    names = list(map(_plain, labels))
    steps = [_STARS.fullmatch(name) for name in names]
    if are_unnamed(labels) and len(labels) in _USUAL_STEPS:
        steps = [_NUMBERED.fullmatch(name) for name in names]
    if len(set(names)) > 1 and all(steps):
        return 2 * np.argsort(np.argsort([int(step[1]) for step in steps if step])) / (len(steps) - 1) - 1
    values = np.array(list(map(_named_value, names)))
    # A comparison with NaN, the value of an unknown label, is false.
    return values / np.abs(values).max() if len(values) and values.min() < 0 < values.max() else None


def _named_value(name: str) -> float:
    strength, _, pole = name.rpartition(" ")
    sign = next((sign for sign, pattern in _POLES.items() if re.fullmatch(pattern, pole)), np.nan)
    return sign * _STRENGTHS.get(strength, np.nan)


def card_languages(files: ModelFiles) -> tuple[str, ...]:
    """The ISO 639-1 codes in the model card. None of them, if it sets no limit that can be read."""
    card = files.find("README.md")
    metadata = (require("huggingface_hub").metadata_load(card) if card else None) or {}
    listed = metadata.get("language", [])
    by_name = {lexicon(code).name.lower(): code for code in language_codes()}
    # YAML reads an unquoted "no", which is Norwegian, as false.
    names = [
        "no" if name is False else str(name) for name in (listed if isinstance(listed, list) else [listed])
    ]
    codes = [by_name.get(_plain(name), _plain(name).partition(" ")[0]) for name in names]
    if {"multilingual", "mul"} & set(codes):
        return ()
    return tuple(dict.fromkeys(code for code in codes if len(code) == 2))
