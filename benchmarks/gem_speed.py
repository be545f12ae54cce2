"""GEM beside scikit-learn's GaussianMixture with k given, and beside R's Mclust with k to be found."""

from common import TABLES, best_time, header, load_table, options, show  # isort: skip

import subprocess

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from gemsift import GEM

# Rows, columns, groups, and the typical distance between centres in standard deviations.
DRAWS = (
    (200_000, 8, 6, 3.5),
    (200_000, 8, 12, 5),
    (50_000, 30, 6, 3.5),
    (50_000, 30, 12, 5),
    (2_000, 5, 4, 4),
)
MCLUST = """
suppressMessages(library(mclust))
table <- read.csv(file("stdin"))
seconds <- system.time(fit <- Mclust(table, G = 1:{most}, verbose = FALSE))[["elapsed"]]
cat(seconds, fit$classification)
"""


def overlapping(rows, columns, k, distance):
    """Training and held-out rows from Gaussians of unequal size, each with its own covariance."""
    generator = np.random.default_rng([rows, columns, k])
    labels = generator.choice(k, 2 * rows, p=generator.dirichlet([6] * k))
    points = generator.standard_normal((2 * rows, columns))
    for label in range(k):
        shape = np.eye(columns) + generator.standard_normal((columns, columns)) * 0.3 / columns**0.5
        centre = generator.standard_normal(columns) * distance / (2 * columns) ** 0.5
        points[labels == label] = points[labels == label] @ shape + centre
    return points[:rows], points[rows:]


def against_scikit_learn():
    header(
        "rows × columns", "k", "GEM, s", "scikit-learn, s", "ratio", "log density, less theirs", "held out"
    )
    for rows, columns, k, distance in DRAWS:
        train, test = overlapping(rows, columns, k, distance)
        ours, gem = best_time(lambda: GEM(k).fit(train), 2)  # noqa: B023
        theirs, peer = best_time(lambda: GaussianMixture(k, n_init=10, random_state=0).fit(train), 1)  # noqa: B023
        gaps = (f"{gem.score(part) - peer.score(part):+.4f}" for part in (train, test))
        show(f"{rows:,} × {columns}", k, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", *gaps)


def against_mclust(data, names):
    header("set", "Mclust's range", "GEM, s", "Mclust, s", "ratio", "GEM's k, ARI", "Mclust's k, ARI")
    ratios = []
    for name in names:
        table, truth = load_table(data, name)
        most = max(9, len(set(truth)) + 5)
        ours, gem = best_time(lambda: GEM().fit(table.to_numpy()), 2)  # noqa: B023
        command = ["Rscript", "-e", MCLUST.format(most=most)]
        output = subprocess.run(command, input=table.write_csv(), capture_output=True, text=True, check=True)
        theirs, *labels = map(float, output.stdout.split())
        ratios.append(theirs / ours)
        answers = (f"{len(set(own))}, {adjusted_rand_score(truth, own):.2f}" for own in (gem.labels_, labels))
        show(name, f"1 to {most}", f"{ours:.2f}", f"{theirs:.2f}", f"{ratios[-1]:.1f}", *answers)
    show("**geometric mean**", "", "", "", f"{np.exp(np.log(ratios).mean()):.1f}", "", "")


def main():
    parser = options(__doc__, TABLES)
    parser.add_argument("--peers", nargs="+", default=["scikit-learn", "mclust"])
    arguments = parser.parse_args()
    GEM().fit(overlapping(500, 3, 2, 5)[0])  # Loads the kernels.
    if "scikit-learn" in arguments.peers:
        against_scikit_learn()
    if "mclust" in arguments.peers:
        print()
        against_mclust(arguments.data, arguments.sets)


if __name__ == "__main__":
    main()
