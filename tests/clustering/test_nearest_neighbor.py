import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist

from gemsift.clustering.estimators.nearest_neighbor import NearestNeighborClustering
from gemsift.errors import InputError

random = np.random.default_rng(0)
DENSE = random.normal(size=(600, 6))
SPARSE = random.random((600, 50)) * (random.random((600, 50)) < 0.3)


def one_at_a_time(X, threshold):
    distances, labels, length = cdist(X, X, "cosine"), [0], 0
    for row in range(1, len(X)):
        near = distances[row, :row].argmin()
        joins = distances[row, near] <= threshold
        labels.append(labels[near] if joins else max(labels) + 1)
        length += joins * distances[row, near]
    return labels, length


@pytest.mark.parametrize(("X", "form"), [(DENSE, np.array), (SPARSE, csr_matrix)])
@pytest.mark.parametrize("threshold", [0, 0.2, 0.45, 2])
def test_equals_the_plain_algorithm(X, form, threshold):
    model = NearestNeighborClustering(None, distance_threshold=threshold, order="given").fit(form(X))
    labels, length = one_at_a_time(X, threshold)
    assert model.labels_.tolist() == labels
    assert model.objective_ == pytest.approx(length)


@pytest.mark.parametrize("order", ["density", "random", "given"])
def test_the_threshold_found_is_the_least_that_gives_k(order):
    model = NearestNeighborClustering(9, order=order).fit(DENSE)
    same, lower = (
        NearestNeighborClustering(None, distance_threshold=model.distance_threshold_ - less, order=order)
        for less in (0, 1e-12)
    )
    assert (same.fit_predict(DENSE) == model.labels_).all()
    assert (model.n_clusters_, lower.fit(DENSE).n_clusters_) == (9, 10)


def test_a_new_row_takes_the_group_of_the_nearest():
    model = NearestNeighborClustering(9).fit(DENSE[:400])
    nearest = cdist(DENSE[400:], DENSE[:400], "cosine").argmin(axis=1)
    assert (model.predict(DENSE[400:]) == model.labels_[nearest]).all()


@pytest.mark.parametrize(("k", "threshold"), [(None, None), (3, 0.5)])
def test_takes_a_count_or_a_threshold(k, threshold):
    with pytest.raises(InputError, match="one of n_clusters and distance_threshold"):
        NearestNeighborClustering(k, distance_threshold=threshold).fit(DENSE)
