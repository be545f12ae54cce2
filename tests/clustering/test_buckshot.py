import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from gemsift.clustering.directions import directions_of
from gemsift.clustering.estimators.buckshot import Buckshot
from gemsift.clustering.estimators.spherical_kmeans import SphericalKMeans
from gemsift.compute.arrays import unit_rows

X = np.random.default_rng(0).normal(size=(400, 8))


@pytest.mark.parametrize(("asked", "size"), [(None, 40), (90, 90), (1000, 400)])
def test_seeds_are_the_average_link_groups_of_the_sample(asked, size):
    sample = directions_of(X, 0).rows[:size].toarray()
    labels = fcluster(linkage(sample, "average", "cosine"), 4, "maxclust")
    expected = unit_rows(np.array([sample[labels == group].sum(axis=0) for group in range(1, 5)]))
    seeds = Buckshot(4, sample_size=asked).fit(X).seeds_
    assert np.allclose((expected @ seeds.T).max(axis=1), 1)


def test_the_seeds_start_spherical_kmeans():
    model = Buckshot(4).fit(X)
    assert (model.labels_ == SphericalKMeans(4, init=model.seeds_).fit_predict(X)).all()


def test_a_sample_smaller_than_k_is_refused():
    with pytest.raises(ValueError, match="sample_size"):
        Buckshot(4, sample_size=3).fit(X)
