"""How well k is found on fresh collections: random subsets of each set's labels and rows.

The subsets are drawn from --draw, so a new value gives collections that took no part in tuning.
"""

from common import LABELLED, header, load, options, show  # isort: skip

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

import gemsift

SIZES = (100, 500, 2500)


def subset(table, size, generator):
    labels = table["label"].unique().sort().to_numpy()
    count = generator.integers(2, min(len(labels), size // 20) + 1)
    rows = table.filter(pl.col("label").is_in(generator.choice(labels, count, replace=False).tolist()))
    return rows[generator.permutation(rows.height)[:size]]


def measure(table):
    k = table["label"].n_unique()
    found, given = (gemsift.cluster(table["text"], k=count).labels for count in (None, k))
    scores = [adjusted_rand_score(table["label"], labels) for labels in (found, given)]
    return found.max() / k, *scores


def main():
    parser = options(__doc__, LABELLED)
    parser.add_argument("--draw", type=int, default=2027)
    arguments = parser.parse_args()
    generator, tables = (
        np.random.default_rng(arguments.draw),
        [load(arguments.data, name) for name in arguments.sets],
    )
    header(
        "documents, at most",
        "collections",
        "median of found k / true k",
        "within a factor of 2",
        "ARI",
        "k given: ARI",
    )
    for size in SIZES:
        ratios, found, given = np.array([measure(subset(table, size, generator)) for table in tables * 4]).T
        close = np.mean((ratios >= 0.5) & (ratios <= 2))
        show(size, len(ratios), f"{np.median(ratios):.2f}", f"{close:.0%}", found.mean(), given.mean())


if __name__ == "__main__":
    main()
