"""SphericalKMeans with its defaults against KMeans(n_init=10), on the same sparse unit tf-idf rows.

Both have two threads. Coherence is the sum of each row's cosine with its group's centre, computed here from
the labels. Each time is the shortest of three runs, or of one where KMeans takes over ten seconds.
"""

from common import best_time, header, load, options, show  # isort: skip

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from gemsift import Vectorizer
from gemsift.clustering.estimators.spherical_kmeans import SphericalKMeans


def coherence(rows, labels):
    return float(sum(np.linalg.norm(rows[labels == group].sum(axis=0)) for group in np.unique(labels)))


def compare(rows, truth):
    k = len(set(truth))
    ours, theirs = SphericalKMeans(k, n_jobs=2), KMeans(k, n_init=10, random_state=0)
    fast = best_time(lambda: ours.fit(rows), 3)[0]
    with threadpool_limits(2):
        slow = best_time(lambda: theirs.fit(rows), 1)[0]
        if slow < 10:
            slow = min(slow, best_time(lambda: theirs.fit(rows), 2)[0])
    labels = ours.labels_, theirs.labels_
    scores = [adjusted_mutual_info_score(truth, own) for own in labels]
    return fast, slow, slow / fast, *(coherence(rows, own) for own in labels), *scores


def main():
    parser = options(__doc__, ("newsgroups20", "stackoverflow"))
    parser.add_argument("--rows", type=int, help="use a random sample of so many documents")
    arguments = parser.parse_args()
    header("set", "ours, s", "KMeans, s", "times faster", "coherence", "KMeans's", "AMI", "KMeans's")
    for name in arguments.sets:
        table = load(arguments.data, name)
        table = table.sample(arguments.rows, seed=0) if arguments.rows else table
        show(name, *compare(Vectorizer().fit_transform(table["text"].to_list()), table["label"].to_numpy()))


if __name__ == "__main__":
    main()
