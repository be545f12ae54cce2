"""Every method of grouping documents, by `compare`: AMI with the true k given, and the grouping's seconds."""

from common import header, load, options, show  # isort: skip

import numpy as np

import gemsift
from gemsift.clustering.methods import METHODS

SETS = ("bbc_news", "ag_news", "newsgroups20", "stackoverflow", "banking77")


def main():
    arguments = options(__doc__, SETS).parse_args()
    results = []
    for name in arguments.sets:
        table = load(arguments.data, name).select("text", "label")
        rows = gemsift.compare(table, label="label", k=table["label"].n_unique()).table.to_dicts()
        results.append({row["method"]: (row["AMI"], row["seconds"]) for row in rows})
    header("method", *arguments.sets, "mean", "seconds, all sets")
    figures = {method: np.array([result[method] for result in results]).T for method in METHODS}
    for method in sorted(METHODS, key=lambda method: -figures[method][0].mean()):
        scores, seconds = figures[method]
        show(f"`{method}`", *(f"{score:.2f}" for score in scores), scores.mean(), f"{seconds.sum():.1f}")


if __name__ == "__main__":
    main()
