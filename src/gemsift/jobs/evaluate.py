"""Score a column of groups, against known labels or by the records themselves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.metrics import silhouette_score

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.compute.hashing import row_hashes, scramble
from gemsift.errors import InputError
from gemsift.evaluation.matching import match_classes
from gemsift.evaluation.shape import shape_scores
from gemsift.features.table import learn_table_space
from gemsift.features.vectorizer import Vectorizer
from gemsift.jobs.options import as_names
from gemsift.reading import Columns, Data, choose_columns, join_texts, read_records
from gemsift.reading.columns import resolve_columns
from gemsift.reading.measurements import read_labels, read_measurements
from gemsift.reading.wording import counted
from gemsift.results.grouping import OWN_COLUMNS

# A Euclidean silhouette takes time as the square of its rows.
_SILHOUETTE_ROWS = 5000
_NO_GROUP = "(none)"


@dataclass(frozen=True, eq=False)
class Scores(Mapping[str, float]):
    """Each measure by name, as in `scores["ARI"]`.

    Attributes:
        classes: With known labels, a row for each: its size, its best group, and their figures.
        notes: Sentences on what was scored.
    """

    measures: dict[str, float]
    classes: pl.DataFrame | None
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> float:
        return self.measures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.measures)

    def __len__(self) -> int:
        return len(self.measures)


@fork_safe
def evaluate(
    data: Data,
    *,
    truth: str | None = None,
    predicted: str = "group",
    text: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
) -> Scores:
    """Score the groups in a table, such as `assignments.csv`.

    Args:
        data: A path, or a table.
        truth: The column of known labels. Rows without one are left out.
        predicted: The column of groups. Against `truth`, the rows without a group count as one group.
        text: The text that coherence and silhouette are measured on; found from the data when left out.
        use: Or the columns that the silhouette is measured on. With `truth`, only what is named is measured.
    """
    records = read_records(data)
    table, notes = records.table, records.notes
    groups, names = read_labels(table[resolve_columns(table, predicted, "--predicted")[0]])
    measures: dict[str, float] = {}
    classes = None
    if truth is not None:
        known, titles = read_labels(table[resolve_columns(table, truth, "--truth")[0]])
        measures, classes = _against(known, titles, groups, names, truth)
        if skipped := int((known < 0).sum()):
            notes += (f'Left out {counted(skipped, "row")} with no "{truth}".',)
    if truth is None or text or use:
        if not (groups >= 0).any():
            raise InputError(
                f'No row has a group in "{predicted}". Name the column of groups with --predicted.'
            )
        named = (
            *resolve_columns(table, as_names(text), "--text"),
            *resolve_columns(table, as_names(use), "--use"),
        )
        own = [
            *resolve_columns(table, predicted, "--predicted"),
            *(OWN_COLUMNS if "group_name" in table else ()),
        ]
        table = table.filter(groups >= 0).drop([name for name in own if name not in named], strict=False)
        columns = choose_columns(table, text=as_names(text), use=as_names(use))
        with threads():
            measures |= _shape(table, columns, bool(use), groups[groups >= 0])
        notes += columns.notes
    return Scores(measures, classes, notes)


def _against(
    known: Ints, titles: Sequence[str], groups: Ints, names: Sequence[str], truth: str
) -> tuple[dict[str, float], pl.DataFrame]:
    if not titles:
        raise InputError(f'--truth: "{truth}" is empty. Name a column of known labels, or leave it out.')
    measures, matches = match_classes(known[known >= 0], groups[known >= 0] + 1)
    classes = {
        "class": titles,
        "size": matches.sizes,
        "group": pl.Series([_NO_GROUP, *names]).gather(matches.groups),
        "precision": matches.precision,
        "recall": matches.recall,
        "F": matches.f,
    }
    return measures, pl.DataFrame(classes)


def _shape(table: pl.DataFrame, columns: Columns, named: bool, groups: Ints) -> dict[str, float]:
    if columns.text:
        return shape_scores(Vectorizer().fit_transform(join_texts(table, columns.text).to_list()), groups)
    used = read_measurements(table, columns, named).used
    space = learn_table_space(used, np.arange(table.height), 0)[0]
    matrix = space.matrix([column for column in used if column.field in space.fields])
    rows = np.argsort(scramble(row_hashes(matrix)), kind="stable")[:: -(-len(matrix) // _SILHOUETTE_ROWS)]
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
