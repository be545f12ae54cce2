"""What `train` returns, and how it is saved without harm to anything of the user's."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.assign import Assigned, Classifier
from gemsift.jobs.options import PathLike
from gemsift.report.classifier import MARK, headline, render_training, render_training_summary
from gemsift.results.classifier import Assessment, CandidateScore, ClassScore, Suspect, Training
from gemsift.results.classifier_file import CLASSIFIER, pack_classifier
from gemsift.results.model_file import MODEL_FILE
from gemsift.storage import kind_of, write_files
from gemsift.targets import refuse_foreign, refuse_overwriting


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """A classifier and how well it does. In a notebook it shows as a table of its classes.

    Attributes:
        model: Gives new records their classes.
        training: Everything that the report shows.
    """

    model: Classifier
    training: Training
    inputs: tuple[Path, ...] = ()

    @property
    def assessment(self) -> Assessment | None:
        """The figures on held-out rows; None if no class had rows to spare."""
        return self.training.assessment

    @property
    def candidates(self) -> tuple[CandidateScore, ...]:
        """The most accurate first."""
        return self.training.candidates

    @property
    def classes(self) -> tuple[ClassScore, ...]:
        """The largest first."""
        return self.training.classes

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        """The rows that are most likely mislabelled."""
        return self.training.suspects

    @property
    def notes(self) -> tuple[str, ...]:
        return self.training.notes

    def assign(self, data: Any, **options: Any) -> Assigned:
        """Give new records their classes. The options are those of `gemsift.assign`."""
        return self.model.assign(data, **options)

    @fork_safe
    def save(self, path: PathLike | None, *, report: PathLike | None = None) -> None:
        """Write the model to a file or into an existing folder, and the report beside it or to `report`."""
        model, page = checked_places(path, report, self.inputs)
        files = {page: render_training(self.training).encode()} if page else {}
        write_files(files | ({model: pack_classifier(self.model.saved)} if model else {}))

    def __repr__(self) -> str:
        return f"<gemsift.Trained: {headline(self.training)}>"

    def _repr_html_(self) -> str:
        return render_training_summary(self.training)


def places(output: PathLike | None, report: PathLike | None) -> tuple[Path | None, Path | None]:
    """Where the model and the report go."""
    model = None if output is None else Path(output).expanduser()
    if model is not None and (os.path.isdir(model) or os.fspath(output or "").endswith(("/", os.sep))):
        model = model / MODEL_FILE
    if report is not None:
        return model, Path(report).expanduser()
    return model, model and model.with_name(f"{model.name.removesuffix('.gemsift')}.report.html")


def checked_places(
    output: PathLike | None, report: PathLike | None, inputs: Sequence[Path]
) -> tuple[Path | None, Path | None]:
    """The same, if each is free or holds what an earlier `train` wrote."""
    model, page = places(output, report)
    refuse_overwriting(filter(None, (model, page)), inputs)
    if model and page and os.path.realpath(model) == os.path.realpath(page):
        raise InputError(f"The model and the report cannot both be {model}. Give --report another name.")
    if model:
        refuse_foreign(model, lambda path: kind_of(path) == CLASSIFIER, "a gemsift classifier")
    if page:
        refuse_foreign(
            page, lambda path: MARK.encode() in path.read_bytes(), "a report of gemsift train", "--report"
        )
    return model, page
