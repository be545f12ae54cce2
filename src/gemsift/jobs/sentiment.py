"""Score how positive or negative each record's text is."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Floats
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.options import PathLike, as_names, checked_jobs, with_paths
from gemsift.language.lexicons import language_codes, lexicon
from gemsift.language.sentiment import COVERED, NEUTRAL, checked_language, read_sentiment
from gemsift.reading import Data, choose_columns, join_texts, read_records
from gemsift.reading.columns import resolve_columns
from gemsift.reading.wording import counted
from gemsift.results.sheets import as_csv, input_names
from gemsift.storage import write_files
from gemsift.targets import opening, refuse_foreign, refuse_overwriting

_SCORE, _NOTE = "sentiment", "sentiment_note"
_NO_TEXT = "no words"
# A header longer than this is not one that gemsift wrote.
_LONGEST_HEADER = 1 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Sentiments:
    """Records with their sentiment.

    Attributes:
        table: The input's rows and columns, then `sentiment`, and `sentiment_note` to say why a row has none.
            `sentiments["sentiment"]` is short for one of its columns.
        scores: The `sentiment` column as an array: from -1 to 1, and NaN for none.
        summary: `rows`, how many were `scored`, their `mean`, and the shares that are `positive`, `neutral`
            and `negative`. It has one row, or one for each value of `by`.
        notes: Sentences on how the input was read.
    """

    table: pl.DataFrame
    scores: Floats
    summary: pl.DataFrame
    notes: tuple[str, ...]

    def __getitem__(self, column: str) -> pl.Series:
        return self.table[column]

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return repr(self.table)


@fork_safe
def sentiment(
    data: Data,
    *,
    output: PathLike | None = None,
    text: str | Sequence[str] = (),
    by: str | None = None,
    model: PathLike | None = None,
    language: str | None = None,
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Sentiments:
    """Score each record's text from -1, negative, to 1, positive.

    Args:
        data: A path, a list of `Path` objects, a list of texts, or a table.
        output: A CSV file to write the table to.
        text: The text columns; by default the column of prose.
        by: A column whose values each get a row of the summary.
        model: A classifier's hub name or folder; by default the built-in English lists.
        language: The code of the language of all the texts; by default each text's is detected.
        jobs: Threads to use; all cores by default.
        progress: Called with the name of each stage.
    """
    tell, jobs, language = progress or (lambda _: None), checked_jobs(jobs), checked_language(language)
    path = None if output is None else Path(output).expanduser()
    tell("Reading")
    with threads(jobs):
        records = read_records(with_paths(data))
        if path is not None:
            _check_output(path, records.files)
        groups = None if by is None else records.table[resolve_columns(records.table, by, "--by")[0]]
        columns = choose_columns(records.table, text=as_names(text), need_text=True)
        texts = join_texts(records.table, columns.text).set(records.problems.is_not_null(), "")
        scores, reasons, notes = _score(texts.to_list(), model, language, tell)
    scores = scores.round(3) + 0.0
    own = pl.DataFrame(
        {_SCORE: pl.Series(scores, nan_to_null=True), _NOTE: records.problems.fill_null(reasons)}
    )
    table = _beside(records.table, own)
    if path is not None:
        write_files({path: as_csv(table)})
    return Sentiments(table, scores, _summary(own[_SCORE], groups), (*records.notes, *columns.notes, *notes))


def _score(
    texts: list[str], model: PathLike | None, language: str | None, tell: Callable[[str], None]
) -> tuple[Floats, pl.Series, list[str]]:
    """The scores, each text's reason for having none, and notes."""
    classifier, covered, notes = None, COVERED, []
    if model is not None:
        from gemsift.features.hub_classifier import load_classifier

        tell("Loading the model")
        folder = Path(model).expanduser()
        is_folder = bool(os.fspath(model)) and os.path.isdir(folder)
        classifier = load_classifier(str(folder.resolve()) if is_folder else os.fspath(model))
        covered, notes = classifier.languages, classifier.notes
    tell("Scoring")
    readings = read_sentiment(texts, language)
    filled = readings.languages != ""
    wanted = np.isin(readings.languages, covered) if covered else filled
    scores = np.where(wanted, readings.scores, np.nan)
    if classifier is not None:
        scores[wanted] = classifier.score([texts[row] for row in np.flatnonzero(wanted)])
    foreign = filled & ~wanted
    if foreign.any():
        notes.append(_coverage_note(int(foreign.sum()), covered))
    return scores, _reasons(np.isnan(scores), foreign, readings.languages), notes


def _language_name(code: str) -> str:
    return lexicon(code).name if code in language_codes() else "unknown" if code == "und" else code


def _reasons(unscored: Flags, foreign: Flags, languages: np.ndarray) -> pl.Series:
    codes, places = np.unique(languages[foreign], return_inverse=True)
    reasons = [None, _NO_TEXT, *(f"language not covered: {_language_name(code)}" for code in codes.tolist())]
    choices = unscored.astype(np.int64)
    choices[foreign] = places + 2
    return pl.Series(reasons, dtype=pl.String).gather(choices)


def _coverage_note(rows: int, covered: Sequence[str]) -> str:
    return (
        f"Gave no score to {counted(rows, 'row')} in another language: the model covers "
        f"{', '.join(map(_language_name, covered))}. Choose another with --model, or set --language if the "
        "language was misjudged."
    )


def _beside(given: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """The user's columns, renamed where they clash, and then gemsift's."""
    return given.rename(input_names(own.columns, given.columns)).hstack(own)


def _summary(scores: pl.Series, groups: pl.Series | None) -> pl.DataFrame:
    score = pl.col(_SCORE)
    measures = {
        "rows": pl.len(),
        "scored": score.count(),
        # Sums of whole thousandths do not depend on the order of the rows.
        "mean": (score * 1000).round().mean() / 1000,
        "positive": (score >= NEUTRAL).mean(),
        "neutral": (score.abs() < NEUTRAL).mean(),
        "negative": (score <= -NEUTRAL).mean(),
    }
    if groups is None:
        return scores.to_frame().select(**measures)
    keys = groups.alias("key")
    found = pl.DataFrame([keys, scores]).group_by("key").agg(**measures)
    # Files are read as text, in which 10 would come before 2.
    number = pl.col("key").cast(pl.String).str.strip_chars().cast(pl.Float64, strict=False)
    found = found.sort(number, "key", nulls_last=True)
    return _beside(found["key"].alias(groups.name).to_frame(), found.drop("key"))


def _check_output(path: Path, inputs: Sequence[Path]) -> None:
    refuse_overwriting([path], inputs)
    if path.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"The scores are written as CSV, so {path.name} would mislead. Name a .csv file.")
    # A quoted column name may hold a line break.
    header = f",{_SCORE},{_NOTE}\n".encode()
    refuse_foreign(path, lambda own: header in opening(own, _LONGEST_HEADER), "a file of gemsift sentiment")
