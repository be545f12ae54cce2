"""Time and memory as the input grows, through the command and through Python.

Each document joins two random texts that share a label. The Python time is that of a second call in one
process, with no files written.
"""

import tempfile
from pathlib import Path

from common import best_time, header, load, options, show  # isort: skip

import polars as pl
from speed import time_gemsift

import gemsift

SIZES = (300, 3_000, 30_000, 300_000)


def joined_pairs(table, size):
    left = table.sample(size, with_replacement=True, seed=0)
    partners = pl.col("text").shuffle(seed=1).over("label")
    return left.select(pl.col("text") + " " + partners)


def main():
    arguments = options(__doc__, ("stackoverflow",)).parse_args()
    table = pl.concat([load(arguments.data, name).select("text", "label") for name in arguments.sets])
    with tempfile.TemporaryDirectory() as folder:
        paths = {size: Path(folder) / f"{size}.csv" for size in SIZES}
        for size, path in paths.items():
            joined_pairs(table, size).write_csv(path)
        # The commands go first: a child's peak memory starts from its parent's.
        commands = {size: min(time_gemsift(path) for _ in range(2)) for size, path in paths.items()}
        header("documents", "command, s", "command, MB", "Python, s")
        for size, (seconds, memory) in commands.items():
            inside = best_time(lambda path=paths[size]: gemsift.cluster(path), 2)[0]
            show(f"{size:,}", f"{seconds:.2f}", memory, f"{inside:.2f}")


if __name__ == "__main__":
    main()
