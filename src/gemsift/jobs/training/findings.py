"""The last stage of `train`: what the steps gave, as records that a reader can use."""

from collections.abc import Iterator

import numpy as np

from gemsift.classification.splits import RESUBSTITUTION
from gemsift.jobs.training.examples import Examples
from gemsift.jobs.training.steps import SAMPLE_ROWS, Outcome, Plan
from gemsift.reading import Columns, Records
from gemsift.reading.wording import counted
from gemsift.results.classifier import CandidateScore, ClassScore, Suspect, Training
from gemsift.results.values import clip

# A row is suspect if another class is more likely than not, and so many times as likely as its label.
_LIKELY, _ODDS = 0.5, 20
_MOST_SUSPECTS, _EXCERPT_LENGTH, _FEW_HELD_OUT = 1000, 300, 50


def gather_findings(
    records: Records,
    columns: Columns,
    label: str,
    examples: Examples,
    plan: Plan,
    outcome: Outcome,
    priors: bool,
) -> Training:
    comparison, assessment = outcome.comparison, outcome.assessment
    candidates = (
        CandidateScore(
            own.candidate.name, own.candidate.method, own.accuracy, own.loss, own is comparison.winner
        )
        for own in sorted(comparison.trials, key=lambda trial: (-trial.accuracy, trial.loss))
    )
    classes = (
        ClassScore(
            at + 1,
            name,
            int(examples.sizes[at]),
            int(assessment.confusion[at].sum()) if assessment else 0,
            *(assessment.measures(at) if assessment else (None, None, None)),
            outcome.terms[at],
        )
        for at, name in enumerate(examples.classes)
    )
    return Training(
        source=records.source,
        label=label,
        text_columns=columns.text,
        table_columns=tuple(field.name for field in examples.fields),
        rows=records.table.height,
        labelled=int(examples.sizes.sum()),
        compared=outcome.compared,
        comparison=outcome.compared_by,
        seed=plan.seed,
        candidates=tuple(candidates),
        assessment=assessment,
        classes=tuple(classes),
        suspects=tuple(_suspects(records, columns, examples, outcome)),
        notes=(*examples.notes, *_cautions(outcome, len(examples.rows), priors)),
    )


def _suspects(records: Records, columns: Columns, examples: Examples, outcome: Outcome) -> Iterator[Suspect]:
    probabilities, labels = outcome.probabilities, examples.labels[outcome.unseen]
    leading, own = probabilities.max(axis=1), probabilities[np.arange(len(labels)), labels]
    found = np.flatnonzero((leading > _LIKELY) & (leading > _ODDS * own))
    found = found[np.argsort(-leading[found], kind="stable")[:_MOST_SUSPECTS]]
    places = outcome.unseen[found]
    shown = records.table[examples.rows[places]]
    for at, place, cells in zip(found.tolist(), places.tolist(), shown.iter_rows(named=True), strict=True):
        parts = [
            f"{field.name}: {cells[field.name]}" for field in examples.fields if cells[field.name] is not None
        ]
        text = (
            [] if examples.texts is None else [" ".join(examples.texts[place][: 2 * _EXCERPT_LENGTH].split())]
        )
        yield Suspect(
            int(examples.rows[place]) + 1,
            None if columns.id is None or cells[columns.id] is None else str(cells[columns.id]),
            examples.classes[labels[at]],
            examples.classes[probabilities[at].argmax()],
            float(leading[at]),
            clip("; ".join(filter(None, (*text, *parts))), _EXCERPT_LENGTH),
        )


def _cautions(outcome: Outcome, rows: int, priors: bool) -> Iterator[str]:
    assessment, compared = outcome.assessment, outcome.compared
    if outcome.compared_by == RESUBSTITUTION:
        yield (
            "The rows of each class are all copies of one, so the candidates were scored on their own "
            "training rows: neither those scores nor the confidences mean much. Is the text the label?"
        )
    if assessment is None:
        yield "No class has enough distinct rows to hold one out, so the model was not assessed."
        return
    if assessment.rows < _FEW_HELD_OUT:
        yield f"Only {counted(assessment.rows, 'row')} could be held out, so the accuracy is a rough guide."
    elif assessment.interval[0] <= assessment.baseline and not priors:
        yield "The model is not clearly more accurate than always naming the largest class."
    if assessment.fitted > compared:
        assessed = f", and the winner was assessed within {SAMPLE_ROWS:,}" if rows > SAMPLE_ROWS else ""
        yield (
            f"The candidates were compared on a sample of {compared:,} rows{assessed}. Mislabelled rows were "
            "sought among the compared and the held-out. The saved model learned from all."
        )
    if priors:
        yield (
            "The held-out figures include your class priors, but those rows have the input's own mix of "
            "classes, so judge by each class's recall."
        )
