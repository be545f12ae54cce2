"""`cluster` on unedited exports: the segments, the outcome, and agreement under the bootstrap."""

from common import best_time, header, options, show  # isort: skip

import subprocess
import sys
import tempfile

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

import gemsift


def bootstrap(table, labels, seed):
    """Do the whole job again on resampled rows, k included, and compare its labels of the original rows."""
    again = gemsift.cluster(table.sample(fraction=1, with_replacement=True, seed=seed), outcome="label")
    return adjusted_rand_score(labels, again.assign(table).labels), len(again.groups)


def command_seconds(path):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "gemsift", "cluster", path, "--outcome", "label", "-o", folder]
        return best_time(lambda: subprocess.run(command, check=True, capture_output=True), 2)[0]


def main():
    parser = options(__doc__, ("marketing_campaign", "telco_churn"))
    parser.add_argument("--resamples", type=int, default=20)
    arguments = parser.parse_args()
    for name in arguments.sets:
        path = arguments.data / name / "table.csv.gz"
        seconds, result = best_time(lambda: gemsift.cluster(path, outcome="label"), 2)  # noqa: B023
        header(name, "share", "stability", "outcome")
        for group in result.groups:
            share = group.size / len(result.labels)
            show(group.name, f"{share:.1%}", f"{group.stability:.2f}", f"{group.outcome.value:.1%}")
        table = pl.read_csv(path, infer_schema=False)
        runs = [bootstrap(table, result.labels, seed) for seed in range(arguments.resamples)]
        agreements, counts = np.array(runs).T
        unused = [column for column, role in result.grouping.columns.items() if role != "used"]
        print(f"\nNot used: {', '.join(unused)}. Rows without a group: {(result.labels == 0).sum()}.")
        print(f"Bootstrap ARI: mean {agreements.mean():.3f}, least {agreements.min():.3f}.")
        print(f"Segments in each resample: {counts.astype(int)}.")
        print(f"Seconds: {seconds:.1f} in Python, {command_seconds(path):.1f} for the command.\n")


if __name__ == "__main__":
    main()
