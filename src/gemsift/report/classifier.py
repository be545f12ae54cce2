"""The report of a trained classifier."""

from dataclasses import dataclass

import numpy as np

from gemsift.reading.wording import counted
from gemsift.report.templating import assets_of, fill
from gemsift.results.classifier import Assessment, Training

#: In every report, so that a later run knows the file as one that it may replace.
MARK = "gemsift-classifier-report"
_STYLES = ("base", "header", "classifier")
# With more classes a cell has no room for its count, and beyond the second none for a label.
_NUMBERED, _LABELLED = 30, 120
_MOST_SUSPECTS, _MOST_MISTAKES = 100, 12


@dataclass(frozen=True)
class Cell:
    """One filled cell of the confusion matrix. `shade` runs from 0 to 1."""

    row: int
    column: int
    label: str
    predicted: str
    count: int
    shade: float


def headline(training: Training) -> str:
    classes, assessment = counted(len(training.classes), "class", "classes"), training.assessment
    if assessment is None:
        return f"{classes}, by {training.winner.name}; too few rows to assess it."
    low, high = assessment.interval
    return (
        f"Held-out accuracy {assessment.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) on "
        f"{counted(assessment.rows, 'row')} in {classes}, by {training.winner.name}."
    )


def render_training(training: Training) -> str:
    """One HTML page that needs no network. It quotes only the rows that are likely mislabelled."""
    assessment, names = training.assessment, [own.name for own in training.classes]
    order = _confusable_order(assessment) if assessment else []
    context = {
        "run": training,
        "group_noun": "classification",
        "undivided": False,
        "mark": MARK,
        "assessment": assessment,
        "names": names,
        "order": order,
        "cells": _cells(assessment, order, names) if assessment else [],
        "numbered": len(names) <= _NUMBERED,
        "labelled": len(names) <= _LABELLED,
        "mistakes": assessment.confusions(_MOST_MISTAKES) if assessment else [],
        "suspects": training.suspects[:_MOST_SUSPECTS],
    }
    return fill("classifier/report.html", context | assets_of(_STYLES, ()))


def render_training_summary(training: Training) -> str:
    """The headline and the classes as an HTML fragment with no scripts, for notebooks."""
    return fill("classifier/summary.html", {"run": training, "headline": headline(training)})


def _confusable_order(assessment: Assessment) -> list[int]:
    """Many classes are chained so that those taken for each other are neighbours. A few stay by size."""
    links = (assessment.confusion + assessment.confusion.T).astype(np.float64)
    if len(links) <= _MOST_MISTAKES:
        return list(range(len(links)))
    order, pull = [], np.zeros(len(links))
    for _ in links:
        order.append(int(pull.argmax()))
        pull = pull / 2 + links[order[-1]]
        pull[order[-1]] = -np.inf
    return order


def _cells(assessment: Assessment, order: list[int], names: list[str]) -> list[Cell]:
    counts = assessment.confusion[np.ix_(order, order)]
    # The root keeps a single mistake visible in a large class.
    shades = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    return [
        Cell(
            row,
            column,
            names[order[row]],
            names[order[column]],
            int(counts[row, column]),
            float(shades[row, column]),
        )
        for row, column in np.argwhere(counts).tolist()
    ]
