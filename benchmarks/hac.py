"""HAC against fastcluster on 18,000 x 100 LSI rows, one run each. fastcluster can use only one thread.

newsgroups20 gets all five linkages; any other set gets the first three. Our peak memory is traced in a
second run, and is set beside fastcluster's matrix of distances.
"""

from common import best_time, header, load, options, show  # isort: skip

import tracemalloc

import fastcluster
import numpy as np

from gemsift import LSI, Vectorizer
from gemsift.clustering.hac import linkage
from gemsift.compute.blocks import threads

CASES = (
    ("ward", "euclidean"),
    ("average", "cosine"),
    ("single", "cosine"),
    ("centroid", "euclidean"),
    ("complete", "cosine"),
)


def lsi_rows(data, name, count):
    """All-zero rows are left out, since fastcluster has no cosine for them."""
    rows = LSI(100).fit_transform(Vectorizer().fit_transform(load(data, name)["text"].to_list()))
    return rows[rows.any(axis=1)][:count].astype(np.float64)


def peak_megabytes(rows, case):
    tracemalloc.start()
    linkage(rows, *case)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def measure(rows, case):
    linkage(rows[:300], *case)  # Compiles the kernels.
    ours, tree = best_time(lambda: linkage(rows, *case), 1)
    theirs, expected = best_time(lambda: fastcluster.linkage(rows, *case), 1)
    gap = np.abs(np.sort(tree[:, 2]) - np.sort(expected[:, 2])).max()
    matrix = round(4e-6 * len(rows) * (len(rows) - 1))
    return ours, theirs, theirs / ours, peak_megabytes(rows, case), matrix, f"{gap:.0e}"


def main():
    parser = options(__doc__, ["newsgroups20"])
    parser.add_argument("--rows", type=int, default=18_000)
    arguments = parser.parse_args()
    titles = "HAC, s", "fastcluster, s", "times faster", "our peak, MB", "its matrix, MB", "heights differ by"
    header("set", "rows", "linkage", "metric", *titles)
    with threads(2):
        for name in arguments.sets:
            rows = lsi_rows(arguments.data, name, arguments.rows)
            for case in CASES if name == "newsgroups20" else CASES[:3]:
                show(name, len(rows), *case, *measure(rows, case))


if __name__ == "__main__":
    main()
