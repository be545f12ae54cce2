"""Labelled records in, a classifier and its assessment out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from gemsift.classification.candidates import AUTO, BAYES, CENTROID, LINEAR, METHODS
from gemsift.classification.splits import COMPARISONS, CROSS_VALIDATION
from gemsift.classification.views import STATIC, TRANSFORMER
from gemsift.compute.arrays import Flags
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.assign import Classifier
from gemsift.jobs.classify import probe_of
from gemsift.jobs.options import (
    PathLike,
    as_kinds,
    as_names,
    checked_jobs,
    checked_stemmer,
    checked_stop_words,
    whole_number,
    with_paths,
)
from gemsift.jobs.request import Progress
from gemsift.jobs.settings import view_names
from gemsift.jobs.training.examples import gather_examples
from gemsift.jobs.training.findings import gather_findings
from gemsift.jobs.training.labels import Priors, read_priors
from gemsift.jobs.training.result import Trained, checked_places
from gemsift.jobs.training.steps import Plan, run_steps
from gemsift.jobs.working import working
from gemsift.language.lexicons import lexicon
from gemsift.reading import Columns, Data, Records, choose_columns, read_records
from gemsift.reading.columns import resolve_columns
from gemsift.reading.where import select_rows
from gemsift.reading.wording import counted
from gemsift.results.classifier_file import SavedClassifier

_OTHER_NAMES = {"nb": BAYES, "bayes": BAYES, "nearestcentroid": CENTROID, "rocchio": CENTROID, "svm": LINEAR}
_OTHER_NAMES |= {"linearsvm": LINEAR, "cv": CROSS_VALIDATION}


@fork_safe
def train(
    data: Data,
    *,
    label: str,
    output: PathLike | None = None,
    report: PathLike | None = None,
    text: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    id: str | None = None,
    ignore: str | Sequence[str] = (),
    kind: Mapping[str, str] | str | Sequence[str] = (),
    where: str | None = None,
    method: str | None = None,
    compare: str = CROSS_VALIDATION,
    class_prior: Priors = None,
    encoder: PathLike | None = "static",
    language: str | None = None,
    stop_words: Iterable[str] | PathLike | None = None,
    stemmer: str = "snowball",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Trained:
    """Fit several classifiers, compare them, assess the best on held-out rows, and refit it on every row.

    The result depends on the records, the options and the seed alone: not on row order or threads.

    Args:
        data: A path, a list of paths, a dict of lists, or a pandas, Polars or Arrow table.
        label: The column of classes.
        output: The model file to write. The report goes beside it.
        report: Another place for the report.
        text: The column or columns of text to learn from.
        use: The other column or columns to learn from. With neither this nor `text`, a column of prose is
            used; if there is none, the table's columns are.
        id: The column that identifies a record.
        ignore: Columns to leave alone.
        kind: Kinds for columns, such as {"zip": "category"} or "zip=category". Detected when left out.
        where: Only the rows that meet this condition, such as "split = train".
        method: Compare only "naive-bayes", "centroid", "linear" or "blend" candidates.
        compare: "cross-validation" or "bootstrap".
        class_prior: The classes' shares among new records: "equal", or some such as {"spam": 0.1}.
        encoder: "static", "none", or a transformer's hub name or folder.
        language: An ISO 639-1 code. Detected when left out.
        stop_words: Words to drop, or a file of them. None is dropped otherwise.
        stemmer: "snowball", "porter", "lemma" for dictionary forms, or "none".
        seed: Chooses the held-out rows, the folds and the resamples.
        jobs: Threads to use; all cores by default.
        scheduler: The address of a Dask cluster, whose workers then count, encode and sum the records.
        client: A `dask.distributed.Client`, in place of `scheduler`.
        progress: Called with a few words as each stage starts, and in a long one with the time left.

    Raises:
        InputError: A mistake in the data or the options.
    """
    progress = progress or (lambda stage: None)
    plan = Plan(
        _one_of(method or AUTO, METHODS, "--method"),
        _one_of(compare, COMPARISONS, "--compare"),
        dict(zip((STATIC, TRANSFORMER), view_names(encoder, False)[1:], strict=False)),
        None if language is None else lexicon(language).code,
        checked_stop_words(stop_words),
        checked_stemmer(stemmer),
        whole_number(seed, "--seed", 0, 2**32 - 1),
    )

    with working(checked_jobs(jobs), scheduler, client, progress):
        progress("Reading")
        records = read_records(with_paths(data))
        checked_places(output, report, records.files)
        label, columns = _choose_columns(
            records, label, as_names(text), as_names(use), id, as_names(ignore), as_kinds(kind)
        )
        chosen, remarks = _choose_rows(records, where, columns.kinds)
        examples = gather_examples(records, columns, bool(as_names(use)), label, chosen, plan.seed)
        examples = replace(examples, notes=(*records.notes, *columns.notes, *remarks, *examples.notes))
        priors = read_priors(class_prior, examples.classes, examples.sizes / examples.sizes.sum())
        outcome = run_steps(examples, plan, priors, progress)
        training = gather_findings(records, columns, label, examples, plan, outcome, priors is not None)
        probe = probe_of(outcome.predictor.reader)
    saved = SavedClassifier(
        outcome.predictor, examples.classes, columns.text, label, training.winner.name, probe
    )
    trained = Trained(Classifier(saved), training, records.files)
    if output is not None or report is not None:
        progress("Saving")
        trained.save(output, report=report)
    return trained


def _one_of(name: str, choices: Sequence[str], option: str) -> str:
    key = re.sub(r"[\s_-]", "", str(name).lower())
    if (found := ({own.replace("-", ""): own for own in choices} | _OTHER_NAMES).get(key)) in choices:
        return str(found)
    raise InputError(f"{option}: {name!r} is not one of {', '.join(choices)}.")


def _choose_columns(
    records: Records,
    label: str,
    text: Sequence[str],
    use: Sequence[str],
    id: str | None,
    ignore: Sequence[str],
    kinds: Mapping[str, str],
) -> tuple[str, Columns]:
    if not isinstance(label, str):
        raise InputError('label= names a column. Pass a table, such as {"text": texts, "label": labels}.')
    table, label = records.table, resolve_columns(records.table, label, "--label")[0]
    for option, names in (("--text", text), ("--use", use), ("--ignore", ignore), ("--id", as_names(id))):
        if label in resolve_columns(table, names, option):
            raise InputError(f'"{label}" is given to both --label and {option}. Leave out one of them.')
    columns = choose_columns(table, text=text, use=use, id=id, ignore=(*ignore, label), kinds=kinds)
    lone = table[columns.table[0]] if len(columns.table) == 1 and not (text or use or kinds) else None
    if lone is not None and _holds_phrases(lone):
        # Phrases too short to pass for prose are still text when there is nothing else.
        note = f'Took "{lone.name}", the only other column, as the text.'
        columns = replace(columns, text=columns.table, table=(), notes=(note,))
    return label, columns


def _holds_phrases(column: pl.Series) -> bool:
    return (
        column.dtype == pl.String and 2 * int(column.str.contains(r"\p{L}{2} +\p{L}").sum()) > column.count()
    )


def _choose_rows(records: Records, where: str | None, kinds: Mapping[str, str]) -> tuple[Flags, list[str]]:
    meeting, readable = select_rows(records.table, where, kinds), records.readable
    if not meeting.any():
        raise InputError(f"--where: no row of {records.source} meets {where!r}. Loosen the condition.")
    if not (meeting & readable).any():
        raise InputError(f"No row of {records.source} could be read: {records.problems.drop_nulls()[0]}.")
    reasons = {"that --where passed over": ~meeting, "that could not be read": meeting & ~readable}
    counts = {reason: int(rows.sum()) for reason, rows in reasons.items()}
    return meeting & readable, [
        f"Left out {counted(count, 'row')} {why}." for why, count in counts.items() if count
    ]
