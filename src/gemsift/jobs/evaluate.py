"""Score groups, predicted classes, or a search's results."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path

from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.run_scores import score_run
from gemsift.reading import Data
from gemsift.results.scores import Scores

_CUTOFF, _DEEPEST = 10, 10**9


@fork_safe
def evaluate(
    data: Data,
    *,
    truth: str | None = None,
    predicted: str | None = None,
    match: str | None = None,
    text: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    qrels: Data | None = None,
    cutoff: int = _CUTOFF,
    per_query: bool = False,
    curve: str | os.PathLike[str] | None = None,
) -> Scores:
    """Score the groups or classes in a table such as `assignments.csv` or, with `qrels`, a search's results.

    Args:
        data: A path, or a table. A run may also be a dict: `{query: {document: score}}`, or ranked lists.
        truth: The column of known labels. Rows without one are left out.
        predicted: The column of groups or of predicted classes; by default the one that gemsift writes.
        match: "name" for predicted classes, or "best" to pair each class with its best group. Detected.
        text: The text that coherence and silhouette are measured on; found from the data when left out.
        use: Or the columns that the silhouette is measured on. With `truth`, only what is named is measured.
        qrels: The relevance judgements: a path, a table, or `{query: {document: grade}}`.
        cutoff: Also measure each query's first so many hits.
        per_query: Give each query's measures too, as `queries`.
        curve: Draw precision against recall in this .svg or .png file.
    """
    if qrels is not None:
        given: dict[str, object] = {
            "--truth": truth,
            "--predicted": predicted,
            "--match": match,
            "--text": text,
            "--use": use,
        }
        _refuse(given, "is for groups and classes, and --qrels for a search. Leave out one of them")
        if not (isinstance(cutoff, Integral) and 1 <= cutoff <= _DEEPEST):
            raise InputError(f"--cutoff must be a whole number from 1 to {_DEEPEST:,}, not {cutoff!r}.")
        picture = None if curve is None else Path(curve).expanduser()
        return score_run(data, qrels, int(cutoff), per_query, picture)
    given = {"--cutoff": cutoff != _CUTOFF, "--per-query": per_query, "--curve": curve}
    _refuse(given, "is for a search. Name its relevance judgements with --qrels")
    if match not in (None, "name", "best"):
        raise InputError(f"--match must be name or best, not {match!r}.")
    _refuse({"--match": match and truth is None}, "needs known labels. Name their column with --truth")
    # Scoring a run should not wait for scikit-learn and Numba, which these load.
    from gemsift.jobs.group_scores import score_groups
    from gemsift.jobs.options import as_names

    return score_groups(data, truth, predicted, match, as_names(text), as_names(use))


def _refuse(options: Mapping[str, object], fault: str) -> None:
    if option := next((name for name, value in options.items() if value), None):
        raise InputError(f"{option} {fault}.")
