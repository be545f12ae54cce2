"""gemsift train"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import console, printable, tell, working

if TYPE_CHECKING:
    from gemsift.results.classifier import Training

# More than these would scroll the result off the screen. The report has them all.
_MOST_CLASSES, _MOST_IN_MATRIX, _MOST_MISTAKES, _MOST_SUSPECTS = 25, 10, 8, 5


@click.command()
@options.inputs
@options.option("--label", "COL", "The column of classes.", required=True)
@options.output("MODEL", "The model file to write.", required=True)
@options.repeated("--text", "COL", "Learn from this text; repeatable. [default: the column of prose]")
@options.repeated(
    "--use", "COL", "Learn from this table column; repeatable. [default: all, if there is no prose]"
)
@options.record_id
@options.ignore
@options.repeated("--kind", "COL=KIND", "Say what a column holds, as in zip=category; repeatable.")
@options.option("--where", "CONDITION", 'Only the rows that meet this, as in "split = train".')
@options.option(
    "--method", "NAME", "auto compares all; or naive-bayes, centroid, linear or blend.", default="auto"
)
@options.option("--compare", "NAME", "cross-validation or bootstrap.", default="cross-validation")
@options.repeated("--class-prior", "CLASS=SHARE", "A class's share among new records; repeatable. Or: equal.")
@options.path("--report", "FILE", "Where to write the report. [default: beside the model]")
@options.encoder
@options.language
@options.path("--stop-words", "FILE", "Words to drop. [default: none]")
@options.stemmer
@options.seed
@options.jobs
@options.scheduler
def train(inputs: list[Path], output: Path, report: Path | None, **given: Any) -> None:
    """Learn to classify records from labelled ones, and assess how well it does.

    Example: gemsift train tickets.csv --text body --label team -o team.gemsift
    """
    with working() as progress:
        from gemsift.jobs.train import train as run
        from gemsift.jobs.training.result import places

        trained = run(inputs, output=output, report=report, progress=progress, **given)
    tell(trained.notes)
    for show in (_print_candidates, _print_classes, _print_confusion, _print_suspects, _print_headline):
        show(trained.training)
    model, page = places(output, report)
    tell([f"Saved {model}, for gemsift assign. Open {page} for the report."], "bold")


def _print(title: str, headers: list[str], rows: list[list[Any]]) -> None:
    """Numbers stand to the right and are never cut short. None is a dash."""
    from rich import box
    from rich.table import Column, Table

    def shown(cell: Any) -> str:
        if isinstance(cell, str):
            return printable(" ".join(cell.split()))
        return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else f"{cell:,}"

    columns = [
        Column(header, overflow="fold")
        if isinstance(cell, str)
        else Column(header, justify="right", no_wrap=True)
        for header, cell in zip(headers, rows[0], strict=True)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for row in rows:
        table.add_row(*map(shown, row))
    console().print(title, table, "", sep="\n")


def _print_candidates(training: Training) -> None:
    rows = [[own.name, own.accuracy, own.loss, "chosen" * own.chosen] for own in training.candidates]
    title = f"Candidates, by {training.comparison} on {training.compared:,} rows"
    _print(title, ["Candidate", "Accuracy", "Log loss", ""], rows)


def _print_classes(training: Training) -> None:
    shown = training.classes[:_MOST_CLASSES]
    rows = [[own.name, own.size, own.precision, own.recall, own.f, ", ".join(own.terms[:3])] for own in shown]
    title = (
        "Classes"
        if shown == training.classes
        else f"The {len(shown)} largest of {len(training.classes):,} classes"
    )
    _print(
        f"{title}, measured on the held-out rows",
        ["Class", "Rows", "Precision", "Recall", "F", "Telling"],
        rows,
    )


def _print_confusion(training: Training) -> None:
    assessment, names = training.assessment, [own.name for own in training.classes]
    if assessment is None:
        return
    if len(names) <= _MOST_IN_MATRIX:
        rows = [[f"{at + 1} {names[at]}", *row] for at, row in enumerate(assessment.confusion.tolist())]
        headers = ["Label", *(str(at + 1) for at in range(len(names)))]
        _print("Confusion matrix: held-out rows by label (down) and predicted class (across)", headers, rows)
    elif mistakes := assessment.confusions(_MOST_MISTAKES):
        rows = [[names[label], names[said], count] for label, said, count in mistakes]
        _print("The commonest confusions", ["Label", "Taken for", "Rows"], rows)


def _print_suspects(training: Training) -> None:
    from gemsift.results.values import clip

    rows = [
        [own.row, own.label, own.predicted, clip(own.excerpt, 60)]
        for own in training.suspects[:_MOST_SUSPECTS]
    ]
    if rows:
        title = f"Likely mislabelled: {len(rows)} of {len(training.suspects):,}"
        _print(title, ["Row", "Label", "Looks like", "Record"], rows)


def _print_headline(training: Training) -> None:
    from gemsift.report.classifier import headline

    console().print(headline(training), style="bold", soft_wrap=True)
