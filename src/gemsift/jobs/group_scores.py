"""Score a column of groups, against known labels or by the records themselves."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import threads
from gemsift.errors import InputError
from gemsift.evaluation.classes import class_scores
from gemsift.evaluation.matching import match_classes
from gemsift.reading import Columns, Data, choose_columns, join_texts, read_records
from gemsift.reading.choices import level_keys
from gemsift.reading.columns import resolve_columns
from gemsift.reading.measurements import read_labels, read_measurements
from gemsift.reading.wording import counted
from gemsift.results.grouping import OWN_COLUMNS
from gemsift.results.scores import Scores

# A Euclidean silhouette takes time as the square of its rows.
_SILHOUETTE_ROWS = 5000
_NO_GROUP = "(none)"
_GROUP, _NAME = "group", "group_name"


def score_groups(
    data: Data,
    truth: str | None,
    predicted: str | None,
    match: str | None,
    text: Sequence[str],
    use: Sequence[str],
) -> Scores:
    """The options are those of `evaluate`."""
    records = read_records(data)
    table, notes = records.table, records.notes
    chosen, predicted = predicted, _GROUP if predicted is None else predicted
    cells = table[resolve_columns(table, predicted, "--predicted")[0]]
    groups, names = read_labels(cells)
    measures: dict[str, float] = {}
    classes = None
    if truth is not None:
        known, titles = read_labels(table[resolve_columns(table, truth, "--truth")[0]])
        if not titles:
            raise InputError(f'--truth: "{truth}" is empty. Name a column of known labels, or leave it out.')
        # `assign` writes a class's number under "group", and its name beside it.
        cells = table[_NAME] if chosen is None and _NAME in table else cells
        scores = _by_name(known, titles, cells, match, _by_best_group(known, titles, groups, names))
        measures, classes, notes = scores.measures, scores.classes, notes + scores.notes
        if skipped := int((known < 0).sum()):
            notes += (f'Left out {counted(skipped, "row")} with no "{truth}".',)
    if truth is None or text or use:
        if not (groups >= 0).any():
            raise InputError(
                f'No row has a group in "{predicted}". Name the column of groups with --predicted.'
            )
        named = (
            *resolve_columns(table, text, "--text"),
            *resolve_columns(table, use, "--use"),
        )
        own = [
            *resolve_columns(table, predicted, "--predicted"),
            *(OWN_COLUMNS if "group_name" in table else ()),
        ]
        table = table.filter(groups >= 0).drop([name for name in own if name not in named], strict=False)
        columns = choose_columns(table, text=text, use=use)
        with threads():
            measures |= _shape(table, columns, bool(use), groups[groups >= 0])
        notes += columns.notes
    return Scores(measures, classes, notes)


def _by_name(known: Ints, titles: Sequence[str], cells: pl.Series, match: str | None, best: Scores) -> Scores:
    """The scores of cells that name classes; `best` if they turn out to be groups."""
    guesses, all_titles = _as_classes(cells, titles)
    guesses, known = guesses[known >= 0], known[known >= 0]
    named = 2 * np.count_nonzero((guesses >= 0) & (guesses < len(titles))) > np.count_nonzero(guesses >= 0)
    if match == "best" or not (match or named):
        return best
    scores = class_scores(known, guesses, len(all_titles))
    # Groups that are numbered from 1 share their names with classes that are, by accident.
    numbered = cells.name != _NAME and all(title.lstrip("-").isdigit() for title in titles)
    if not match and numbered and scores.accuracy < best["accuracy"]:
        note = f'Took the numbers in "{cells.name}" for groups. If they are classes, pass --match name.'
        return Scores(best.measures, best.classes, (note,))
    figures = {"size": scores.sizes, "predicted": scores.predicted, "precision": scores.precision}
    classes = pl.DataFrame({"class": all_titles, **figures, "recall": scores.recall, "F": scores.f})
    measures = scores.measures | {name: best[name] for name in ("purity", "AMI", "ARI")}
    note = f'Took "{cells.name}" for predicted classes: a row is right if it names its own.'
    return Scores(measures, classes.filter(scores.sizes + scores.predicted > 0), () if match else (note,))


def _as_classes(cells: pl.Series, titles: Sequence[str]) -> tuple[Ints, list[str]]:
    """Each cell's place in a list of the titles and then the cells' own names, or -1; and that list."""
    labels, names = read_labels(cells)
    titles = [*titles, *names]
    keys = level_keys(pl.Series(titles, dtype=pl.String)).to_list()
    firsts = {key: at for at, key in reversed(list(enumerate(keys)))}
    return np.array([*(firsts[key] for key in keys[len(titles) - len(names) :]), -1])[labels], titles


def _by_best_group(known: Ints, titles: Sequence[str], groups: Ints, names: Sequence[str]) -> Scores:
    measures, matches = match_classes(known[known >= 0], groups[known >= 0] + 1)
    classes = {
        "class": titles,
        "size": matches.sizes,
        "group": pl.Series([_NO_GROUP, *names]).gather(matches.groups),
        "precision": matches.precision,
        "recall": matches.recall,
        "F": matches.f,
    }
    return Scores(measures, pl.DataFrame(classes), ())


def _shape(table: pl.DataFrame, columns: Columns, named: bool, groups: Ints) -> dict[str, float]:
    # Scoring against labels should not wait for scikit-learn and Numba.
    from sklearn.metrics import silhouette_score

    from gemsift.compute.hashing import scramble
    from gemsift.compute.long_tables import table_hashes
    from gemsift.evaluation.shape import shape_scores
    from gemsift.features.table import learn_table_space
    from gemsift.features.vectorizer import Vectorizer

    if columns.text:
        return shape_scores(Vectorizer().fit_transform(join_texts(table, columns.text).to_list()), groups)
    used = read_measurements(table, columns, named).used
    space = learn_table_space(used, np.arange(table.height), 0)[0]
    matrix = space.matrix([column for column in used if column.field in space.fields])
    rows = np.argsort(scramble(table_hashes(matrix)), kind="stable")[:: -(-len(matrix) // _SILHOUETTE_ROWS)]
    points = []
    for values, is_category in zip(matrix[rows].T, space.categorical, strict=True):
        seen = values[~np.isnan(values)]
        if is_category:
            points.append(values[:, None] == np.unique(seen))
        elif len(seen):
            points.append(np.nan_to_num((values - seen.mean()) / (seen.std() or 1))[:, None])
    measurable = 1 < len(np.unique(groups[rows])) < len(rows)
    return {
        "silhouette": float(silhouette_score(np.hstack(points) * 1.0, groups[rows])) if measurable else 0.0
    }
