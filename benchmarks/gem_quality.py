"""GEM's adjusted Rand index on labelled tables, with k given and found, and that of `cluster` on the same."""

from common import TABLES, best_time, header, load_table, options, show  # isort: skip

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import gemsift


def scores(table, truth, seed):
    k, matrix = len(set(truth)), table.to_numpy()
    given = gemsift.GEM(k, random_state=seed).fit(matrix)
    seconds, found = best_time(lambda: gemsift.GEM(random_state=seed).fit(matrix), 1)
    peer = GaussianMixture(k, n_init=10, random_state=seed).fit_predict(matrix)
    job = gemsift.cluster(table, seed=seed)
    agreements = [
        adjusted_rand_score(truth, labels) for labels in (peer, given.labels_, found.labels_, job.labels)
    ]
    return agreements, found.n_clusters_, len(job.groups), seconds


def main():
    parser = options(__doc__, TABLES)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    header(
        "set",
        "true k",
        "scikit-learn",
        "k given",
        "k found",
        "its k",
        "`cluster`",
        "its k",
        "seconds, k found",
    )
    means, exact = [], []
    for name in arguments.sets:
        table, truth = load_table(arguments.data, name)
        runs = [scores(table, truth, seed) for seed in range(arguments.seeds)]
        agreements, counts, job_counts, seconds = zip(*runs, strict=True)
        means.append(np.array(agreements))
        exact.append(np.array([counts, job_counts]) == len(set(truth)))
        peer, given, found, job = means[-1].mean(axis=0)
        ks = [" ".join(map(str, own)) for own in (counts, job_counts)]
        show(name, len(set(truth)), peer, given, found, ks[0], job, ks[1], f"{np.median(seconds):.2f}")
    peer, given, found, job = np.mean(means, axis=(0, 1))
    hits = [" ".join(map(str, own)) + " exact" for own in np.sum(exact, axis=0)]
    show("**mean**", "", peer, given, found, hits[0], job, hits[1], "")
    print("\nMean with k given, by seed:", np.mean(means, axis=0)[:, 1].round(3))


if __name__ == "__main__":
    main()
