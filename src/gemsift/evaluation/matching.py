"""Groups against known classes."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from gemsift.clustering.agreement import adjusted_rand, cross_table
from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import InputError
from gemsift.evaluation.information import adjusted_information

# The table of classes by groups is dense.
_MOST_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Matches:
    """(classes,) each class's size, the group with the best F-measure for it, and that group's figures."""

    sizes: Ints
    groups: Ints
    precision: Floats
    recall: Floats
    f: Floats


def match_classes(classes: Ints, groups: Ints) -> tuple[dict[str, float], Matches]:
    """The overall scores, and each class's. Both sets of labels count from 0, and no class is empty.

    Precision, recall and F are means over the classes, weighted by size (Larsen and Aone, 1999).
    """
    count, width = int(classes.max()) + 1, int(groups.max()) + 1
    if count * width > _MOST_CELLS:
        raise InputError(
            f"{count:,} classes against {width:,} groups are too many to compare. Check that neither column "
            "is an identifier."
        )
    table = cross_table(classes, groups, count)
    sizes, group_sizes = table.sum(axis=1), table.sum(axis=0)
    measures = 2 * table / (sizes[:, None] + group_sizes)
    rows, best = np.arange(count), measures.argmax(axis=1)
    shared = table[rows, best]
    matches = Matches(
        sizes.astype(np.int64), best, shared / group_sizes[best], shared / sizes, measures[rows, best]
    )
    scores = {
        "precision": sizes @ matches.precision / len(classes),
        "recall": sizes @ matches.recall / len(classes),
        "F": sizes @ matches.f / len(classes),
        "purity": table.max(axis=0).sum() / len(classes),
        "accuracy": table[linear_sum_assignment(table, maximize=True)].sum() / len(classes),
        "AMI": adjusted_information(table),
        "ARI": adjusted_rand(classes, groups),
    }
    return {name: float(value) for name, value in scores.items()}, matches
