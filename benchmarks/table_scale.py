"""Long tables of ten numbers: GEM with k to be found, beside one GaussianMixture fit on a tenth of the rows.

The peer is given the true k and its defaults. Each figure is from a fresh process, whose peak memory includes
the table. An estimator's time is that of `fit` alone, after a small fit has loaded its code; a command's is
that of the whole process. "Best ARI" labels each row by the Gaussians that it was drawn from.
"""

from common import CACHE, best_time, header, show  # isort: skip

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from speed import measure

COLUMNS, BLOCK = 10, 500_000
# The groups, and the typical distance between centres in standard deviations. The first two are gem_speed's.
DRAWS = {"overlapping": (12, 5), "crowded": (6, 3.5), "separated": (6, 15)}
# Agreement is measured on so many rows.
SCORED = 200_000


def gaussians(name):
    """The shares, the matrices that shape standard normal rows, and the centres."""
    k, distance = DRAWS[name]
    generator = np.random.default_rng([COLUMNS, k])
    shares = generator.dirichlet([6] * k)
    shapes = np.eye(COLUMNS) + generator.standard_normal((k, COLUMNS, COLUMNS)) * 0.3 / COLUMNS**0.5
    return shares, shapes, generator.standard_normal((k, COLUMNS)) * distance / (2 * COLUMNS) ** 0.5


def draw(name, rows):
    """The rows and their labels, drawn in blocks so that nothing else takes memory."""
    (shares, shapes, centres), generator = gaussians(name), np.random.default_rng(0)
    points, labels = np.empty((rows, COLUMNS)), np.empty(rows, np.int8)
    for start in range(0, rows, BLOCK):
        own = generator.choice(len(shares), BLOCK, p=shares)
        block = generator.standard_normal((BLOCK, COLUMNS))
        for label, (shape, centre) in enumerate(zip(shapes, centres, strict=True)):
            block[own == label] = block[own == label] @ shape + centre
        points[start : start + BLOCK], labels[start : start + BLOCK] = (
            block[: rows - start],
            own[: rows - start],
        )
    return points, labels


def agreement(name, labels):
    from sklearn.metrics import adjusted_rand_score

    labels = labels[:SCORED]
    return adjusted_rand_score(draw(name, len(labels))[1], labels)


def best_labels(name):
    points = draw(name, SCORED)[0]
    logs = [
        np.log(share)
        - np.linalg.slogdet(shape)[1]
        - np.square((points - centre) @ np.linalg.inv(shape)).sum(1) / 2
        for share, shape, centre in zip(*gaussians(name), strict=True)
    ]
    return np.argmax(logs, axis=0)


def fit_here(method, name, rows, report):
    """In a process of its own."""
    from sklearn.mixture import GaussianMixture

    from gemsift import GEM

    model = GEM() if method == "gem" else GaussianMixture(DRAWS[name][0], random_state=0)
    points = draw(name, int(rows))[0]
    model.fit(points[:2000])
    seconds = best_time(lambda: model.fit(points), 1)[0]
    found = f"{model.n_clusters_} of {model.n_components_}" if method == "gem" else ""
    Path(report).write_text(json.dumps([seconds, found, agreement(name, model.predict(points[:SCORED]))]))


def fit(method, name, rows):
    """Seconds, peak megabytes, the groups and components found, and the ARI."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        memory = measure(__file__, "--inside", "fit_here", method, name, rows, report)[1]
        seconds, *answers = json.loads(report.read_text())
    return seconds, memory, *answers


def write_here(name, rows, path):
    table = pl.DataFrame(draw(name, int(rows))[0].round(4), [f"x{at}" for at in range(COLUMNS)])
    partial = Path(f"{path}.part")
    (table.write_csv if path.endswith(".csv") else table.write_parquet)(partial)
    partial.rename(path)


def cached(name, rows, suffix):
    """Another process writes it, because a child's peak memory starts from its parent's."""
    path = CACHE / f"table_{name}_{rows}.{suffix}"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        subprocess.run(
            [sys.executable, __file__, "--inside", "write_here", name, str(rows), path], check=True
        )
    return path


def commands(name, rows, suffix, assigning=True):
    """Seconds and peak megabytes of `cluster` and of `assign`, the number of groups, and the ARI."""
    path = cached(name, rows, suffix)
    with tempfile.TemporaryDirectory() as folder:
        figures = measure("-m", "gemsift", "cluster", path, "-o", folder)
        if assigning:
            figures += measure("-m", "gemsift", "assign", folder, path, "-o", Path(folder) / "again.csv")
        groups = pl.scan_csv(Path(folder) / "assignments.csv").head(SCORED).select("group").collect()["group"]
    return *figures, groups.n_unique(), agreement(name, groups.to_numpy())


def estimator_part(names, rows):
    titles = "GEM, s", "MB", "groups of components", "ARI", "peer on a tenth, s", "MB", "ARI", "best ARI"
    header(f"{rows:,} rows", "true k", *titles, "times faster")
    for name in names:
        ours, (seconds, memory, _, score) = fit("gem", name, rows), fit("peer", name, rows // 10)
        best = agreement(name, best_labels(name))
        show(name, DRAWS[name][0], *ours, seconds, memory, score, best, seconds / ours[0])


def command_part(names, rows):
    header(
        f"{rows:,} rows", "file", "cluster, s", "MB", "assign, s", "MB", "groups", "ARI", "peer on a tenth, s"
    )
    for name in names[:1]:
        peer = fit("peer", name, rows // 10)[0]
        for suffix in ("parquet", "csv"):
            show(name, suffix, *commands(name, rows, suffix), peer)


def growth_part(names, rows):
    sizes = rows // 100, rows // 10, rows
    header("", *(f"{size:,} rows, s" for size in sizes), "first step", "second step")
    times = {f"GEM, {name}": [fit("gem", name, size)[0] for size in sizes] for name in names}
    times[f"cluster, {names[0]}"] = [commands(names[0], size, "parquet", False)[0] for size in sizes]
    for title, own in times.items():
        show(title, *own, own[1] / own[0], own[2] / own[1])


def main():
    parts = {"estimator": estimator_part, "command": command_part, "growth": growth_part}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument(
        "--sets", nargs="+", choices=DRAWS, default=list(DRAWS), help="commands take the first"
    )
    parser.add_argument("--inside", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        {"fit_here": fit_here, "write_here": write_here}[arguments.inside[0]](*arguments.inside[1:])
        return
    for part in [arguments.only] if arguments.only else parts:
        parts[part](arguments.sets, arguments.rows)
        print()


if __name__ == "__main__":
    main()
