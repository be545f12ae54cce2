"""PLSI against NMF with the KL loss, and CoClustering against SpectralCoclustering, on two threads.

Both sides of a row get the same float32 tf-idf matrix and the true number of groups, and each time
includes the method's default start. PLSI and NMF take exactly the same number of steps, and their losses
are the same generalised KL divergence. SpectralCoclustering cannot take an empty row, so those are dropped.
"""

from common import best_time, header, load, options, show  # isort: skip

import numpy as np
from scipy.special import xlogy
from sklearn.cluster import SpectralCoclustering
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from gemsift import Vectorizer
from gemsift.clustering.estimators.coclustering import CoClustering
from gemsift.clustering.estimators.plsi import PLSI

THREADS = 2


def race(ours, theirs, repeats):
    """Both times and their ratio, then both results."""
    (our_time, our_result), (their_time, their_result) = best_time(ours, 3), best_time(theirs, repeats)
    return (our_time, their_time, their_time / our_time), our_result, their_result


def topics(matrix, truth, k, steps):
    nmf = NMF(k, beta_loss="kullback-leibler", solver="mu", max_iter=steps, tol=0, random_state=0)
    plsi = PLSI(k, max_iter=steps, tol=0, n_jobs=THREADS)
    times, _, factors = race(lambda: plsi.fit(matrix), lambda: nmf.fit_transform(matrix), 1)
    assert plsi.n_iter_ == nmf.n_iter_ == steps
    values, their_labels = matrix.data.astype(np.float64), (factors * nmf.components_.sum(axis=1)).argmax(1)
    loss = xlogy(values, values / values.sum()).sum() - plsi.objective_
    scores = (adjusted_mutual_info_score(truth, labels) for labels in (plsi.labels_, their_labels))
    return *times, *scores, float(loss / (nmf.reconstruction_err_**2 / 2))


def blocks(matrix, truth, k, _):
    ours, theirs = CoClustering(k, n_jobs=THREADS), SpectralCoclustering(k, random_state=0)
    times, *fits = race(lambda: ours.fit(matrix), lambda: theirs.fit(matrix), 3)
    return *times, *(adjusted_mutual_info_score(truth, fit.row_labels_) for fit in fits)


def problem(table):
    matrix = Vectorizer().fit_transform(table["text"].to_list()).astype(np.float32)
    used = matrix.getnnz(axis=1) > 0
    return matrix[used], table["label"].to_numpy()[used], table["label"].n_unique()


def main():
    parser = options(__doc__, ("newsgroups20", "stackoverflow"))
    parser.add_argument("--steps", type=int, default=200, help="for PLSI and NMF; 200 is the default of both")
    parser.add_argument("--every", type=int, default=1, help="take one document in so many")
    arguments = parser.parse_args()
    problems = {
        name: problem(load(arguments.data, name).gather_every(arguments.every)) for name in arguments.sets
    }
    for measure, ours, theirs, *more in (
        (topics, "PLSI", "NMF", "loss, ours / theirs"),
        (blocks, "CoClustering", "SpectralCoclustering"),
    ):
        header("set", f"{ours}, s", f"{theirs}, s", "times faster", "AMI, ours", "AMI, theirs", *more)
        for name, parts in problems.items():
            with threadpool_limits(THREADS):
                show(name, *measure(*parts, arguments.steps))
        print()


if __name__ == "__main__":
    main()
